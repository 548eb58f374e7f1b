"""All 256 casts, built from the primitives. Each rounds once."""

from __future__ import annotations

from ..dtypes import BFLOAT16, BOOL, FLOAT32, FLOAT64, DType
from .control import select
from .value import Complex, Element, Value, constant


def cast(x: Element, dtype: DType) -> Element:
    """`x` as `dtype`. A complex value loses its imaginary part to any real type but bool."""
    if dtype.kind == "c":
        real, imag = x if isinstance(x, Complex) else (x, constant(0, dtype.part))
        return Complex(cast_real(real, dtype.part), cast_real(imag, dtype.part))
    if isinstance(x, Value):
        return cast_real(x, dtype)
    if dtype is BOOL:
        return cast_real(x.real, BOOL) | cast_real(x.imag, BOOL)
    return cast_real(x.real, dtype)


def cast_real(x: Value, dtype: DType) -> Value:
    """`cast`, between two real types."""
    if x.dtype is dtype:
        return x
    if x.dtype is BOOL:
        return select(x, constant(1, dtype), 0)
    x = x.to(x.dtype.working)
    if dtype is BOOL:
        return x != 0
    if dtype.is_narrow:
        if x.dtype is FLOAT64:
            x = _float64_rounded_to_odd(x)
        elif dtype is BFLOAT16 and x.dtype.precision > FLOAT32.precision:
            # float16 needs no such care: it overflows before float32 has to round an integer.
            x = _float64_rounded_to_odd(_integer_rounded_to_odd(x))
        x = x.to(FLOAT32)
    return x.to(dtype)


def _float64_rounded_to_odd(x: Value) -> Value:
    """`x` as a float32 that is on the same side of every 16-bit midpoint as `x` is.

    The significand is cut to 14 bits, the last of them set if anything was dropped (Boldo and
    Melquiond's rounding to odd). That many bits fit a float32 from 2**-136 up, and smaller
    values are zero in both 16-bit types.
    """
    dropped = (1 << (FLOAT64.precision - 14)) - 1
    bits = x.bits
    return ((bits | ((bits & dropped) + dropped)) & ~dropped).view(FLOAT64).to(FLOAT32)


def _integer_rounded_to_odd(x: Value) -> Value:
    """`x` as a float64, where the bits that do not fit leave a sticky one behind."""
    if x.dtype.bits == 64:
        dropped = (1 << 12) - 1
        sticky = (x | ((x & dropped) + dropped)) & ~dropped
        x = select(abs(x).bits < 1 << FLOAT64.precision, x, sticky)
    return x.to(FLOAT64)
