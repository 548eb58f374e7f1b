"""Reads and checks the arguments of a draw. Nothing here changes a generator or an array."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Complex, Integral, Number, Real
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..dtypes import INT64, DType, as_dtype, requested_dtype
from ..graph.deferring import at_once
from ..graph.scopes import thread
from ..interop.operands import as_operand, check_writeable
from ..plan.form import Form
from ..plan.shapes import Shape, broadcast_shape

Parameter = int | float | Array
"""A Python number for a scalar on the host."""


def repeatable(check: Callable[..., None]) -> Callable[..., None]:
    """Make a check that reads its arrays' values a step that `jit` repeats at each replay."""
    return partial(at_once, "the check of a parameter", check, checks=True)


def read_array(name: str, label: str, value: Any, device: str) -> Array:
    """`value` where it is, which must be `device` or the host."""
    try:
        array = asarray(value)
    except TypeError as error:
        raise TypeError(f"{name}: {label}: {error}") from None
    if array.device not in ("cpu", device):
        raise ValueError(
            f"{name}: {label} is on {array.device} but the generator is on {device}; "
            "move one with to_device()"
        )
    return array


def read_items(name: str, label: str, value: Any, device: str) -> Any:
    """`read_array`, or a NumPy array of what an `Array` cannot hold, such as strings."""
    try:
        return read_array(name, label, value, device)
    except (TypeError, OverflowError):
        return np.asarray(value)


def read_floats(name: str, label: str, value: Any, device: str) -> Any:
    """A real array of any shape, in float64."""
    return read_reals(name, label, value, device).astype(np.float64, copy=False)


def read_reals(name: str, label: str, value: Any, device: str) -> Array:
    """A real array of any shape and type."""
    try:
        array = read_array(name, label, value, device)
    except TypeError:
        # Fractions, long doubles and integers of any size are numbers that an `Array` cannot hold.
        items = np.asanyarray(value, object)
        if np.ma.isMaskedArray(items) or not all(map(_is_real, items.flat)):
            raise
        is_whole = all(isinstance(x, Integral) and abs(int(x)) <= INT64.max for x in items.flat)
        array = asarray(items.astype(np.int64 if is_whole else np.float64))
    if as_dtype(array.dtype).kind == "c":
        raise TypeError(f"{name}: {label} must be real; got {array.dtype}")
    return array


def _is_real(x: Any) -> bool:
    """A `Decimal` is a `Number`, but none of its kinds."""
    return isinstance(x, Real) or (isinstance(x, Number) and not isinstance(x, Complex))


def read_real(name: str, label: str, value: Any, device: str) -> Parameter:
    """A real number, or an array of them."""
    if type(value) is float or type(value) is int:
        return value
    array = read_reals(name, label, value, device)
    is_number = array.device == "cpu" and not array.ndim
    return (
        _number(array) if is_number and not (thread.tape and thread.tape.follows(array)) else array
    )


def read_whole(name: str, label: str, value: Any, device: str) -> Parameter:
    """An integer, or an array of them. A whole float, such as 1e6, passes for one."""
    x = read_real(name, label, value, device)
    if isinstance(x, Array):
        if x.size and as_dtype(x.dtype).kind == "f":
            raise TypeError(f"{name}: {label} must hold integers; got {x.dtype}")
        return x
    if isinstance(x, float) and not x.is_integer():
        raise ValueError(f"{name}: {label} must be a whole number; got {x}")
    return int(x)


def read_float(name: str, label: str, value: Any, device: str) -> float | Array:
    """`read_real`, with a number as a float."""
    x = read_real(name, label, value, device)
    return x if isinstance(x, Array) else float(x)


def read_count(name: str, label: str, value: Any, device: str) -> int | Array:
    """An int64, or an array of integers. As in NumPy, Python's floats are truncated."""
    x = read_real(name, label, value, device)
    if isinstance(x, Array):
        if as_dtype(x.dtype).kind == "f" and x.size:
            if not isinstance(value, list | tuple):
                raise TypeError(f"{name}: {label} must hold integers; got {x.dtype}")
            check_within(name, label, x, INT64.min, INT64.max)
        return x if x.dtype == np.uint64 else x.astype(np.int64, copy=False)
    if x != x:
        raise ValueError(f"{name}: {label} must be a whole number; got {x}")
    if not INT64.min <= x <= INT64.max:
        raise OverflowError(f"{name}: {label} must fit int64; got {x}")
    return int(x)


