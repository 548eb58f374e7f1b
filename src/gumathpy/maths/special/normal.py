"""The normal distribution, the scaled error function, and Dawson's integral."""

from __future__ import annotations

import math
from fractions import Fraction

from ...expr import Value, fma, rare, select
from ..coefficients.error_function import SQRT_PI
from ..coefficients.normal import (
    DAWSON_FAR,
    DAWSON_FAR_START,
    DAWSON_MIDDLE,
    DAWSON_NEAR,
    DAWSON_NEAR_END,
    ERFCX,
    KNEE,
    SQRT_HALF_PI,
)
from ..declare import derivative
from ..exponential import vanishing_point
from ..floats import copy_sign, power_of_two
from ..logarithm import natural_log, reduce_log1p
from ..paired import Pair, exact_product, ordered_fma
from ..polynomials import exact, split
from ..precise import divide_pairs, exp_pair
from . import slopes
from .blocks import Exponential, at_most, piecewise
from .declare import rename, special

rename("erf", "erf")
rename("erfc", "erfc")


def _denominator(a: Value, slope: Fraction) -> Pair:
    """1 / erfcx(a * slope / sqrt(pi)) for a >= 0, without rounding that argument."""
    # It runs from 1 to nearly slope * a, so that line leaves only a small part to a polynomial.
    w = a / (a + KNEE * exact(SQRT_PI) / slope)
    slope_high, slope_low = split(slope, a.dtype)
    line = ordered_fma(a, slope_high, 1)
    high, low = ordered_fma(w, piecewise(w, ERFCX), line.high)
    return Pair(high, low + fma(a, slope_low, line.low))


def erfcx_of_positive(a: Value) -> Value:
    """erfcx(a), for 0 <= a < 1 / epsilon."""
    return divide_pairs(Pair(a.like(1), a.like(0)), _denominator(a, exact(SQRT_PI)))


@special(ranges=[(-3, 10), (-27, 27), (0, 1000)])
@derivative(slopes.of_erfcx)
def erfcx(x: Value) -> Value:
    """The scaled complementary error function, e**(x**2) erfc(x)."""
    direct = erfcx_of_positive(at_most(abs(x), 0.25 / x.dtype.epsilon))
    reflected = Exponential.of(exact_product(x, x)).times(2) - direct
    usual = select(x < 0, reflected, direct)
    return rare(x > 0.25 / x.dtype.epsilon, (1 / exact(SQRT_PI)) / x, usual)


def _upper_tail(a: Value, denominator: Pair) -> Value:
    """ndtr(-a) = e**(-a**2 / 2) / (2 denominator), for 0 <= a <= `_tail_end`."""
    p, k = exp_pair(exact_product(a * -0.5, a))
    # 2**k may be subnormal. With it lifted, only the last product rounds.
    lift = 2 * a.dtype.precision
    return divide_pairs(p, denominator) * power_of_two(k + lift, a.dtype) * 2.0 ** (-lift - 1)


def _tail_end(x: Value) -> int:
    """From here on the tail rounds to 0."""
    return math.ceil(math.sqrt(2 * vanishing_point(x.dtype)))


@special(ranges=[(-5, 5), (-15, 6), (-39, 9)])
@derivative(slopes.normal_density)
def ndtr(x: Value) -> Value:
    """The standard normal distribution function: the area under its density up to x."""
    a = at_most(abs(x), _tail_end(x))
    tail = _upper_tail(a, _denominator(a, exact(SQRT_HALF_PI)))
    return select(x > 0, 1 - tail, tail)


@special(ranges=[(-5, 5), (-15, 15), (-100, 39)])
@derivative(slopes.of_log_ndtr)
def log_ndtr(x: Value) -> Value:
    """ln ndtr(x), accurate in both tails."""
    # For x < 0 it is -x**2 / 2 - ln(2 denominator), and otherwise log1p(-tail): one logarithm.
    denominator = _denominator(at_most(abs(x), 0.25 / x.dtype.epsilon), exact(SQRT_HALF_PI))
    tail = _upper_tail(at_most(abs(x), _tail_end(x)), denominator)
    log = natural_log(reduce_log1p(select(x < 0, fma(denominator.total, 2, -1), -tail))).total
    return select(x < 0, fma(x * -0.5, x, -log), select(x >= 0, log, x))


@special(ranges=[(-10, 10), (-3, 3)])
@derivative(slopes.of_dawsn)
def dawsn(x: Value) -> Value:
    """Dawson's integral: e**(-x**2) times the integral of e**(t**2) from 0 to x."""
    a, r = abs(x), 1 / abs(x)
    near = fma(a * a * a, piecewise(a * a, DAWSON_NEAR), a)
    far = fma(r, 0.5, r * r * r * piecewise(r, DAWSON_FAR))
    beyond = select(a < DAWSON_FAR_START, piecewise(a, DAWSON_MIDDLE), far)
    return copy_sign(select(a < DAWSON_NEAR_END, near, beyond), x)
