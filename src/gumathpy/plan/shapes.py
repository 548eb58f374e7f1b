"""Broadcasting, and the order in memory of new arrays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

Shape = tuple[int, ...]
Strides = tuple[int, ...]
"""In bytes, as in NumPy."""


def broadcast_shape(shapes: Sequence[Shape]) -> Shape | None:
    """The shape that `shapes` broadcast to, or None if they do not."""
    if len(distinct := set(shapes) - {()}) == 1:
        return distinct.pop()
    result = [1] * max(map(len, shapes))
    for shape in shapes:
        for axis, extent in enumerate(shape, len(result) - len(shape)):
            if result[axis] == 1:
                result[axis] = extent
            elif extent not in (1, result[axis]):
                return None
    return tuple(result)


def broadcast_strides(shape: Shape, strides: Strides, ndim: int) -> Strides:
    """`strides` for `ndim` axes, with 0 for each axis along which the array repeats."""
    if len(shape) == ndim and 1 not in shape:
        return strides
    own = (0 if extent == 1 else stride for extent, stride in zip(shape, strides))
    return (0,) * (ndim - len(shape)) + tuple(own)


def memory_order(strides: Sequence[Strides], ndim: int) -> tuple[int, ...]:
    """The axes from slowest to fastest, as NumPy's `order="K"` picks them for a result.

    An axis moves inwards past another only if every operand that steps along both agrees.
    """
    fastest_first: list[int] = []
    for axis in reversed(range(ndim)):
        place = len(fastest_first)
        for index in reversed(range(len(fastest_first))):
            other = fastest_first[index]
            votes = [abs(s[axis]) < abs(s[other]) for s in strides if s[axis] and s[other]]
            if not all(votes):
                break
            if votes:
                place = index
        fastest_first.insert(place, axis)
    return tuple(reversed(fastest_first))


def dense_strides(shape: Shape, itemsize: int, order: Sequence[int] | None = None) -> Strides:
    """The strides of a new array whose axes lie in memory in `order` (by default, C's)."""
    strides = [0] * len(shape)
    for axis in reversed(range(len(shape)) if order is None else order):
        strides[axis] = itemsize
        itemsize *= max(shape[axis], 1)
    return tuple(strides)


def is_dense(shape: Shape, strides: Strides, itemsize: int, order: Sequence[int]) -> bool:
    """Whether the elements lie side by side, with the axes in `order`."""
    dense = dense_strides(shape, itemsize, order)
    return 0 in shape or all(n == 1 or a == b for n, a, b in zip(shape, strides, dense))


def byte_span(shape: Shape, strides: Strides, itemsize: int) -> tuple[int, int]:
    """The bytes that an array reaches: from and up to, counted from its first element."""
    if 0 in shape:
        return 0, 0
    low, high = 0, itemsize
    for extent, stride in zip(shape, strides):
        if stride < 0:
            low += (extent - 1) * stride
        else:
            high += (extent - 1) * stride
    return low, high


def has_overlap(shape: Shape, strides: Strides, itemsize: int) -> bool:
    """Whether two elements of an array that has some share a byte."""
    reach = itemsize
    for stride, extent in sorted((abs(s), n) for s, n in zip(strides, shape) if n > 1):
        if stride < reach:
            break
        reach += stride * (extent - 1)
    else:
        return False  # each axis steps over all that the faster ones reach
    # Two indices differ first on some axis, and only their difference matters. Nothing is read.
    view = np.lib.stride_tricks.as_strided(np.empty(1, f"V{itemsize}"), shape, strides)
    corners = (view[(0,) * axis] for axis in range(len(shape)))
    return any(np.shares_memory(corner[:1], corner[1:]) for corner in corners)