def _number(x: Array) -> int | float:
    return float(x) if as_dtype(x.dtype).kind == "f" else int(x)


def _extremes(x: Parameter) -> tuple[int | float, int | float]:
    """The least and the greatest value. Both are NaN if any is."""
    if not isinstance(x, Array):
        return x, x
    return (_number(x.min()), _number(x.max())) if x.size else (math.inf, -math.inf)


@repeatable
def check_within(name: str, label: str, x: Parameter, least: float, most: float) -> None:
    """Refuse a NaN, or a value outside [least, most]."""
    lowest, highest = _extremes(x)
    if not (lowest >= least and highest <= most):
        found = highest if lowest >= least else lowest
        wanted = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name}: {label} must be {wanted}; got {found}")


@repeatable
def check_finite(name: str, low: Parameter, high: Parameter, dtype: DType) -> None:
    """Refuse limits that `dtype` cannot hold."""
    for least, most in (_extremes(low), _extremes(high)):
        if not (least >= -dtype.largest and most <= dtype.largest):
            raise OverflowError(f"{name}: low and high must be finite in {dtype}")


@repeatable
def refuse_if(wrong: Any, message: str) -> None:
    """Raise `ValueError` if `wrong`, a bool or an array, is true anywhere."""
    if wrong if isinstance(wrong, bool) else wrong.any():
        raise ValueError(message)


@repeatable
def check_ordered(name: str, low: Parameter, high: Parameter, strictly: bool) -> None:
    """Refuse a `low` above its `high`, or, if `strictly`, equal to it."""
    wrong = low >= high if strictly else low > high
    if wrong if isinstance(wrong, bool) else wrong.any():
        found = f"; got {low} and {high}" if isinstance(wrong, bool) else ", in every element"
        raise ValueError(f"{name}: low must be {'below' if strictly else 'at most'} high{found}")


def check_option(name: str, label: str, value: Any, options: Sequence[str]) -> None:
    """Refuse a string that is not one of `options`."""
    if not (isinstance(value, str) and value in options):
        raise ValueError(f"{name}: {label} is {' or '.join(map(repr, options))}; got {value!r}")


def read_out(name: str, out: Any, device: str) -> Form | None:
    """The form of an `out=` that a generator on `device` can fill."""
    if out is None:
        return None
    check_writeable(name, out)
    _, form = as_operand(out)
    if form.device != device:
        raise ValueError(f"{name}: out= is on {form.device} but the generator is on {device}")
    return form


def result_type(
    name: str, dtype: Any, out: Form | None, default: DType, allowed: Sequence[DType]
) -> DType:
    """`dtype`, or else that of `out`, or else `default`."""
    chosen = requested_dtype(dtype) if dtype is not None else out.dtype if out else default
    if chosen not in allowed:
        raise TypeError(f"{name} gives {', '.join(map(str, allowed))}; got dtype {chosen}")
    if out and out.dtype is not chosen:
        raise TypeError(f"{name}: dtype is {chosen}, but out= has {out.dtype}")
    return chosen


def result_shape(name: str, size: Any, out: Form | None, parameters: Sequence[Parameter]) -> Shape:
    """`size`, or else the shape of `out`, or else that of the parameters."""
    shape = None if size is None else read_size(name, size)
    if out:
        if shape not in (None, out.shape):
            raise ValueError(f"{name}: size is {shape}, but out= has shape {out.shape}")
        shape = out.shape
    shapes = [x.shape for x in parameters if isinstance(x, Array)]
    if not shapes:
        return shape or ()
    common = broadcast_shape([*shapes, shape or ()])
    if common is None or shape not in (None, common):
        raise ValueError(
            f"{name}: parameters of shape {' and '.join(map(str, shapes))} do not broadcast "
            + ("together" if shape is None else f"to {shape}")
        )
    return common


def read_size(name: str, size: Any) -> Shape:
    """The shape that `size`, an integer or several, stands for."""
    try:
        several = type(size) is not int and (isinstance(size, tuple | list) or np.ndim(size))
        shape = tuple(map(operator.index, size)) if several else (operator.index(size),)
    except TypeError:
        raise TypeError(f"{name}: size must be an integer or several; got {size!r}") from None
    if min(shape, default=0) < 0:
        raise ValueError(f"{name}: size must not be negative; got {size!r}")
    return shape
