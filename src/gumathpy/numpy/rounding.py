"""Rounding to decimal places."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..array import asarray
from ..array.registry import implements
from ..dtypes import FLOAT64, UINT64, DType, as_dtype
from ..fused import ufunc
from ..ufuncs.registry import built_in
from .operands import deliver, type_of

_MOST_PLACES = 400
"""Beyond this, either way, more places change no float64's result."""


@implements(np.round, np.around)
def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    a, decimals = asarray(a), operator.index(decimals)
    dtype = type_of(a)
    if dtype.kind == "b" and decimals:
        raise TypeError("a bool array cannot be rounded to decimal places")
    if dtype.is_integer and decimals >= 0:
        return built_in["copy"](a, out=out)
    if decimals == 0:
        return built_in["rint"](a, out=out)
    places = min(abs(decimals), _MOST_PLACES)
    if dtype.is_integer:
        if 10**places > UINT64.max:  # and so is half of it
            return built_in["multiply"](a, 0, out=out)
        return _to_multiple(a, np.uint64(10**places), out=out)
    kernel, factors = _to_places if decimals > 0 else _to_tens, _power_of_ten(places, dtype.part)
    if dtype.kind != "c":
        return kernel(a, *factors, out=out)
    result = np.empty_like(a)
    kernel(a.real, *factors, out=result.real)
    kernel(a.imag, *factors, out=result.imag)
    return deliver("round", result, out)


@ufunc
def _to_multiple(x: Any, unit: Any) -> Any:
    """The nearest multiple of `unit`, halves to even. One that the type cannot hold saturates."""
    dtype, negative = as_dtype(x.dtype), x < 0
    size = np.where(negative, -x.astype(UINT64), x.astype(UINT64))
    count, rest = np.divmod(size, unit)
    count = count + ((rest > unit >> 1) | ((rest == unit >> 1) & (count & 1 == 1)))
    limit = np.where(negative, np.uint64(-dtype.min), np.uint64(dtype.max))
    size = np.where(count > limit // unit, limit, count * unit)
    return np.where(negative, -size, size).astype(x.dtype)


def _power_of_ten(places: int, dtype: DType) -> tuple[Any, Any]:
    """10**places as 5**places, which never overflows, and the exponent of 2**places.

    The first has the type to compute in: the working type if that holds it, else float64.
    """
    wide = dtype.working if 5**places < 2**dtype.working.precision else FLOAT64
    return wide.numpy.type(5**places), np.int32(places)


@ufunc
def _to_places(x: Any, fives: Any, twos: Any) -> Any:
    """NumPy's steps, scale, `rint` and unscale, unless `x` has no digit to lose."""
    scaled = np.ldexp(x.astype(fives.dtype), twos) * fives
    rounded = np.ldexp(np.rint(scaled) / fives, -twos).astype(x.dtype)
    return np.where(_is_fine(scaled) | (x == np.rint(x)), x, rounded)


@ufunc
def _to_tens(x: Any, fives: Any, twos: Any) -> Any:
    scaled = np.ldexp(x.astype(fives.dtype) / fives, -twos)
    rounded = np.ldexp(np.rint(scaled) * fives, twos).astype(x.dtype)
    return np.where(_is_fine(scaled), x, rounded)


def _is_fine(scaled: Any) -> Any:
    """Whether the decimal place lies below the last bit."""
    return abs(scaled) >= 2.0 ** as_dtype(scaled.dtype).precision
