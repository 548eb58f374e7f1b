"""Complex exponentials: e**(x + i y) = e**x (cos y + i sin y).

The product of two factors that are each under 1 ULP is within 3.5 ULP.
"""

from __future__ import annotations

import math
from itertools import pairwise

from ..dtypes import COMPLEXES, FLOAT64, UINT64, DType
from ..expr import Complex, Value, fma, lookup, multiply_high, rare, select
from .coefficients.complex_exponential import TURNS_PER_DOUBLING
from .coefficients.exponential import EXPM1_TAIL, LN_2
from .coefficients.trigonometric import COS_TAIL, PI, SIN_TAIL
from .complex_parts import MODULUS, clamp, is_zero, scale_in_quarters, times, unsigned_nan
from .declare import function
from .exponential import in_binades, reduce_exp
from .floats import (
    add_to_exponent,
    copy_sign,
    flip_sign,
    is_finite,
    is_infinite,
    power_of_two,
)
from .paired import Pair, exact_product, ordered_fma, ordered_sum
from .polynomials import exact, polynomial, split
from .precise import exp_pair
from .quadrants import reduce_angle
from .trigonometric import sin_and_cos

RANGES = [(-10, 10), (-1, 1), (-200, 200), (-1500, 1500)]


def normal_limit(dtype: DType) -> int:
    """For |x| under this, e**x is a normal float."""
    return math.floor((-dtype.min_exponent - 1) * math.log(2))


def saturation_limit(dtype: DType) -> int:
    """From here up, e**x / 2 times the least subnormal overflows."""
    return math.ceil((2 * dtype.max_exponent + dtype.precision + 1) * math.log(2))


