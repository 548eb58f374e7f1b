"""The loops of a reduction, a scan or a fold, and the order of its leaves."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .layout import Axis, axes_of, merged
from .shapes import Shape, Strides


@dataclass(frozen=True)
class ReductionLayout:
    """Loops, outermost first, over the operands: the inputs, the extras, then the outputs."""

    outer: tuple[Axis, ...]
    """Over the separate reductions."""
    reduced: tuple[Axis, ...]
    """Over the leaves of each, in their order."""

    @property
    def count(self) -> int:
        """How many separate reductions there are."""
        return math.prod(axis.extent for axis in self.outer)

    @property
    def length(self) -> int:
        """How many leaves each has."""
        return math.prod(axis.extent for axis in self.reduced)

    @property
    def across(self) -> bool:
        """Whether neighbours in the first input's memory belong to different reductions."""
        beside, along = (abs(axes[-1].strides[0]) for axes in (self.outer, self.reduced))
        return self.count > 1 and beside > 0 and (beside < along or along == 0)

    def restrided(self, strides: Callable[[Strides], Strides]) -> ReductionLayout:
        """The same loops over other operands."""
        outer, reduced = (
            tuple(Axis(extent, strides(old)) for extent, old in axes)
            for axes in (self.outer, self.reduced)
        )
        return ReductionLayout(outer, reduced)


class Pieces(NamedTuple):
    """How a kernel cuts each reduction's leaves into runs, which it treats separately."""

    total: int
    """How many pieces each reduction has."""
    span: int
    """Leaves in each piece but the last; a power of two, unless they are `listed`."""
    strides: Strides
    """Bytes from one piece to the next, for each operand that has an element for each piece."""
    listed: bool = False
    """Whether two more operands, dense int64 vectors, give each piece's start and stop."""


def reduction_layout(
    shape: Shape, strides: Sequence[Strides], reduced: Sequence[int], leader: int = 0
) -> ReductionLayout:
    """The loops for `reduced`, axes given from the slowest to the fastest of the leaves' order.

    The other loops follow the memory of operand number `leader`.
    """
    axes = axes_of(shape, strides)
    outer = [axis for number, axis in enumerate(axes) if number not in reduced]
    outer.sort(key=lambda axis: -abs(axis.strides[leader]) or -math.inf)
    return ReductionLayout(
        merged(outer, len(strides)), merged([axes[number] for number in reduced], len(strides))
    )


def power_of_two_above(number: int) -> int:
    """The least power of two that is at least `number`."""
    return 1 << max(number - 1, 0).bit_length()
