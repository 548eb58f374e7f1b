"""Integers in routines that compare them or give floats: they neither wrap nor lose low bits."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.literals import PYTHON_DATA, types_in
from ..dtypes import FLOAT64, DType, as_dtype, common_type
from .operands import as_operand, type_of


def is_long(x: Any) -> bool:
    """Whether `x` holds integers of more bits than float64 has."""
    dtype = as_dtype(x.dtype)
    return dtype.is_integer and dtype.precision > FLOAT64.precision


def float_parts(x: Any) -> tuple[Any, Any]:
    """Two float64 values whose exact sum is the real `x`. The second is 0 up to 2**53."""
    if not is_long(x):
        return x.astype(FLOAT64), 0.0
    low = np.where(abs(x.astype(FLOAT64)) < 2.0**53, 0, x & 2047)
    return (x - low).astype(FLOAT64), low.astype("float64")


def difference(right: Any, left: Any, dtype: DType = FLOAT64) -> Any:
    """`right - left` in the float or complex `dtype`, whatever the operands' own types."""
    if dtype.kind == "c" or not (is_long(right) or is_long(left)):
        return right.astype(dtype) - left.astype(dtype)
    (high, low), (other_high, other_low) = float_parts(right), float_parts(left)
    return ((high - other_high) + (low - other_low)).astype(dtype)


def fitted(x: Any, beside: Array) -> tuple[Array, Any]:
    """`x` as an array that compares exactly with `beside`, and where it lies outside that type.

    The second is None, or has -1 for an element below the type's range, 1 above it and otherwise 0.
    It is needed between uint64 and a signed type, and for Python ints of any size.
    """
    dtype = type_of(beside)
    if dtype.is_integer and type(x) in PYTHON_DATA and types_in(x) == {int}:
        exact = np.array(x, object)
        outside = np.array(exact > dtype.max, np.int8) - np.array(exact < dtype.min, np.int8)
        values = asarray(np.where(outside, 0, exact).astype(dtype.numpy))
        return values, asarray(outside) if outside.any() else None
    x = as_operand(x)
    own = type_of(x)
    if not (own.is_integer and dtype.is_integer) or common_type(own, dtype).is_integer:
        return x, None
    return x.astype(dtype), (x > dtype.max).astype("int8") - (x < dtype.min).astype("int8")