def negligible_square(dtype: DType) -> float:
    """An angle under this has a cosine that rounds to 1."""
    return 2.0 ** -(dtype.precision // 2 + 1)


def direction(y: Value, excess: Value | None = None) -> Complex:
    """cos t + i sin t, for t = y - excess. The excess is under `negligible_square`, and not -0."""
    sine, cosine = sin_and_cos(y)
    if excess is None:
        return Complex(cosine, sine)
    return Complex(fma(excess, sine, cosine), fma(-excess, cosine, sine))


def polar(x: Value, y: Value, unit: Complex, x_low: Value | None = None) -> Complex:
    """e**(x + x_low) * unit, with C's special values, where `unit` is the direction of y."""

    def reduce(x: Value, x_low: Value | None) -> tuple[Value, Value]:
        p, k = reduce_exp(x) if x_low is None else exp_pair(Pair(x, x_low))
        return p.total, k

    # e**x may be out of range when its product with a sine or cosine is not.
    limit = saturation_limit(x.dtype)
    p, k = reduce(clamp(x, limit), None if x_low is None else select(abs(x) < limit, x_low, 0))
    extreme = Complex(*(scale_in_quarters(p, k, part) for part in unit))
    zeros = Complex(x.like(0), copy_sign(0, unsigned_nan(y)))
    aimless = select(x < 0, zeros, Complex(x, x.like(math.nan)))
    real, imag = select(is_infinite(x) & ~is_finite(y), aimless, extreme)

    usual = times(unit, add_to_exponent(*reduce(x, x_low)))
    return rare(~(abs(x) < normal_limit(x.dtype)), Complex(real, select(y == 0, y, imag)), usual)


@function(COMPLEXES, ulp=4, ranges=RANGES)
def exp(z: Complex) -> Complex:
    return polar(z.real, z.imag, direction(z.imag))


def _times_ln_2(x: Value) -> tuple[Value, Value]:
    """x ln 2, rounded, and the excess of that over the true product."""
    ln_2_high, ln_2_low = split(exact(LN_2), x.dtype)
    product = x * ln_2_high
    return product, fma(x, -ln_2_low, fma(x, -ln_2_high, product))


def _huge_times_ln_2(y: Value) -> tuple[Value, Value]:
    """`_times_ln_2` modulo 2 pi, for |y| >= 1, to within 2**-60: Payne and Hanek's method."""
    bits, point = abs(y).to(FLOAT64).bits, FLOAT64.fraction_bits
    exponent = (bits >> point) - FLOAT64.max_exponent
    significand = (bits & ((1 << point) - 1)) | (1 << point)

    # The exponent is the number of the constant's leading bits that add only whole turns.
    count = y.dtype.max_exponent // 64 + 3
    digits = int(exact(TURNS_PER_DOUBLING) * 2 ** (64 * count - point))
    table = [(digits >> (64 * i)) % 2**64 for i in reversed(range(count))]
    words = [lookup(table, (exponent >> 6) + i, UINT64) for i in range(3)]
    first, second = ((a << exponent) | (b >> 1 >> ~exponent) for a, b in pairwise(words))
    turns = (significand * first + multiply_high(significand, second)).signed_bits

    dropped = (1 << (64 - FLOAT64.precision)) - 1
    upper, lower = (turns & ~dropped).to(FLOAT64), (turns & dropped).to(FLOAT64)
    step_high, step_low = split(2 * exact(PI) / 2**64, FLOAT64)
    high, low = exact_product(upper, step_high)
    angle = high.to(y.dtype)
    excess = (angle.to(FLOAT64) - high) - fma(upper, step_low, fma(lower, step_high, low))
    return flip_sign(angle, y) + (y - y), flip_sign(excess.to(y.dtype), y)


@function(COMPLEXES, ulp=4, ulp_of=MODULUS, ranges=[*RANGES, (-2200, 2200)])
def exp2(z: Complex) -> Complex:
    x, y = z
    huge = abs(y) > negligible_square(y.dtype) / y.dtype.epsilon
    unit = direction(*rare(huge, _huge_times_ln_2(y), _times_ln_2(y)))
    high, excess = _times_ln_2(x)
    return polar(high, y, unit, -excess)


def paired_growth(x: Value) -> tuple[Pair, Pair]:
    """(e**x, e**x - 1), each to a fraction of an ULP, for |x| under `normal_limit`."""
    # x = k ln 2 + r + c, with |r| <= ln(2) / 2, and q = e**(r + c) - 1.
    k, whole, r, ln_2_excess = in_binades(x)
    c = whole * ln_2_excess
    high, low = ordered_fma(r, r * 0.5, r)
    tail = fma(r * r * r, polynomial(r, EXPM1_TAIL), low)
    q = ordered_sum(high, fma(c, high + tail, c + tail))

    scale = power_of_two(k, x.dtype)

    def added_to(start: Value) -> Pair:
        high, low = ordered_fma(q.high, scale, start)
        return Pair(high, fma(q.low, scale, low))

    return added_to(scale), added_to(scale - 1)


def paired_sin_and_cos(y: Value) -> tuple[Pair, Pair, Value]:
    """(sin r, cos r, quadrant), each to a fraction of an ULP, with y = quadrant * pi / 2 + r."""
    quadrant, r, excess = reduce_angle(y)
    square = r * r
    cube = r * square
    high, low = ordered_fma(r, r * -0.5, 1)
    sine = ordered_sum(r, -fma(cube, polynomial(square, SIN_TAIL), excess * high))
    cosine = ordered_sum(high, fma(r, fma(cube, polynomial(square, COS_TAIL), excess), low))
    return sine, cosine, quadrant


@function(COMPLEXES, ulp=4, ulp_of=MODULUS, ranges=RANGES)
def expm1(z: Complex) -> Complex:
    # The real part is (e**x - 1) cos y + (cos y - 1), and both differences come from pairs.
    x, y = z
    growth, gain = paired_growth(x)
    sine, cosine, quadrant = paired_sin_and_cos(y)
    sine, cosine = select((quadrant & 1) == 0, (sine, cosine), (cosine, sine))
    to_sign = y.dtype.bits - 2
    high, low = (flip_sign(part, (quadrant + 1) << to_sign) for part in cosine)
    real = fma(gain.high, high, high - 1) + fma(growth.high, low, gain.low * high)
    imag = growth.high * flip_sign(sine.high, quadrant << to_sign)

    far = exp(z)
    usual = Complex(select(is_zero(z), x, real), imag)
    return rare(~(abs(x) < normal_limit(x.dtype)), Complex(far.real - 1, far.imag), usual)
