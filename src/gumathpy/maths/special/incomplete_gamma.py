"""The regularised incomplete gamma functions P and Q = 1 - P.

Four methods cover the quadrant, much as in Gautschi (1979) and Temme (1979). Each gives the one of
P and Q that may be small. The other is 1 less that.
"""

from __future__ import annotations

import math

from ...expr import Value, fma, loop, select, sqrt
from ..coefficients.incomplete import RECIPROCAL_GAMMA, TEMME, TEMME_REACH, TEMME_START
from ..declare import derivative
from ..exponential import expm1
from ..floats import is_finite
from ..paired import Pair, exact_sum
from ..precise import add_pairs, log_pair_of_any, multiply_pair
from . import slopes
from .beta import lgamma_pair
from .blocks import Exponential, as_pair, continued_fraction, matters, negated, piecewise, when
from .declare import TWELVE_DIGITS, special_in_float64
from .entropy import divergence
from .normal import erfcx_of_positive

_MOST_TERMS = 200
_VANISHING = 2.0**14
"""From this a on, the lesser of P and Q rounds to 0 outside the reach of Temme's expansion."""

Series = tuple[Value, Value, Value]
"""A counter, the latest term, and the sum."""


def _lower_series(a: Value, x: Value, active: Value) -> Value:
    """1 / a + x / (a (a + 1)) + x**2 / (a (a + 1) (a + 2)) + ..."""

    def step(state: Series) -> Series:
        n, term, total = state
        term *= x / ((a + n) * (a + (n + 1)))  # two terms for one division
        return n + 2, term * x, fma(term, x + (a + (n + 1)), total)

    start = a.like(1), 1 / a, 1 / a
    return loop(lambda s: active & matters(s[1], s[2]), step, start, limit=_MOST_TERMS)[2]


def _upper_fraction(a: Value, x: Value, active: Value) -> Value:
    """Legendre's continued fraction for x**a e**-x / (Gamma(a) Q)."""
    first = (x - a) + 1
    return continued_fraction(first, lambda n: (n * (a - n), fma(n, 2, first)), active, _MOST_TERMS)


def _near_the_origin(a: Value, x: Value, log_power: Pair, active: Value, upper: bool) -> Value:
    """For a < 1 and x < 2, where Q is as small as a although x is below the mean."""

    # P = x**a / Gamma(1 + a) * (1 + a * the sum from n = 1 of (-x)**n / (n! (a + n))).
    def step(state: Series) -> Series:
        n, term, total = state
        share = term * -x / (n * (a + n))
        return n + 1, share * (a + n), total + share

    start = a.like(1), a.like(1), a.like(0)
    total = loop(lambda s: active & matters(s[1], s[2]), step, start, limit=_MOST_TERMS)[2]
    g = piecewise(a, RECIPROCAL_GAMMA)
    excess = fma(a * g, total, g + total)  # P = x**a (1 + a * excess)
    if not upper:
        return Exponential.of(log_power).times(fma(a, excess, 1))
    power_less_one = expm1(log_power.total)
    return -fma(a, fma(excess, power_less_one, excess), power_less_one)


def _uniform_expansion(a: Value, x: Value, exponent: Value) -> Value:
    """The tail on the side of x, where `exponent` = a eta**2 / 2 = x - a - a ln(x / a)."""
    r = 1 / a
    side = select(x < a, a.like(-1), 1)
    eta = side * sqrt(2 * exponent / a)
    total = piecewise(eta, TEMME[-1])
    for coefficient in reversed(TEMME[:-1]):
        total = fma(total, r, piecewise(eta, coefficient))
    return normal_tail(exponent, side * total / sqrt(a))


def normal_tail(exponent: Value, correction: Value) -> Value:
    """ndtr(-z) + correction * the normal density at z, where `exponent` is z**2 / 2."""
    scaled = fma(correction, 1 / math.sqrt(2 * math.pi), 0.5 * erfcx_of_positive(sqrt(exponent)))
    return select(exponent > 1000, 0, Exponential.of(-exponent).times(scaled))


def _incomplete_gamma(a: Value, x: Value, upper: bool) -> Value:
    """Q if `upper`, else P."""
    inside = (a > 0) & (x > 0) & is_finite(a) & is_finite(x)
    small = inside & (a < 1) & (x < 2)
    large = inside & (a >= TEMME_START) & (abs(x - a) < a * 0.5)
    exponent = when(large, divergence(a, x), a.like(math.inf))
    uniform = exponent < a * (TEMME_REACH**2 / 2)
    summed = inside & ~small & ~uniform & (a < _VANISHING)
    # The series goes on a little past the mean, where the fraction is slow to start.
    is_lower = x < select(summed & (a >= 1), a + 2, a)

    log_power = multiply_pair(a, log_pair_of_any(x))
    density = exact_sum(*add_pairs(add_pairs(log_power, as_pair(-x)), negated(lgamma_pair(a))))
    series = _lower_series(a, x, summed & is_lower)
    fraction = _upper_fraction(a, x, summed & ~is_lower)
    tail = Exponential.of(density).times(select(is_lower, series, 1 / fraction))
    tail = when(uniform, _uniform_expansion(a, x, exponent), select(summed, tail, 0))

    result = select(is_lower, 1 - tail, tail) if upper else select(is_lower, tail, 1 - tail)
    result = when(small, _near_the_origin(a, x, log_power, small, upper), result)
    return select((a >= 0) & (x >= 0) & (inside | (a != x)), result, math.nan)


_RANGES = [(0, 10), (0, 2), (0, 100), (0, 1000)]


@special_in_float64(ulp=TWELVE_DIGITS, ranges=_RANGES)
@derivative(slopes.of_gammainc)
def gammainc(a: Value, x: Value) -> Value:
    """The integral of t**(a - 1) e**-t from 0 to x, over Gamma(a). It needs a >= 0 and x >= 0."""
    return _incomplete_gamma(a, x, upper=False)


@special_in_float64(ulp=TWELVE_DIGITS, ranges=_RANGES)
@derivative(lambda f, a, x: [-slope for slope in slopes.of_gammainc(f, a, x)])
def gammaincc(a: Value, x: Value) -> Value:
    """1 - gammainc(a, x), accurate where it is tiny."""
    return _incomplete_gamma(a, x, upper=True)
