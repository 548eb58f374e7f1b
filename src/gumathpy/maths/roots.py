"""The cube root and the hypotenuse. The square root, a primitive, is with the arithmetic."""

from __future__ import annotations

import math
from fractions import Fraction

from ..dtypes import FLOAT64, FLOATS
from ..expr import Value, fma, rare, select, sqrt
from . import slopes
from .coefficients.roots import INVERSE_CBRT_STEP
from .declare import derivative, function
from .floats import copy_sign, guess_reciprocal, is_finite, is_infinite
from .paired import exact_product
from .polynomials import polynomial

_THIRD = Fraction(1, 3)


@function(FLOATS, ulp=1, ranges=[(-10, 10)], identity=0, associative=True)
@derivative(slopes.of_hypot)
def hypot(x: Value, y: Value) -> Value:
    """sqrt(x**2 + y**2), which overflows or underflows only if the result does.

    It is infinite if either input is, even if the other is NaN.
    """
    dtype = x.dtype
    long, short = select(abs(x) < abs(y), (abs(y), abs(x)), (abs(x), abs(y)))
    # Between these, the longer side's square has an exact rounding error and room to double.
    least = 2.0 ** ((dtype.min_exponent + dtype.precision) // 2 + 2)
    most = 2.0 ** (dtype.max_exponent // 2)

    shift = 4 * dtype.max_exponent // 5
    up, down = x.like(2.0**shift), x.like(2.0**-shift)
    scale, unscale = select(long < 1, (up, down), (down, up))
    extreme = _hypotenuse(long * scale, short * scale) * unscale
    extreme = select(is_infinite(x) | is_infinite(y), math.inf, extreme)
    return rare(~(long < most) | ((long < least) & (long > 0)), extreme, _hypotenuse(long, short))


def _hypotenuse(long: Value, short: Value) -> Value:
    square = exact_product(long, long)
    total = fma(short, short, square.high)
    lost = fma(short, short, square.high - total) + square.low
    # sqrt(h**2 + d) = h + d / (2 h), and d is so small that a few bits of 1 / h serve.
    root = sqrt(total)
    return fma(fma(-root, root, total) + lost, guess_reciprocal(root + root), root)


@function(FLOATS, ulp=1, ranges=[(-10, 10)])
@derivative(lambda f, x: 1 / (3 * f.square(f.cbrt(x))))
def cbrt(x: Value) -> Value:
    """The real cube root."""
    size, shift = abs(x), x.dtype.precision
    least = x.dtype.smallest_normal * 2**shift  # under this, a residual underflows
    extreme = select(is_finite(x), _cube_root(size * 2 ** (3 * shift)) * 2.0**-shift, size)
    return copy_sign(rare((size < least) | is_infinite(x), extreme, _cube_root(size)), x)


def _cube_root(x: Value) -> Value:
    # Iterating on y = x**(-1/3) needs no division. With e = 1 - x y**3, it is y (1 - e)**(-1/3).
    y = _guess_inverse_cube_root(x)
    e = fma(-(x * y), y * y, 1)
    y = fma(y * e, polynomial(e, INVERSE_CBRT_STEP), y)  # 18 bits
    if x.dtype is FLOAT64:
        y = fma(y * _THIRD, fma(-(x * y), y * y, 1), y)  # 35 bits

    # One Newton step on the root itself, from an accurate residual, doubles those.
    slope = y * y
    root = x * slope
    square = exact_product(root, root)
    residual = fma(-square.low, root, fma(-square.high, root, x))
    return fma(residual, slope * _THIRD, root)


def _guess_inverse_cube_root(x: Value) -> Value:
    """x**(-1/3) to 3.6%, from a third of the bits, which are nearly the logarithm."""
    dtype = x.dtype
    half = dtype.bits // 2
    # Lowering the logarithm by 1/15 centres the error.
    origin: int = round(
        (4 * _THIRD * dtype.max_exponent - Fraction(1, 15)) * 2**dtype.fraction_bits
    )
    return (origin - (x.bits >> half) * ((1 << half) // 3)).view(dtype)
