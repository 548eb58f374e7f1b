"""Sort keys: unsigned integers that are in the order of the real elements they stand for."""

from __future__ import annotations

import math
from functools import cache
from typing import Literal

from ..dtypes import BOOL, UINT8, DType
from ..encoding import encode
from ..expr import Program, Value, select, trace

Order = Literal["ascending", "descending", "reversed"]
"""NaN is last in the first two. The third is the reverse of the first, so NaN is first."""


@cache
def key(dtype: DType, order: Order, *, zeros_tie: bool) -> Program:
    """All NaNs have one key. Unless the `zeros_tie`, -0 is below +0."""
    top = 1 << (8 * dtype.itemsize - 1)

    def of_float(x: Value) -> Value:
        magnitude = x.bits & (top - 1)
        below = top - magnitude if zeros_tie else (top - 1) - magnitude
        number = select(x.bits == magnitude, magnitude | top, below)
        number = ~number if order == "descending" else number
        number = select(magnitude > encode(math.inf, dtype), _nan_key(number, dtype), number)
        return ~number if order == "reversed" else number

    def of_integer(x: Value) -> Value:
        number = x.to(UINT8) if dtype is BOOL else x.bits ^ top if dtype.kind == "i" else x
        return number if order == "ascending" else ~number

    return trace(lambda x: [(of_float if dtype.kind == "f" else of_integer)(x)], [dtype])


@cache
def element(dtype: DType, order: Literal["ascending", "descending"]) -> Program:
    """The inverse of `key`, where the zeros do not tie."""
    top = 1 << (8 * dtype.itemsize - 1)

    def body(given: Value) -> Value:
        number = given if order == "ascending" else ~given
        if dtype.kind == "f":
            number = select(given == _nan_key(given, dtype), given, number)
            return select(number < top, ~number, number ^ top).view(dtype)
        if dtype is BOOL:
            return number != 0
        return (number ^ top).view(dtype) if dtype.kind == "i" else number

    (unsigned,) = key(dtype, order, zeros_tie=False).outputs
    return trace(lambda x: [body(x)], [unsigned])


def _nan_key(like: Value, dtype: DType) -> Value:
    return like.like(encode(math.nan, dtype) | 1 << (dtype.bits - 1))
