"""Hyperbolic functions of complex numbers, and the trigonometric ones, a quarter turn away."""

from __future__ import annotations

import math

from ..dtypes import COMPLEXES
from ..expr import Complex, Value, fma, rare, select
from . import hyperbolic
from .complex_exponential import (
    RANGES,
    direction,
    normal_limit,
    paired_growth,
    paired_sin_and_cos,
    saturation_limit,
)
from .complex_parts import (
    clamp,
    over_i,
    product_of_pairs,
    rounded_ratio,
    scale_in_quarters,
    times_i,
    unsigned_nan,
)
from .declare import function
from .exponential import reduce_exp
from .floats import copy_sign, flip_sign, is_finite, is_infinite, is_nan
from .paired import Pair, exact_sum, ordered_sum


def _beyond(z: Complex, limit: float) -> Value:
    """Whether |x| reaches `limit`, or either part is not finite."""
    return ~(fma(z.imag, 0, abs(z.real)) < limit)


def _half_exp(z: Complex) -> Complex:
    """e**(|x| + i y) / 2. As in C, y = 0 stays, and an infinite x gives an infinite real part."""
    x, y = z
    p, k = reduce_exp(clamp(abs(x), saturation_limit(x.dtype)))
    real, imag = (scale_in_quarters(p.total, k - 1, part) for part in direction(y))
    return Complex(select(is_infinite(x) & ~is_finite(y), math.inf, real), select(y == 0, y, imag))


@function(COMPLEXES, ulp=4, ranges=RANGES)
def sinh(z: Complex) -> Complex:
    x, y = z
    cosine, sine = direction(y)
    usual = Complex(hyperbolic.sinh(x) * cosine, hyperbolic.cosh(x) * sine)
    real, imag = _half_exp(z)
    extreme = Complex(select(x == 0, x, flip_sign(real, x)), imag)
    return rare(_beyond(z, normal_limit(x.dtype)), extreme, usual)


@function(COMPLEXES, ulp=4, ranges=RANGES)
def cosh(z: Complex) -> Complex:
    x, y = z
    cosine, sine = direction(y)
    usual = Complex(hyperbolic.cosh(x) * cosine, hyperbolic.sinh(x) * sine)
    real, imag = _half_exp(z)
    extreme = Complex(real, select(x == 0, x, flip_sign(imag, unsigned_nan(x))))
    return rare(_beyond(z, normal_limit(x.dtype)), extreme, usual)


@function(COMPLEXES, ulp=4, ranges=RANGES)
def tanh(z: Complex) -> Complex:
    # With E = e**(2 |x|) and m = E - 1,
    #     tanh(|x| + i y) = (m E + m + 4 i E sin y cos y) / (m**2 + 4 E cos(y)**2).
    # Nothing cancels, but so many roundings would pass the bound, so the steps are in pairs.
    x, y = z
    growth, gain = paired_growth(2 * abs(x))
    sine, cosine, quadrant = paired_sin_and_cos(y)
    sin_cos = product_of_pairs(sine, cosine)
    cosine = select((quadrant & 1) == 0, cosine, sine)
    quadruple = Pair(4 * growth.high, 4 * growth.low)

    first = product_of_pairs(gain, gain)
    second = product_of_pairs(quadruple, product_of_pairs(cosine, cosine))
    high, low = exact_sum(first.high, second.high)
    denominator = Pair(high, low + (first.low + second.low))
    product = product_of_pairs(gain, growth)
    high, low = ordered_sum(product.high, gain.high)
    real = rounded_ratio(Pair(high, low + (product.low + gain.low)), denominator)
    imag = rounded_ratio(product_of_pairs(quadruple, sin_cos), denominator)
    odd = quadrant << (y.dtype.bits - 1)
    usual = Complex(copy_sign(real, x), flip_sign(imag, odd))

    # Before E**2 overflows, the result is 1 + 4 i sin y cos y / E.
    p, k = reduce_exp(-clamp(2 * abs(x), saturation_limit(x.dtype)))
    imag = flip_sign(scale_in_quarters(p.total, k + 2, sin_cos.high), odd)
    aimless = select(is_infinite(x) & ~is_finite(y), copy_sign(0, unsigned_nan(y)), imag)
    undefined = is_nan(x) | (is_finite(x) & ~is_finite(y))
    real = select(x == 0, x, select(undefined, math.nan, copy_sign(1, x)))
    extreme = Complex(real, select(y == 0, y, aimless))
    return rare(_beyond(z, normal_limit(x.dtype) // 4), extreme, usual)


@function(COMPLEXES, ulp=4, ranges=RANGES)
def sin(z: Complex) -> Complex:
    return over_i(sinh(times_i(z)))


@function(COMPLEXES, ulp=4, ranges=RANGES)
def cos(z: Complex) -> Complex:
    return cosh(times_i(z))


@function(COMPLEXES, ulp=4, ranges=RANGES)
def tan(z: Complex) -> Complex:
    return over_i(tanh(times_i(z)))
