"""The gamma function and its logarithm.

Both rest on Stirling's formula from 2 up, and reach negative x by Euler's reflection,
Gamma(-a) = -1 / (a Gamma(a) S(a)), with S(a) = sin(pi a) / pi.
"""

from __future__ import annotations

import math
from functools import cache
from itertools import count

from ..dtypes import FLOATS, DType
from ..expr import Value, floor, fma, rare, rint, select
from .coefficients.gamma import (
    LGAMMA_TAIL,
    SINE_TAIL,
    SLOPE_AT_2,
    STIRLING_CONSTANT,
    STIRLING_TAIL,
)
from .declare import derivative, function
from .floats import add_to_exponent, is_finite, is_nan, is_positive_normal
from .paired import Pair, ordered_fma, ordered_sum
from .polynomials import exact, long_polynomial, split
from .precise import (
    add_pairs,
    divide_pairs,
    exp_pair,
    log_pair,
    log_pair_of_any,
    multiply_pair,
    multiply_pairs,
    odd_series,
    scale_widely,
)

Terms = tuple[Value, Pair, Pair]
"""(a, b, c), standing for a * b + c."""


def _evaluate(terms: Terms) -> Pair:
    a, b, c = terms
    return add_pairs(multiply_pair(a, b), c)


def _constant_plus_product(constant: str, a: Value, b: Value) -> Pair:
    constant_high, constant_low = split(exact(constant), a.dtype)
    high, low = ordered_fma(a, b, constant_high)
    return Pair(high, low + constant_low)


def _stirling(z: Value, log_z: Pair) -> Terms:
    """ln Gamma(z) for z >= 2: (z - 1/2) (ln z - 1) + (ln(2 pi) - 1) / 2 + P(1 / z**2) / z."""
    w = 1 / z
    rest = _constant_plus_product(STIRLING_CONSTANT, w, long_polynomial(w * w, STIRLING_TAIL))
    return z - 0.5, Pair(log_z.high - 1, log_z.low), rest


def sine_over_pi(a: Value) -> Pair:
    """|S(a)|, from the distance to the nearest whole number, in [0, 1/2]."""
    return odd_series(abs(a - rint(a)), SINE_TAIL)


def lgamma_of_positive(a: Value) -> Pair:
    """ln Gamma(a) for a normal a."""
    # Below 5/2, Gamma(a) = Gamma(2 + t) / divisor with |t| <= 1/2. At the zeros, 1 and 2, t is 0
    # and the divisor is 1, so both logarithms keep their relative accuracy.
    t = a - select(a < 0.5, 0, select(a < 1.5, a.like(1), 2))
    divisor = select(a < 0.5, fma(a, a, a), select(a < 1.5, a, 1))
    small = a < 2.5
    log = log_pair(select(small, divisor, a))
    slope = _constant_plus_product(SLOPE_AT_2, t, long_polynomial(t, LGAMMA_TAIL))
    return _evaluate(select(small, (t, slope, Pair(-log.high, -log.low)), _stirling(a, log)))


@function(
    FLOATS,
    ulp=2,
    ulp_of="the result; for x < 0, of max(1, |result|)",
    ranges=[(0, 20), (0, 3), (-20, 0)],
    aliases=("gammaln",),
)
@derivative(lambda f, x: f.digamma(x))
def lgamma(x: Value) -> Value:
    """ln |Gamma(x)|. It is +inf at the poles: 0 and the negative whole numbers."""
    a = abs(x)
    direct = lgamma_of_positive(a)

    # ln |Gamma(-a)| = -(ln Gamma(a) + ln |a S(a)|). Next to 0, on either side, it is -ln a.
    tiny = a < x.dtype.epsilon**2
    product = select(tiny, Pair(a, x.like(0)), multiply_pair(a, sine_over_pi(a)))
    log = log_pair_of_any(product.high)
    log = Pair(log.high, log.low + product.low / product.high)
    reflected = -select(tiny, log, add_pairs(direct, log)).total
    # A whole number gets here only if it is a pole, or so large that the result overflows.
    unusual = select(a == rint(a), math.inf, select(is_nan(x), x, reflected))
    return rare(~(is_positive_normal(x) & is_finite(direct.high)), unusual, direct.total)


def lgamma_two_above(a: Value) -> Pair:
    """ln Gamma(a + 2) for a >= 0."""
    # What rounding takes from z = a + 2 comes back through the derivative of ln Gamma, which is
    # near ln z - 1 / (2 z).
    z = a + 2
    log_z = log_pair(z)
    high, low = _evaluate(_stirling(z, log_z))
    return Pair(high, fma(a - (z - 2), fma(1 / z, -0.5, log_z.high), low))


@cache
def _first_factorial_over(exponent: int) -> int:
    """The least n with Gamma(n) > 2**exponent."""
    return next(n for n in count(1) if math.factorial(n - 1) > 2**exponent)


def vanishing_limit(dtype: DType) -> int:
    """Beyond this size Gamma rounds to 0 or overflows, even one ULP from a pole."""
    return _first_factorial_over(2 * dtype.precision - dtype.min_exponent)


@function(FLOATS, ulp=2, ranges=[(0, 20), (-5, 5), (-45, 36), (-190, 172)], aliases=("gamma",))
@derivative(lambda f, x: f.tgamma(x) * f.digamma(x))
def tgamma(x: Value) -> Value:
    """The gamma function: (x - 1)! for a positive whole x.

    As in C, it is an infinity of the same sign at +0 and -0, and NaN at the negative whole numbers
    and -inf.
    """
    # Gamma(a) = Gamma(a + 2) / (a (a + 1)).
    dtype, a = x.dtype, abs(x)
    p, k = exp_pair(lgamma_two_above(a))
    successor = Pair(a + 1, a - ((a + 1) - 1))
    divisor = multiply_pair(a, successor)
    scaled = divide_pairs(p, divisor)

    # Gamma(-a) = -(a + 1) / (Gamma(a + 2) S(a)), and S is positive where floor(a) is even.
    product = multiply_pairs(ordered_sum(p.high, p.low), sine_over_pi(a))
    reflected = scale_widely(divide_pairs(successor, product), -k)
    in_range = a < vanishing_limit(dtype)
    reflected = select(in_range, reflected, 0)
    reflected = select(floor(a) == 2 * floor(a * 0.5), -reflected, reflected)
    reflected = select(a == floor(a), math.nan, reflected)
    large = select(in_range, scale_widely(scaled, k), x + math.inf)
    tiny = dtype.epsilon**2
    unusual = select(a < tiny, 1 / x, select(x < 0, reflected, large))

    usual = (x >= tiny) & (x < _first_factorial_over(dtype.max_exponent) - 1)
    return rare(~usual, unusual, add_to_exponent(scaled, k))
