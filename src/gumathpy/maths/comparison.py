"""Comparisons. Complex numbers are ordered by real part, then by imaginary part, as in NumPy."""

from __future__ import annotations

from ..dtypes import ALL, BOOL, INT64, UINT8, UINT64
from ..expr import Complex, Element, Value, select
from .declare import function
from .floats import is_nan

# float64, where these two would meet, cannot tell neighbouring 64-bit integers apart.
_TYPES = (*ALL, ((INT64, UINT64), (BOOL,)), ((UINT64, INT64), (BOOL,)))
_comparison = function(_TYPES, result=BOOL, compares=True)


def _precedes(x: Element, y: Element, *, or_equal: bool) -> Value:
    if isinstance(x, Complex) or isinstance(y, Complex):
        assert isinstance(x, Complex)
        assert isinstance(y, Complex)
        by_real = (x.real < y.real) & ~(is_nan(x.imag) | is_nan(y.imag))
        return select(x.real == y.real, _precedes(x.imag, y.imag, or_equal=or_equal), by_real)
    if x.dtype is BOOL:
        x, y = x.to(UINT8), y.to(UINT8)
    if x.dtype is not y.dtype:
        unsigned = _precedes(x.bits, y.bits, or_equal=or_equal)
        return (x < 0) | unsigned if x.dtype is INT64 else (y >= 0) & unsigned
    return x <= y if or_equal else x < y


@_comparison
def equal(x: Element, y: Element) -> Value:
    """x == y. NaN equals nothing."""
    if isinstance(x, Value) and isinstance(y, Value):
        return x == y if x.dtype is y.dtype else (x.bits == y.bits) & (x.signed_bits >= 0)
    assert isinstance(x, Complex)
    assert isinstance(y, Complex)
    return (x.real == y.real) & (x.imag == y.imag)


@_comparison
def not_equal(x: Element, y: Element) -> Value:
    """x != y. NaN differs from everything."""
    return ~equal(x, y)


@_comparison
def equaln(x: Element, y: Element) -> Value:
    """x == y, but NaN equals NaN. Complex numbers are compared part by part."""
    if isinstance(x, Complex):
        assert isinstance(y, Complex)
        return equaln(x.real, y.real) & equaln(x.imag, y.imag)
    assert isinstance(y, Value)
    return (x == y) | (is_nan(x) & is_nan(y)) if x.dtype.kind == "f" else equal(x, y)


@_comparison
def less(x: Element, y: Element) -> Value:
    """x < y."""
    return _precedes(x, y, or_equal=False)


@_comparison
def less_equal(x: Element, y: Element) -> Value:
    """x <= y."""
    return _precedes(x, y, or_equal=True)


@_comparison
def greater(x: Element, y: Element) -> Value:
    """x > y."""
    return less(y, x)


@_comparison
def greater_equal(x: Element, y: Element) -> Value:
    """x >= y."""
    return less_equal(y, x)
