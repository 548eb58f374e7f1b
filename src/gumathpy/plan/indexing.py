"""Work whose addresses depend on values: scatters, segments, masks and sorts.

A gather is not here: it is a map that loads.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..expr import Program
from ..expr.reducer import Reducer
from .form import Form
from .layout import Axis, axes_of, merged
from .reduction import Pieces, ReductionLayout

if TYPE_CHECKING:
    from .device import Kernel, Memory

FEW = 2048
"""Up to this many indices, a device that `indexes_itself` is left to."""


class Duplicates(Enum):
    """What a scatter may assume of the updates to one element. The result is always as if they
    were applied in order."""

    NONE = auto()
    LAST_WINS = auto()
    ADD = auto()
    """Each adds an integer, modulo the type's range."""
    IDEMPOTENT = auto()
    """Neither their order nor a repetition matters, as with `maximum`."""
    IN_ORDER = auto()


class Scatter(NamedTuple):
    """`target[i] = update(target[i], value)` for each `i` of an index array, in C order.

    The operands are the indices, the values and the target. A cell is one `target[i]`. The values
    broadcast to the indices' shape followed by a cell's. A negative index counts from the end, and
    one out of range is skipped.
    """

    update: Program
    duplicates: Duplicates
    origin: Any = None
    """The function and the row of an `at`, for transformations of the graph."""


class ScatterLayout(NamedTuple):
    """Loops over the three operands of a `Scatter`."""

    cells: Axis
    picks: tuple[Axis, ...]
    """Over the indices."""
    block: tuple[Axis, ...]
    """Over the elements of a cell."""

    @classmethod
    def of(cls, forms: Sequence[Form]) -> ScatterLayout:
        index, value, target = forms
        rank, block = len(index.shape), target.shape[1:]
        steps, (stride, *inner) = value.strides_for(rank + len(block)), target.strides
        picks = axes_of(index.shape, [index.strides_for(rank), steps[:rank], (0,) * rank])
        within = axes_of(block, [(0,) * len(block), steps[rank:], tuple(inner)])
        within.sort(key=lambda axis: -abs(axis.strides[-1]))
        return cls(Axis(target.shape[0], (0, 0, stride)), merged(picks, 3), merged(within, 3))

    @property
    def pick_count(self) -> int:
        return math.prod(axis.extent for axis in self.picks)

    @property
    def block_size(self) -> int:
        return math.prod(axis.extent for axis in self.block)


class Sort(NamedTuple):
    """Orders each line along `axis` by an unsigned key, and equal keys by position.

    The operands are the array, then the `values`, the int64 `positions` or both. Lines of these
    that are shorter than the array's get the first elements of the order.
    """

    axis: int
    key: Program
    inverse: Program | None
    """From a key to its element, if that is all that is wanted and the key determines it."""
    values: bool
    positions: bool
    is_ascending: bool
    """Whether the order is `np.sort`'s."""

    def lines(self, form: Form) -> Form:
        """An operand's view with the sorted axis last."""
        order = [*range(self.axis), *range(self.axis + 1, len(form.shape)), self.axis]
        shape, strides = (tuple(each[i] for i in order) for each in (form.shape, form.strides))
        return replace(form, shape=shape, strides=strides)


class Indexer(Protocol):
    """A device's kernels for this module's work."""

    def scatter(self, work: Scatter, forms: Sequence[Form]) -> Kernel: ...

    def sort(self, work: Sort, forms: Sequence[Form]) -> Kernel: ...

    def segments(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        """As `Device.reduce`, for listed pieces of any length along one loop."""

    def compress(self, forms: Sequence[Form]) -> Callable[..., list[Memory]]:
        """A function of a mask and some arrays of its shape, which gives a new vector for each
        array: its elements where the mask is true, in C order. It waits for their number."""
