"""A group: the nodes that one kernel computes, and the loops that it runs over."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .affine import Box, Index, Steps, Use, counters, ranges


class Definition(NamedTuple):
    """How a kernel computes one use of a node, from uses of its inputs."""

    inputs: tuple[Use, ...]
    """An assignment has the new element or the old one; or both, in that order. A reduction that
    is written out has the inputs of each leaf in turn, then its extras."""
    box: Box = ()
    """Where an assignment gives the new element."""
    row: tuple[int, ...] = ()
    """The loops that a reduction or a scan goes along, unless it is written out."""


class Output(NamedTuple):
    place: Use
    """The node that is stored, and where in it each trip writes."""
    element: Use
    reason: str
    """Why it is stored."""


@dataclass(eq=False)
class Group:
    """Groups are made from the last node backwards, so one of greater `rank` runs earlier."""

    device: str
    rank: int
    shape: tuple[int, ...]
    """Of its first output, less the axes of extent 1."""
    unrolled: bool = False
    """Whether the last axis of `shape` is written out, and has no loop."""
    call_out: int | None = None
    """The first node of an operation that is a kernel by itself."""
    loops: list[int] = field(default_factory=list)
    row: tuple[int, ...] = ()
    """The loops over the leaves of its reductions and scans, the slowest first."""
    across: bool = False
    """Whether the leaves of one reduction lie apart in memory."""
    definitions: dict[Use, Definition] = field(default_factory=dict)
    """Each comes before those of its inputs."""
    wanted: dict[Use, int] = field(default_factory=dict)
    """The uses that have no definition, with the number of reductions that wait for each. Those
    that never get one are loaded."""
    covers: dict[Use, Use] = field(default_factory=dict)
    """For a use that is a part of another: that one, which stands for it."""
    outputs: list[Output] = field(default_factory=list)
    instructions: int = 0
    is_full: bool = False
    is_piecewise: bool = False
    is_partial: bool = False
    is_stencil: bool = False
    """Whether the elements of a patch share the work of some node."""
    phase: object = None
    """The operations that lead up to its last node."""

    def __post_init__(self) -> None:
        self.loops = list(self.shape[: -1 if self.unrolled else None])

    def trips(self, box: Box = ()) -> int:
        return math.prod(stop - start for start, stop in ranges(box, self.loops))

    def still(self, strides: Steps) -> tuple[int, ...]:
        """The loops that `strides` do not move along."""
        moving = dict(strides)
        return tuple(loop for loop in range(len(self.loops)) if loop not in moving)

    def extents(self, loops: Sequence[int]) -> tuple[int, ...]:
        return tuple(self.loops[loop] for loop in loops)

    def merged(self, uses: Collection[Use]) -> dict[Use, None]:
        """The uses of one node, with the two sides of an assignment as one where they are alike."""
        kept = dict.fromkeys(uses)
        for use in uses:
            if use.hole and (inside := use._replace(box=use.hole, hole=None)) in kept:
                whole = use._replace(hole=None)
                for part in (use, inside):
                    self.wanted[whole] = max(self.wanted.get(whole, 0), self.wanted.pop(part, 0))
                    self.covers[part] = whole
                    del kept[part]
                kept[whole] = None
        return kept

    def covered(self, use: Use) -> Use:
        while use in self.covers:
            use = self.covers[use]
        return use

    def covering(self, shape: Sequence[int]) -> list[list[Index]]:
        """The indices that visit each element of `shape` once, if it is the group's own."""
        if tuple(extent for extent in shape if extent != 1) != self.shape:
            return []
        indices = counters(shape, range(len(self.shape)))
        if not self.unrolled:
            return [indices]
        last = max(axis for axis, extent in enumerate(shape) if extent != 1)
        return [[*indices[:last], (i, ()), *indices[last + 1 :]] for i in range(shape[last])]
