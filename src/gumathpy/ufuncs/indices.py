"""Reads NumPy's advanced indices: which elements a key picks, and whether it may."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..graph.ranges import is_within
from ..graph.scopes import graphs
from ..interop.operands import Wrapper, as_operand
from ..plan.cache import plans, remember
from ..plan.form import Form
from ..plan.shapes import Shape, Strides, broadcast_shape
from ..plan.views import geometry
from .bounds import check_bounds
from .masks import nonzero


class Index(NamedTuple):
    """An array of positions along one axis."""

    form: Form
    length: int
    stride: int
    axis: int | None
    """Which axis an error names. None if the positions come from a mask, and need no check."""


class Selection:
    """The elements that a key picks: a strided block for each element of its index arrays."""

    shape: Shape
    """Of the result. Its axes from `first`, as many as `picked` has, come from index arrays."""
    first: int
    picked: Shape
    origin: int
    strides: Strides
    """For each axis of the result; 0 for those of the index arrays."""
    indices: list[Index]
    is_distinct: bool
    """Whether no element can be picked twice."""

    def check(self, operands: Sequence[Any]) -> None:
        """An index out of range is an `IndexError`."""
        each = zip(operands, self.indices)
        listed = [(x, form, n, axis) for x, (form, n, _, axis) in each if axis is not None]
        check_bounds(*listed)


class _Mask(NamedTuple):
    shape: Shape
    positions: Form
    """Of each vector that `nonzero` gave."""


class _Slice(NamedTuple):
    """A `slice` that can be hashed."""

    start: int | None
    stop: int | None
    step: int | None


_Item = Form | _Mask | _Slice | Any


def is_advanced(key: Any) -> bool:
    """Whether `key` has an array, a list or a bool, so that what it picks is no view."""
    return any(
        isinstance(item, list | tuple | range | bool)
        or (hasattr(item, "ndim") and (item.ndim > 0 or item.dtype == np.bool_))
        for item in _items(key)
    )


def has_unread_integer(key: Any) -> bool:
    """Whether `key` has a 0-d `Array` that is better used where it is than read."""
    return any(
        isinstance(item, Wrapper)
        and item._form.dtype.is_integer
        and (bool(graphs) or is_within(item, 2**63))
        for item in _items(key)
    )


def pick(form: Form, key: Any) -> tuple[Selection, list[Any]]:
    """What `key` picks from an array of `form`, and an operand for each of its `indices`."""
    items: list[_Item] = []
    operands: list[Any] = []
    for item in _items(key):
        if item is None or item is ...:
            items.append(item)
        elif isinstance(item, slice):
            ends = item.start, item.stop, item.step
            items.append(_Slice(*(end if end is None else operator.index(end) for end in ends)))
        else:
            x, own = _as_index(item)
            is_mask = own.dtype.kind == "b"
            operands += nonzero(x, own) if is_mask else [x]
            items.append(_Mask(own.shape, operands[-1]._form) if is_mask else own)
    name = pick, form, *items
    return plans.get(name) or remember(name, _selection(form, items)), operands


def _selection(form: Form, items: Sequence[_Item]) -> Selection:
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    spare = len(form.shape) - sum(map(_axes_taken, items))
    if spare < 0:
        raise IndexError(f"too many indices for an array of {len(form.shape)} dimension(s)")

    basic: list[Any] = []
    arrays: dict[int, tuple[Form, int | None]] = {}  # by their axis in the view that `basic` takes
    axis = 0
    for item in items:
        if isinstance(item, _Mask):
            if item.shape != (expected := form.shape[axis : axis + len(item.shape)]):
                raise IndexError(
                    f"a boolean index of shape {item.shape} does not match the array's {expected}"
                )
            for _ in range(max(len(item.shape), 1)):
                arrays[len(basic)] = item.positions, None
                basic.append(slice(None) if item.shape else None)
        elif isinstance(item, Form):
            if not item.dtype.is_integer:
                raise IndexError(
                    f"arrays used as indices must be of integer or boolean type; got {item.dtype}"
                )
            arrays[len(basic)] = item, axis
            basic.append(slice(None))
        else:
            basic += [slice(None)] * spare if item is ... else [item and slice(*item)]
        axis += spare if item is ... else _axes_taken(item)
    shape, strides, origin = geometry(form, lambda x: x[(*basic, ...)])

    picked = broadcast_shape([(), *(own.shape for own, _ in arrays.values())])
    if picked is None:
        raise IndexError(
            "shape mismatch: indexing arrays could not be broadcast together with shapes "
            + " ".join(str(own.shape) for own, _ in arrays.values())
        )
    # The picked axes stand where the index arrays did, unless something else stood between those.
    places = [i for i, item in enumerate(items) if isinstance(item, Form | _Mask)]
    first = min(arrays) if places and places[-1] - places[0] < len(places) else 0
    rest = [place for place in range(len(shape)) if place not in arrays]

    def with_picked(values: Sequence[int], middle: Shape) -> Shape:
        return (*(values[i] for i in rest[:first]), *middle, *(values[i] for i in rest[first:]))

    found = Selection()
    found.shape, found.strides = (
        with_picked(shape, picked),
        with_picked(strides, (0,) * len(picked)),
    )
    found.first, found.picked, found.origin = first, picked, origin
    found.indices = [Index(own, shape[i], strides[i], axis) for i, (own, axis) in arrays.items()]
    masks = (item.positions for item in items if isinstance(item, _Mask))
    found.is_distinct = not picked or any(own.shape == picked for own in masks)
    return found


def _items(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _as_index(item: Any) -> tuple[Any, Form]:
    if isinstance(item, list | tuple) and np.size(item) == 0:
        item = np.asarray(item, np.int64)
    try:
        return as_operand(item)
    except TypeError as error:
        raise IndexError(f"indices must be integers or bools: {error}") from None


def integers(name: str, indices: Any) -> tuple[Any, Form]:
    """`indices` as an array of integers."""
    x, form = _as_index(indices)
    if not form.dtype.is_integer:
        raise TypeError(f"{name}: indices must be integers; got {form.dtype}")
    return x, form


def _axes_taken(item: _Item) -> int:
    return len(item.shape) if isinstance(item, _Mask) else int(isinstance(item, Form | _Slice))
