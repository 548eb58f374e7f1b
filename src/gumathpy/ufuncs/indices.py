"""Checks NumPy's advanced indices, and turns them into byte offsets.

Indices are worked on where they are, by NumPy or CuPy. Checking those on a GPU waits for it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..backends import get_device
from ..graph.deferring import at_once
from ..graph.transfers import transfer
from ..interop.operands import Wrapper, as_memory, as_operand
from ..plan.device import Device, Memory
from ..plan.form import Form
from ..plan.shapes import Shape, Strides, broadcast_shape
from ..plan.views import geometry


class Index(NamedTuple):
    """An array of positions along one axis."""

    operand: Any
    form: Form
    length: int
    stride: int


class Picked(NamedTuple):
    """The elements that a key picks: a strided block for each element of its index arrays."""

    shape: Shape
    """Of the result. Its axes from `first`, as many as `picked` has, come from index arrays."""
    first: int
    picked: Shape
    origin: int
    strides: Strides
    """For each axis of the result; 0 for those of the index arrays."""
    indices: list[Index]


class Selection(NamedTuple):
    """The elements that a key picks: a strided block at each of some offsets."""

    shape: Shape
    """Of the result. Its axes from `first`, as many as `offsets` has, come from index arrays."""
    first: int
    offsets: Memory
    """On the array's device; int64 bytes from its first element."""
    strides: Strides
    """For each axis of the result; 0 for those of the index arrays."""
    grain: int
    """Every offset is a multiple of this."""


def integers(name: str, indices: Any) -> tuple[Memory, Form]:
    """`indices` as an array of integers."""
    memory, form = as_memory(_as_index(indices)[0])
    if not form.dtype.is_integer:
        raise TypeError(f"{name}: indices must be integers; got {form.dtype}")
    return memory, form


def extremes(indices: Memory) -> list[int]:
    """The least and the greatest index, if there are any."""
    return [int(indices.min()), int(indices.max())] if indices.size else []


def on_device(device: Device, table: Memory) -> Memory:
    """A new int64 vector, made by NumPy or by the device's own library, as the device's memory."""
    memory, form = as_memory(table)
    return memory if form.device == device.name else transfer(memory, form, device)[0]


def is_advanced(key: Any) -> bool:
    """Whether `key` has an array, a list or a bool, so that what it picks is no view."""
    return any(
        isinstance(item, list | tuple | range | bool)
        or (hasattr(item, "ndim") and (item.ndim > 0 or item.dtype == np.bool_))
        for item in _items(key)
    )


def on_host(key: Any) -> tuple[Any, ...]:
    """A key whose arrays are on the CPU, as NumPy takes it."""
    return tuple(x._memory if isinstance(x, Wrapper) else x for x in _items(key))


def index_forms(key: Any) -> list[Form]:
    """The forms of the arrays in `key`, which decide where a call runs."""
    return [_as_index(item)[1] for item in _items(key) if hasattr(item, "strides")]


def select(form: Form, key: Any, xp: Any) -> Selection:
    """`pick`, on a device that works on indices with `xp`."""
    shape, first, picked, origin, strides, indices = pick(form, key)
    offsets = xp.full(picked, origin, np.int64)
    for index in indices:
        places = as_memory(index.operand)[0].astype(np.int64, copy=False)
        offsets += xp.asarray(places % max(index.length, 1) * index.stride)
    grain = math.gcd(origin, *(index.stride for index in indices))
    return Selection(shape, first, offsets, strides, grain)


def pick(form: Form, key: Any) -> Picked:
    """What `key` picks from an array of `form`. An index out of range is an `IndexError`."""
    items = [item if _is_basic(item) else _as_index(item) for item in _items(key)]
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    spare = len(form.shape) - sum(map(_axes_taken, items))
    if spare < 0:
        raise IndexError(f"too many indices for an array of {len(form.shape)} dimension(s)")

    basic: list[Any] = []
    arrays: dict[int, Memory] = {}  # by their axis in the view that `basic` takes
    axis = 0
    for item in items:
        if _is_basic(item):
            basic += [slice(None)] * spare if item is ... else [item]
        else:
            for indices in _checked(item[0], item[1], form.shape, axis):
                arrays[len(basic)] = indices
                basic.append(slice(None) if _axes_taken(item) else None)
        axis += spare if item is ... else _axes_taken(item)
    shape, strides, origin = geometry(form, lambda x: x[(*basic, ...)])

    picked = broadcast_shape([(), *(indices.shape for indices in arrays.values())])
    if picked is None:
        raise IndexError(
            "shape mismatch: indexing arrays could not be broadcast together with shapes "
            + " ".join(str(indices.shape) for indices in arrays.values())
        )
    # The picked axes stand where the index arrays did, unless something else stood between those.
    places = [i for i, item in enumerate(items) if not _is_basic(item)]
    first = min(arrays) if places and places[-1] - places[0] < len(places) else 0
    rest = [place for place in range(len(shape)) if place not in arrays]

    def with_picked(values: Sequence[int], middle: Shape) -> Shape:
        return (*(values[i] for i in rest[:first]), *middle, *(values[i] for i in rest[first:]))

    found = [Index(*as_operand(x), shape[place], strides[place]) for place, x in arrays.items()]
    steps = with_picked(strides, (0,) * len(picked))
    return Picked(with_picked(shape, picked), first, picked, origin, steps, found)


def _items(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _is_basic(item: Any) -> bool:
    return item is None or item is ... or isinstance(item, slice)


def _as_index(item: Any) -> tuple[Memory, Form]:
    if isinstance(item, list | tuple) and np.size(item) == 0:
        item = np.asarray(item, np.int64)
    try:
        return as_operand(item)
    except TypeError as error:
        raise IndexError(f"indices must be integers or bools: {error}") from None


def _axes_taken(item: Any) -> int:
    if _is_basic(item):
        return int(isinstance(item, slice))
    return len(item[1].shape) if item[1].dtype.kind == "b" else 1


def _checked(indices: Memory, form: Form, shape: Shape, axis: int) -> Sequence[Memory]:
    """The integer arrays that one item stands for, from `axis` of an array of `shape`."""
    if form.dtype.kind == "b":
        if form.shape != (expected := shape[axis : axis + len(form.shape)]):
            raise IndexError(
                f"a boolean index of shape {form.shape} does not match the array's {expected}"
            )
        mask = (
            indices._values("its shape depends on a mask")
            if isinstance(indices, Wrapper)
            else indices
        )
        with get_device(form.device).indexing():
            places = (mask if form.shape else mask[None]).nonzero()
        return [Wrapper._public._of(*as_operand(x)) for x in places]
    if not form.dtype.is_integer:
        raise IndexError(
            f"arrays used as indices must be of integer or boolean type; got {form.dtype}"
        )
    at_once("the check of an index", _check_bounds, indices, shape[axis], axis, checks=True)
    return [indices]


def _check_bounds(indices: Any, length: int, axis: int) -> None:
    for index in extremes(indices._values("") if isinstance(indices, Wrapper) else indices):
        if not -length <= index < length:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")
