"""New arrays, on the device asked for. By default that is the CPU, unless the user has set one."""

from __future__ import annotations

import math
import operator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from .array import Array, warming
from .array import asarray as _wrapped
from .array.literals import PYTHON_DATA, holds_arrays, types_in
from .backends import chosen_device, default_device_name, device_for, get_device, opened
from .dtypes import (
    FLOAT64,
    INT64,
    UINT64,
    WEAK_FLOAT,
    DType,
    as_dtype,
    common_type,
    requested_dtype,
)
from .expr import Element, Value, cast
from .fused import ufunc
from .graph.call import Call
from .graph.ranges import within
from .interop.borrowing import lends
from .plan.cache import plans, remember
from .plan.form import IMMEDIATE, Form, dense_form
from .plan.indexing import FEW
from .plan.operations import Map
from .scalars import WEAK_TYPES
from .ufuncs import few
from .ufuncs.keywords import read_order

_MOST_DIMENSIONS = 64
_NAMES = frozenset((type(None), DType, str, type))


def asarray(data: Any, dtype: Any = None, device: str | None = None) -> Array:
    """`data` as a `gumathpy.Array`. It shares `data`'s memory unless the dtype or device changes.

    Args:
        data: An array of gumathpy, NumPy, CuPy, PyTorch, JAX or any library that offers DLPack or
            an array interface; a number; or nested lists.
        dtype: One of the 16 dtypes, or its name. The cast rounds once.
        device: "cpu", "cuda" (the current GPU), "cuda:N", or "auto" for a GPU if there is one.
            By default, where `data` is. Numbers, lists and NumPy's arrays go to the default device.
    """
    if device is None and is_host_data(data):
        device = default_device_name(False)
    return _wrapped(data, dtype, device)


asarray.__module__ = "gumathpy"


def is_host_data(data: Any) -> bool:
    """Whether `data` has no device of its own, as an array of ours or of PyTorch has."""
    if type(data) in PYTHON_DATA:
        return not holds_arrays(types_in(data))
    return isinstance(data, np.ndarray) or not lends(data)


def read_shape(shape: Any) -> tuple[int, ...]:
    """A number or a sequence of them, as a tuple of ints."""
    if type(shape) is int:
        return (shape,)
    is_sequence = type(shape) in (tuple, list) or np.ndim(shape)
    return tuple(map(operator.index, shape if is_sequence else [shape]))


def empty(shape: Any, dtype: Any = None, order: str = "C", *, device: str | None = None) -> Array:
    """An array whose values are not set. The default dtype is float64."""
    return warming.shaped(_new, None, shape, dtype, order, device or chosen_device())  # type: ignore[no-any-return]


def _new(value: int | None, shape: Any, dtype: Any, order: str, device: str | None) -> Array:
    place = device or default_device_name(False)
    is_plain = type(shape) is int or (type(shape) is tuple and set(map(type, shape)) == {int})
    plan = _remembered if is_plain and type(dtype) in _NAMES and opened(place) else _planned
    result = Array._empty(plan(shape, dtype, order, place))._as_variable()
    if value is not None:
        result[...] = value
    return result


def _planned(shape: Any, dtype: Any, order: str, device: str | None) -> Form:
    extents = read_shape(shape)
    if min(extents, default=0) < 0 or len(extents) > _MOST_DIMENSIONS:
        raise ValueError(
            f"a shape has up to {_MOST_DIMENSIONS} extents, none negative; got {extents}"
        )
    if (order := read_order(order, "C")) not in "CF":
        raise ValueError(f"a new array's order is 'C' or 'F'; got {order!r}")
    axes = None if order == "C" else range(len(extents))[::-1]
    place = get_device(device or default_device_name(False)).name
    form = dense_form(place, requested_dtype(dtype), extents, Array, axes)
    if math.prod(filter(None, extents)) * form.itemsize >= 2**63:
        raise ValueError(f"an array of shape {extents} is too big")
    return form


_remembered = lru_cache(maxsize=1024)(_planned)


