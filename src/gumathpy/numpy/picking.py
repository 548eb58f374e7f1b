"""Functions that get and set elements by position.

They index the array, so a position out of range is an `IndexError` on every device.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import Array, asarray
from ..array.masked import positions
from ..array.registry import implements
from ..array.views import restrided
from ..creation import arange, empty, ones
from ..dtypes import BOOL, UINT64
from ..fused.scope import as_one
from ..graph.scopes import graphs
from ..interop.operands import check_writeable
from ..ufuncs import masks
from .describing import result_type
from .operands import (
    along,
    arrays_in,
    as_indices,
    as_type,
    deliver,
    place_of,
    require,
    setting,
    type_of,
    weak_or_array,
)


def in_mode(name: str, indices: Any, length: int, mode: str) -> Any:
    if mode == "wrap" and length and type_of(indices := asarray(indices)) is UINT64:
        indices = indices % length  # before it is held to int64's range
    indices = as_indices(name, indices)
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"{name}: mode is 'raise', 'wrap' or 'clip'; got {mode!r}")
    if mode == "raise" or not length:
        return indices
    return indices % length if mode == "wrap" else indices.clip(0, length - 1)


def _target(name: str, a: Any) -> Array:
    check_writeable(name, a)
    return asarray(a)


@implements(np.nonzero)
def nonzero(a: Array) -> Any:
    if not a.ndim:
        raise ValueError("nonzero takes at least one dimension: use np.atleast_1d")
    mask = as_type(a, BOOL)
    if not graphs:
        return tuple(masks.nonzero(mask, mask._form))
    ramps = (arange(n, device=mask.device) for n in mask.shape)
    return positions(mask, lambda: np.meshgrid(*ramps, indexing="ij", copy=False))


@implements(np.flatnonzero)
def flatnonzero(a: Any) -> Any:
    return nonzero(as_type(a, BOOL).ravel())[0]


@implements(np.argwhere)
def argwhere(a: Array) -> Any:
    if not a.ndim:
        return empty((int(bool(a)), 0), "int64", device=a.device)
    return np.stack(nonzero(a), axis=1)


@implements(np.take)
def take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: str = "raise") -> Any:
    a, axis = along(a, axis)
    if not (mode == "raise" and isinstance(indices, Array) and type_of(indices).kind == "i"):
        indices = in_mode("take", indices, a.shape[axis], mode)
    if indices.ndim:
        return deliver("take", a[(*[slice(None)] * axis, indices) if axis else indices], out)
    picked = a[(slice(None),) * axis + (indices.reshape(-1),)]
    shape = a.shape[:axis] + indices.shape + a.shape[axis + 1 :]
    return deliver("take", picked.reshape(shape), out)


@implements(np.put)
def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    target = _target("put", a)
    indices = in_mode("put", ind, target.size, mode).reshape(-1)
    values = asarray(v, target.dtype).reshape(-1)
    if not values.size:
        return
    if values.size not in (1, indices.size):
        values = np.resize(values, indices.size)  # type: ignore[assignment]
    flat = target.ravel()
    flat[indices] = values
    if not target.flags.c_contiguous:
        target[...] = flat.reshape(target.shape)


def _key_along(arr: Array, indices: Any, axis: int) -> tuple[Any, ...]:
    indices = asarray(indices)
    if indices.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers; got {indices.dtype}")
    if indices.ndim != arr.ndim:
        raise ValueError(
            f"indices and the array must have the same number of dimensions; "
            f"got {indices.ndim} and {arr.ndim}"
        )
    place = place_of("take_along_axis", arr, indices)
    key = [
        indices if i == axis else arange(n, device=place)[:, *[None] * (arr.ndim - 1 - i)]
        for i, n in enumerate(arr.shape)
    ]
    return tuple(key)


@implements(np.take_along_axis)
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Any:
    arr, axis = along(arr, axis)
    return arr[_key_along(arr, indices, axis)]


@implements(np.put_along_axis)
def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    target = _target("put_along_axis", arr)
    if axis is None:
        put(target, indices, np.broadcast_to(asarray(values, target.dtype), np.shape(indices)))
    else:
        target[_key_along(target, indices, normalize_axis_index(axis, target.ndim))] = values


def _mask_for(name: str, target: Array, mask: Any) -> Array:
    flags = as_type(mask, BOOL)
    if flags.size != target.size:
        raise ValueError(f"{name}: the mask has {flags.size} elements and the array {target.size}")
    return flags.reshape(target.shape)


@implements(np.putmask)
def putmask(a: Any, /, mask: Any, values: Any) -> None:
    target = _target("putmask", a)
    flags, values = _mask_for("putmask", target, mask), asarray(values, target.dtype)
    if values.size:
        tiled = values.reshape(()) if values.size == 1 else np.resize(values, target.shape)
        np.copyto(target, tiled, where=flags)  # type: ignore[arg-type]


@implements(np.place)
def place(arr: Any, mask: Any, vals: Any) -> None:
    target = _target("place", arr)
    indices = flatnonzero(_mask_for("place", target, mask))
    if indices.size and not asarray(vals).size:
        raise ValueError("place cannot insert from an empty array")
    put(target, indices, vals)


@implements(np.fill_diagonal)
def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    target = _target("fill_diagonal", a)
    if target.ndim < 2 or (target.ndim > 2 and len(set(target.shape)) > 1):
        raise ValueError(f"fill_diagonal takes a matrix or a cube; got shape {target.shape}")
    side = target.shape[1]
    if np.ndim(val) == 0 and not (wrap and len(target) > side):
        diagonal = restrided(target, (min(target.shape),), (sum(target.strides),))
        diagonal[...] = asarray(val, target.dtype)
        return
    end = target.size if wrap else min(target.size, side**target.ndim)
    put(target, np.arange(0, end, sum(side**k for k in range(target.ndim))), val)


@implements(np.diag)
def diag(v: Array, k: int = 0) -> Any:
    if v.ndim not in (1, 2):
        raise ValueError(f"diag takes a vector or a matrix; got shape {v.shape}")
    return v.diagonal(k) if v.ndim == 2 else np.diagflat(v, k)


@implements(np.compress)
def compress(condition: Any, a: Any, axis: int | None = None, out: Any = None) -> Any:
    if asarray(condition).ndim != 1:
        raise ValueError("compress: the condition must be a vector")
    return take(a, flatnonzero(condition), axis, out)


@implements(np.extract)
def extract(condition: Any, arr: Any) -> Any:
    return take(arr, flatnonzero(condition))


@implements(np.choose)
def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Any:
    indices, options = in_mode("choose", a, len(choices), mode), list(choices)
    if mode == "raise":
        message = f"choose: an index is outside the {len(options)} choices"
        require((indices >= 0) & (indices < len(options)), ValueError, message)
    conditions = [indices == i for i in range(len(options))]
    return deliver("choose", select(conditions, options, options[0]), out, "unsafe")


@implements(np.select)
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("select takes as many choices as conditions, and at least one")
    conditions = list(map(asarray, condlist))
    if any(condition.dtype != bool for condition in conditions):
        raise TypeError("select: the conditions must be arrays of bool")
    values = list(map(weak_or_array, (*choicelist, default)))
    shape = np.broadcast_shapes(*map(np.shape, (*conditions, *values)))
    device = place_of("select", conditions, values)
    result = empty(shape, result_type(*values), device=device)
    with as_one():
        result[...] = values.pop()
        for condition, value in zip(conditions[::-1], values[::-1]):
            np.copyto(result, value, where=condition)  # type: ignore[arg-type]
    return result


@implements(np.delete)
def delete(arr: Any, obj: Any, axis: int | None = None) -> Any:
    arr, axis = along(arr, axis)
    if _is_within(obj, length := arr.shape[axis], length):
        return _spliced(arr, axis, obj % length, 1)
    if not arrays_in(obj):  # the result's shape then depends on no array's values
        return take(arr, np.delete(np.arange(length), obj), axis)
    kept = ones(length, bool, device=place_of("delete", obj))
    kept[obj if np.size(obj) else slice(0)] = False
    return compress(kept, arr, axis)


@implements(np.insert)
def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Any:
    arr, axis = along(arr, axis)
    length, obj = arr.shape[axis], setting(obj)
    new: Any = asarray(values, arr.dtype)
    new = new[(None,) * (arr.ndim - new.ndim) + (...,)]
    if np.ndim(obj) == 0 and not isinstance(obj, slice):
        new = np.moveaxis(new, 0, axis)
    is_one = _is_within(obj, length, length + 1)
    count = 1 if is_one else len(np.insert(np.empty(length, bool), obj, False)) - length
    count = new.shape[axis] if count == 1 else count
    if new.shape != (shape := (*arr.shape[:axis], count, *arr.shape[axis + 1 :])):
        new = np.broadcast_to(new, shape)
    if is_one:
        return _spliced(arr, axis, int(obj) + length * (obj < 0), 0, new)
    # NumPy inserts the new items' positions among the old ones'.
    order = np.insert(np.arange(length), obj, np.arange(length, length + count))
    return take(np.concatenate([arr, new], axis), order, axis)


def _is_within(obj: Any, length: int, stop: int) -> bool:
    """Whether `obj` is one index, from `-length` up to `stop`."""
    return type(obj) in (int, np.intp) and -length <= obj < stop


def _spliced(arr: Array, axis: int, start: int, count: int, *new: Array) -> Any:
    """`arr` in C order, with `new` in place of `count` items from `start`."""
    before = (slice(None),) * axis
    parts = arr[*before, :start], *new, arr[*before, start + count :]
    return np.concatenate(parts, axis).astype(arr.dtype, "C", copy=False)
