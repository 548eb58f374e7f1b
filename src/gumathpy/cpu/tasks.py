"""What the kernels of reductions, scans and folds share: their layout, and buffers of states.

A unit of work is a task: one piece of one reduction, or of a tile of neighbouring ones.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..dtypes import DType
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Axis, merged
from ..plan.reduction import Pieces, ReductionLayout
from . import access, compiler, launcher
from .ir import Builder, Counter, Word
from .lower import Lanes
from .streams import Access, Padded, Parts
from .target import Target, host
from .walk import walk, walk_table

TILE = 512
"""The most neighbouring reductions in a task."""
_LEAST_TILE = 8
SHORT = 40
"""Reductions of fewer leaves are done side by side, whatever the strides."""


class Loop(NamedTuple):
    """What is fixed when a kernel is compiled."""

    across: bool
    """Whether a vector's lanes are neighbouring reductions, rather than neighbouring leaves."""
    accesses: tuple[Access, ...]
    one_axis: bool
    """Whether the leaves lie along one loop."""
    listed: bool
    runs: bool
    """Whether the first operand is read by `access.load_runs`."""
    short_rows: bool = False
    """Whether the leaves lie along several loops, of which the innermost is short."""

    def __str__(self) -> str:
        kinds = ", ".join(kind.value for kind in self.accesses)
        return f"{'across' if self.across else 'along'} rows; {kinds}"

    def lanes(self, builder: Builder, target: Target, widest: int, registers: int) -> Lanes:
        width = registers * target.register_bytes // widest
        return Lanes(builder, target, min(width, 8) if Access.STRIDED in self.accesses else width)


def goes_across(layout: ReductionLayout, short: int = SHORT) -> bool:
    """Whether to put neighbouring reductions in a vector's lanes, given what is `short`."""
    is_short = layout.reduced[-1].extent < short
    return layout.outer[-1].extent >= _LEAST_TILE and (layout.across or is_short)


def bind(
    owner: object,
    source: Callable[[Loop, Target], str],
    forms: Sequence[Form],
    layout: ReductionLayout,
    pieces: Pieces,
    *,
    across: bool,
    outputs: int,
    nanoseconds: float,
    variant: object = None,
    runs: bool = False,
) -> Kernel:
    """Compile a kernel that reads its layout through `tasks`, and bind it to that layout.

    `nanoseconds` is the time for a leaf.
    `runs` says that the first operand's leaves lie side by side, and may be loaded so.
    """
    inner = (layout.outer if across else layout.reduced)[-1]
    accesses = Access.along(inner, forms, outputs)
    runs = runs and across and accesses[0] is Access.STRIDED
    one_axis, is_short = len(layout.reduced) == 1, layout.reduced[-1].extent < SHORT
    loop = Loop(across, accesses, one_axis, pieces.listed, runs, is_short and not one_axis)

    # Two more strides than there are operands: the piece's number, and the tile's position.
    axes = [Axis(extent, (*strides, 0, 0)) for extent, strides in layout.outer]
    if across:
        axes[-1] = Axis(-(-inner.extent // TILE), tuple(TILE * s for s in (*inner.strides, 0, 1)))
    piece_axis = Axis(pieces.total, (*(0 for _ in forms), 1, 0))
    axes.insert(0 if layout.across else len(axes), piece_axis)
    outer = merged(axes, len(forms) + 2)
    words = [layout.length, pieces.span, inner.extent, 1 + len(layout.reduced) * (1 + len(forms))]
    words += [*inner.strides, *pieces.strides, *walk_table(layout.reduced), *walk_table(outer)]
    launch = launcher.bind(
        compiler.function(owner, (variant, loop), lambda: source(loop, host())),
        forms,
        words,
        units=math.prod(axis.extent for axis in outer),
        nanoseconds=nanoseconds * layout.count * layout.length,
        tables=2 * pieces.listed,
    )
    return Kernel(launch, str(loop), lambda: source(loop, host()))


class Task(NamedTuple):
    """One task, as a kernel's code sees it."""

    addresses: list[Word]
    """Each operand's, at leaf 0."""
    strides: list[Word]
    """Each operand's, from lane to lane."""
    piece: Word
    piece_strides: list[Word]
    start: Word
    stop: Word
    tile: Word
    """How many neighbouring reductions there are, if the loop goes across."""
    leaves: Word
    """The address of the `walk_table` of the leaves."""

    def at_piece(self, number: Word) -> list[Word]:
        return [a + number * stride for a, stride in zip(self.addresses, self.piece_strides)]


@contextmanager
def tasks(builder: Builder, loop: Loop) -> Iterator[Task]:
    """Run the block for each task that the kernel is given."""
    operands, words, first, last, _ = builder.arguments
    count = len(loop.accesses)
    length, span, extent = words[0], words[1], words[2]
    strides, piece_strides = ([words[4 + k * count + i] for i in range(count)] for k in (0, 1))
    leaves = words + 8 * (4 + 2 * count)
    origins = [*(operands[i] for i in range(count)), builder.word(0), builder.word(0)]
    with walk(builder, leaves + words[3] * 8, origins, first, last) as (*addresses, piece, place):
        if loop.listed:
            start, stop = operands[count][piece], operands[count + 1][piece]
        else:
            start = piece * span
            stop = (start + span).at_most(length)
        tile = (extent - place).at_most(TILE)
        yield Task(addresses, strides, piece, piece_strides, start, stop, tile, leaves)


def at_leaf(builder: Builder, loop: Loop, task: Task, number: Word) -> list[Word]:
    """Each operand's address at a leaf."""
    if loop.one_axis:
        return [a + number * task.leaves[2 + i] for i, a in enumerate(task.addresses)]
    with walk(builder, task.leaves, task.addresses, number, number + 1) as addresses:
        found = [Counter(builder, address) for address in addresses]
    return [address.get() for address in found]


class States:
    """Room for `capacity` states and a vector more, as one array to each real part."""

    def __init__(self, builder: Builder, state: Sequence[DType], capacity: int) -> None:
        self.parts = [part for dtype in state for part in dtype.parts]
        self._arrays = [builder.buffer((capacity + 256) * part.itemsize) for part in self.parts]

    def streams(self, lanes: Lanes, position: Word) -> list[Padded]:
        return [Padded(lanes, *each) for each in self._at(position)]

    def load(self, lanes: Lanes, position: Word) -> Parts:
        return [access.load(lanes, *each)[0] for each in self._at(position)]

    def load_repeated(self, lanes: Lanes, position: Word) -> Parts:
        return [access.load_repeated(lanes, *each)[0] for each in self._at(position)]

    def store(self, lanes: Lanes, position: Word, state: Parts) -> None:
        for (part, address), vector in zip(self._at(position), state):
            access.store(lanes, part, [vector], address)

    def _at(self, position: Word) -> list[tuple[DType, Word]]:
        return [(part, a + position * part.itemsize) for part, a in zip(self.parts, self._arrays)]
