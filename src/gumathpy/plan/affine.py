"""Index arithmetic: which element of a node each trip through a kernel's loops reads.

Everything is affine in the loops' counters, so fusing a node into a kernel only composes offsets
and strides.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..dtypes import DType
from .form import Form
from .nodes import Read

Steps = tuple[tuple[int, int], ...]
"""Pairs of a loop's number and a step that is not 0, in the order of the loops."""

Box = tuple[tuple[int, int, int], ...]
"""Some of a kernel's trips: the number, the start and the stop of each loop that is cut short."""

Index = tuple[int, Steps]
"""A position along one axis: a start, and its step in each loop."""


class Use(NamedTuple):
    """One element of a node for each trip through a kernel's loops."""

    value: int
    offset: int
    strides: Steps
    dtype: DType
    box: Box = ()
    """Outside it the element is not wanted, and may not exist."""
    hole: Box | None = None
    """Nor is it wanted inside this."""
    counts: bool = False
    """Whether what is wanted is the element's address."""


def ranges(box: Box, loops: Sequence[int]) -> list[tuple[int, int]]:
    """The start and the stop of every loop."""
    bounds = [(0, extent) for extent in loops]
    for loop, start, stop in box:
        bounds[loop] = start, stop
    return bounds


def boxed(bounds: Sequence[tuple[int, int]], loops: Sequence[int]) -> Box:
    return tuple((i, *ends) for i, ends in enumerate(bounds) if ends != (0, loops[i]))


def reach(index: Index, bounds: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The least and the greatest value of `index`."""
    low = high = index[0]
    for loop, step in index[1]:
        start, stop = bounds[loop]
        low += min(step * start, step * (stop - 1))
        high += max(step * start, step * (stop - 1))
    return low, high


def counters(shape: Sequence[int], loops: Sequence[int]) -> list[Index]:
    """The indices by which `loops` run over the axes of `shape` that are longer than 1."""
    rest = iter(loops)
    return [(0, ((next(rest), 1),) if extent != 1 else ()) for extent in shape]


def indices_in(layout: Form, use: Use, loops: Sequence[int]) -> list[Index] | None:
    """The position of `use` along each axis of a dense `layout`, if those are affine."""
    bounds = ranges(use.box, loops)
    origin = use.offset + sum(step * bounds[loop][0] for loop, step in use.strides)
    starts = _unravelled(layout, origin)
    if starts is None or use.dtype is not layout.dtype:
        return None
    steps: list[list[tuple[int, int]]] = [[] for _ in starts]
    moved = list(starts)
    for loop, stride in use.strides:
        first, stop = bounds[loop]
        if stop - first == 1:
            continue
        if (following := _unravelled(layout, origin + stride)) is None:
            return None
        for axis, (here, there) in enumerate(zip(starts, following)):
            if here != there:
                steps[axis].append((loop, there - here))
                moved[axis] -= first * (there - here)
    indices = [(start, tuple(each)) for start, each in zip(moved, steps)]
    ends = (reach(index, bounds) for index in indices)
    inside = all(low >= 0 and high < n for (low, high), n in zip(ends, layout.shape))
    return indices if inside else None


def _unravelled(layout: Form, offset: int) -> list[int] | None:
    position = [0] * len(layout.shape)
    for axis in layout.axis_order:
        if layout.shape[axis] > 1:
            position[axis], offset = divmod(offset, layout.strides[axis])
    return None if offset else position


def composed(read: Read, indices: Sequence[Index], box: Box = ()) -> Use:
    """The element of `read` at `indices`, to whose number of axes it broadcasts."""
    value, offset, form = read
    strides: dict[int, int] = {}
    for stride, (start, steps) in zip(form.strides_for(len(indices)), indices):
        if stride:
            offset += stride * start
            for loop, step in steps:
                strides[loop] = strides.get(loop, 0) + stride * step
    moving = tuple(sorted(pair for pair in strides.items() if pair[1]))
    return Use(value, offset, moving, form.dtype, box, None, form.counts)


def rescaled(read: Read, layout: Form, use: Use) -> Use | None:
    """The element of `read` beside a `use` of `layout`, whatever shape that was read in.

    None unless `read` has one element, or lies in memory as `layout` does.
    """
    value, offset, form = read
    size, ndim = layout.dtype.itemsize, len(layout.shape)
    pairs = list(zip(form.strides_for(ndim), layout.strides_for(ndim)))
    pitch = next((ours for ours, theirs in pairs if theirs == size), 0)
    ragged = use.offset % size or any(step % size for _, step in use.strides)
    if ragged or use.dtype is not layout.dtype or any(a * size != b * pitch for a, b in pairs):
        return None
    strides = tuple((loop, step // size * pitch) for loop, step in use.strides if pitch)
    start = offset + use.offset // size * pitch
    return Use(value, start, strides, form.dtype, use.box, None, form.counts)


class Region(NamedTuple):
    """A view that is a box in its node's layout."""

    bounds: list[tuple[int, int]]
    """Along each axis of the layout."""
    axes: list[tuple[int, int, int] | None]
    """For each axis of the view: which of the layout's it runs along, from where, and which way."""

    @classmethod
    def of(cls, layout: Form, offset: int, view: Form) -> Region | None:
        shape, ndim = view.shape, len(view.shape)
        steps = tuple(pair for pair in enumerate(view.strides_for(ndim)) if pair[1])
        indices = indices_in(layout, Use(0, offset, steps, view.dtype), shape)
        if indices is None:
            return None
        axes: list[tuple[int, int, int] | None] = [None] * ndim
        for axis, (start, moves) in enumerate(indices):
            for loop, step in moves:
                if len(moves) > 1 or abs(step) != 1 or axes[loop]:
                    return None
                axes[loop] = axis, start, step
        ends = (reach(index, ranges((), shape)) for index in indices)
        return cls([(low, high + 1) for low, high in ends], axes)

    def trips(
        self, indices: Sequence[Index], box: Box, loops: Sequence[int]
    ) -> list[tuple[int, int]] | None:
        """The bounds of the trips in `box` at which `indices` lie inside; None if no box."""
        bounds = ranges(box, loops)
        for index, (first, stop) in zip(indices, self.bounds):
            (start, steps), (low, high) = index, reach(index, bounds)
            if high < first or low >= stop:
                return [(0, 0)]
            if low >= first and high < stop:
                continue
            if len(steps) > 1:
                return None
            ((loop, step),) = steps
            near, far = (first, stop - 1) if step > 0 else (stop - 1, first)
            begin, end = bounds[loop]
            bounds[loop] = (
                max(begin, -((start - near) // step)),
                min(end, (far - start) // step + 1),
            )
            if bounds[loop][0] >= bounds[loop][1]:
                return [(0, 0)]
        return bounds

    def within(self, indices: Sequence[Index]) -> list[Index]:
        """Positions in the layout, as positions in the view."""
        result: list[Index] = []
        for entry in self.axes:
            axis, first, way = entry or (0, 0, 0)
            start, steps = indices[axis] if entry else (0, ())
            result.append(((start - first) * way, tuple((loop, way * n) for loop, n in steps)))
        return result