def full(
    shape: Any, fill_value: Any, dtype: Any = None, order: str = "C", *, device: str | None = None
) -> Array:
    """An array of `fill_value`, which broadcasts and gives the default dtype and device."""
    is_bit = type(fill_value) is int and 0 <= fill_value <= 1 and dtype is not None
    if is_bit or (type(fill_value) is float and dtype is None and not math.isnan(fill_value)):
        result = empty(shape, dtype, order, device=device)
        result[...] = fill_value
        return result
    value = _wrapped(fill_value, dtype)
    if is_host_data(fill_value):
        result = empty(shape, value.dtype, order, device=device)
    else:
        result = empty(shape, value.dtype, order, device=device or value.device)
        value = value.to_device(result.device)
    result[...] = value
    return result


def zeros(shape: Any, dtype: Any = None, order: str = "C", *, device: str | None = None) -> Array:
    """An array of 0. The default dtype is float64."""
    return warming.shaped(_new, 0, shape, dtype, order, device or chosen_device())  # type: ignore[no-any-return]


def ones(shape: Any, dtype: Any = None, order: str = "C", *, device: str | None = None) -> Array:
    """An array of 1. The default dtype is float64."""
    return warming.shaped(_new, 1, shape, dtype, order, device or chosen_device())  # type: ignore[no-any-return]


@cache
def _ramp(wide: DType, dtype: DType) -> Map:
    def body(index: Value, start: Value, step: Value) -> list[Element]:
        return [cast(index.to(wide) * step + start, dtype)]

    return Map("arange", body, (INT64, wide, wide), (dtype,))


def _ramp_call(wide: DType, target: Form) -> Any:
    if (call := plans.get(key := (arange, target))) is None:
        index = Form(IMMEDIATE, INT64, target.shape, (1,), counts=True)
        sources = [index, *[Form(IMMEDIATE, wide, (), ())] * 2]
        op, device = _ramp(wide, target.dtype), get_device(target.device)
        call = remember(key, Call(op, device, sources, [target]))
    return call


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: Any = None,
    *,
    device: str | None = None,
) -> Array:
    """Evenly spaced values below `stop`. Floats are computed in float64 and rounded once."""
    if stop is step is None and type(start) is int:
        return warming.shaped(_count, dtype, start, device or chosen_device())  # type: ignore[no-any-return]
    return _range(start, stop, step, dtype, device)


def _count(dtype: Any, stop: int, device: str | None) -> Array:
    return _range(0, stop, 1, dtype, device)


def _range(start: Any, stop: Any, step: Any, dtype: Any, device: str | None) -> Array:
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange needs a stop")
    given: Any = (0 if start is None else start, stop, 1 if step is None else step)
    start, stop, step = given = [x if _is_plain(x) else _wrapped(x).item() for x in given]
    kinds = set(map(type, given))
    whole = kinds <= {int, bool}
    own = requested_dtype(("int64" if whole else "float64") if dtype is None else dtype)
    if complex in kinds or own.kind == "b":
        raise TypeError("arange takes real numbers, and makes no bool array")
    if step == 0:
        raise ZeroDivisionError("arange: step is 0")
    if not math.isfinite(steps := (stop - start) / step):
        raise ValueError(f"arange cannot count from {start} to {stop} in steps of {step}")
    size = max(-((start - stop) // step) if whole else math.ceil(steps), 0)
    like = _remembered((), own, "C", get_device(device or default_device_name(False)).name)
    is_few = size <= FEW and few.suits(like)
    if is_few and whole and own is INT64 and abs(start) + abs(stop) + abs(step) < 2**53:
        result: Array = few.adopted(np.arange(start, stop, step), like, own)
    else:
        wide, ends = _ends(start, step, size, own)
        if is_few:  # the steps of `_ramp`, which need no plan for this length
            result = few.adopted(np.arange(size, dtype=ends.dtype), like, wide) * ends[1] + ends[0]
            result = result if own is wide else result.astype(own)
        else:
            call = _ramp_call(wide, _planned(size, own, "C", like.device))
            result = call.run(0, *map(np.generic.tobytes, ends))
    if whole and own.is_integer and size:
        low, high = sorted((start, start + (size - 1) * step))
        if own.min <= low and high <= own.max:
            within(result, max(high + 1, -low))
    return result


def _ends(start: Any, step: Any, size: int, dtype: DType) -> tuple[DType, Any]:
    """The type in which a range is computed, and in it the first value and the step."""
    if not dtype.is_integer:
        return FLOAT64, np.array([start, (start + step) - start], np.float64)
    first, second = int(start), int(start + step)
    np.array([first, second][:size], dtype.numpy)  # an OverflowError if they do not fit
    return UINT64, np.array([first % 2**64, (second - first) % 2**64], np.uint64)


@ufunc
def _between(index: Any, start: Any, stop: Any, intervals: Any) -> Any:
    step = (stop - start) / intervals
    # A step that underflows is taken in two parts.
    offset = np.where(step == 0, index / intervals * (stop - start), index * step)
    # A span that overflows is taken in halves.
    of_halves = (index * ((stop / 2 - start / 2) / intervals) + start / 2) * 2
    overflows = np.isinf(step) & np.isfinite(start) & np.isfinite(stop)
    inner = np.where(overflows, of_halves, offset + start)
    is_start = np.isnan(inner) & ((index == 0) | (np.isinf(start) & np.isfinite(stop)))
    return np.where(index == intervals, stop, np.where(is_start, start, inner))


@ufunc
def _whole_between(rough: Any, index: Any, start: Any, stop: Any, intervals: Any) -> Any:
    """The floor of the exact point, where the ends are too large for `rough` to be that."""
    rises, i = stop >= start, index.astype(UINT64)
    low, high = start.astype(UINT64), stop.astype(UINT64)
    step, rest = np.divmod(np.where(rises, high - low, low - high), intervals)
    offset = i * step + (i * rest + np.where(rises, 0, intervals - 1)) // intervals
    exact: Any = np.where(rises, low + offset, low - offset)
    is_large = np.maximum(abs(start + 0.0), abs(stop + 0.0)) > 2.0**32
    return np.where(is_large, exact.astype(rough.dtype), rough)


def _is_plain(x: Any) -> bool:
    return type(x) is float or (type(x) is int and not _is_huge(x))


def _is_huge(x: Any) -> bool:
    return type(x) is int and not -(2**63) <= x < 2**64


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: str | None = None,
) -> Any:
    """`num` evenly spaced values, computed in double precision and rounded once."""
    if (num := operator.index(num)) < 0:
        raise ValueError(f"linspace: the number of samples, {num}, is negative")
    if device is None and is_host_data(start) and is_host_data(stop):
        device = default_device_name(False)
    if _is_plain(start) and _is_plain(stop) and dtype is None and axis == 0 and not retstep:
        index = arange(num, dtype="float64", device=device)
        return _between(index, np.float64(start), np.float64(stop), max(num - bool(endpoint), 1))
    start, stop = (float(x) if _is_huge(x) else x for x in (start, stop))
    ends = [_wrapped(x, device=device) for x in (start, stop)]
    types = (WEAK_TYPES.get(type(x)) or y._form.dtype for x, y in zip((start, stop), ends))
    own = common_type(*types, WEAK_FLOAT) if dtype is None else requested_dtype(dtype)
    wide = "complex128" if any(as_dtype(x.dtype).kind == "c" for x in ends) else "float64"
    low, high = (x.astype(wide, copy=False) for x in ends)
    place = device_for("linspace", [low._form, high._form]).name
    intervals, ndim = num - bool(endpoint), max(low.ndim, high.ndim)
    index = arange(num, dtype="float64", device=place).reshape(num, *[1] * ndim)
    result = _between(index, low, high, max(intervals, 1))
    result = (np.floor(result) if own.is_integer else result).astype(own, copy=False)
    if own in (INT64, UINT64) and all(x._form.dtype.is_integer for x in ends):
        result = _whole_between(result, index, *ends, np.uint64(max(intervals, 1)))
    order = list(range(1, ndim + 1))
    order.insert(np.lib.array_utils.normalize_axis_index(axis, ndim + 1), 0)
    result = result.transpose(order)
    return (
        (result, (high - low) / (intervals if intervals > 0 else math.nan)) if retstep else result
    )
