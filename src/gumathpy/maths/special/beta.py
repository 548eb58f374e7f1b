"""The beta function and its logarithm."""

from __future__ import annotations

import math

from ...expr import Value, floor, fma, rare, rint, select
from ..coefficients.gamma import STIRLING_TAIL
from ..declare import derivative
from ..floats import is_finite, is_nan
from ..gamma import lgamma_of_positive, sine_over_pi
from ..logarithm import log, log1p
from ..paired import Pair, exact_sum, ordered_sum
from ..polynomials import long_polynomial
from ..precise import add_pairs, log_pair, log_pair_of_any, multiply_pair, multiply_pairs
from . import slopes
from .blocks import Exponential, as_pair, negated, quotient_pair, when
from .declare import TWELVE_DIGITS, special_in_float64
from .gamma import is_odd, is_pole

_TINY, _HUGE = 2.0**-200, 2.0**200


def lgamma_pair(a: Value) -> Pair:
    """ln Gamma(a), for a positive a that may be subnormal."""
    return rare(a < _TINY, negated(log_pair_of_any(a)), lgamma_of_positive(a))


def _stirling_remainder(z: Value) -> Value:
    w = 1 / z
    return w * long_polynomial(w * w, STIRLING_TAIL)


def log_beta_of_positive(a: Value, b: Value) -> Pair:
    """ln B(a, b), for finite positive a and b of which one is under 2**200."""
    # For s <= z and z >= 2, Stirling's formula gives ln Gamma(z) - ln Gamma(z + s) as
    # s (1 - ln z) - (z + s - 1/2) log1p(s / z) and two remainders, with nothing of z's size.
    s, large = select(a < b, (a, b), (b, a))
    shifted = large < 2
    z = select(shifted, large + 2, large)
    ratio = quotient_pair(s, z)
    high, low = ordered_sum(1, ratio.high)
    log_high, log_low = log_pair(high)
    growth = exact_sum(log_high, log_low + (low + ratio.low) / high)
    ends = add_pairs(ordered_sum(z, s), as_pair(s.like(-0.5)))
    drop = add_pairs(multiply_pair(s, log_pair(z)), multiply_pairs(ends, growth))
    rest = exact_sum(s, _stirling_remainder(z) - _stirling_remainder(z + s))

    # B(s, z - 2) = B(s, z) (1 + u) (1 + v).
    u, v = s / large, s / (large + 1)
    rest = add_pairs(rest, as_pair(select(shifted, log1p(fma(u, v, u + v)), 0)))
    return exact_sum(*add_pairs(add_pairs(lgamma_pair(s), negated(drop)), rest))


def _sine(x: Pair) -> Value:
    """sin(pi x) / pi."""
    whole = rint(x.high)
    f = (x.high - whole) + x.low
    size = sine_over_pi(abs(f)).total
    return select(is_odd(whole) ^ is_odd(floor(f)), -size, size)


def _log_beta_of_any(a: Value, b: Value) -> tuple[Pair, Value]:
    """ln |B(a, b)|, and the sign of B."""
    # With s < 0 the lesser, z the greater, c = s + z and S(x) = sin(pi x) / pi, B is
    #   1 / (S(s) z B(1 - s, c))                        if c > 0,
    #   B(1 - c, z) S(c) / S(s)                         if z > 0 >= c,
    #   S(c) / (S(s) S(z) (1 - c) B(1 - s, 1 - z))      if z < 0.
    s, z = select(a < b, (a, b), (b, a))
    c = exact_sum(s, z)
    above, both, one = c.high > 0, z < 0, s.like(1)
    p, q = select(above, (1 - s, c.high), select(both, (1 - s, 1 - z), (1 - c.high, z)))
    p, q = select(s > 0, (s, z), (p, q))
    huge = -fma(p, log1p(q / p), q * log1p(p / q))
    log_b = select((p > _HUGE) & (q > _HUGE), as_pair(huge), log_beta_of_positive(p, q))

    # Where the poles of Gamma(s) and Gamma(c) cancel, S(c) / S(s) is (-1)**z.
    cancels = is_pole(s) & is_finite(s) & (z > 0) & (z == floor(z)) & ~above
    numerator = select(above, one, _sine(c))
    divisors = [_sine(as_pair(s)), select(both, _sine(as_pair(z)), one)]
    divisors.append(select(above, z, select(both, 1 - c.high, one)))
    reflected = select(above | both, negated(log_b), log_b)
    reflected, flipped = add_pairs(reflected, log_pair_of_any(abs(numerator))), numerator < 0
    for divisor in divisors:
        reflected = add_pairs(reflected, negated(log_pair_of_any(abs(divisor))))
        flipped ^= divisor < 0
    log_b = select((s > 0) | cancels, log_b, reflected)
    negative = select(cancels, is_odd(z), flipped & (s < 0))

    # The limits: 0 at a pole of Gamma(c) alone, and Gamma(s) z**-s as z grows.
    infinite = (is_pole(s) | is_pole(z)) & ~cancels
    vanishes = (s < 0) & (numerator == 0) & ~cancels
    limit = select(infinite, math.inf, select(vanishes, -math.inf, s * -math.inf))
    log_b = select(infinite | vanishes | (z == math.inf), as_pair(limit), log_b)
    undefined = is_nan(a) | is_nan(b) | (s == math.inf)
    log_b = select(undefined, as_pair(s.like(math.nan)), log_b)
    return log_b, select(negative & ~infinite, -one, one)


def _log_beta(a: Value, b: Value) -> tuple[Pair, Value]:
    usual = (a > 0) & (b > 0) & (a + b < _HUGE)
    return rare(~usual, _log_beta_of_any(a, b), (log_beta_of_positive(a, b), a.like(1)))


_RANGES = [(0, 10), (0, 1000), (-10, 10), (-1000, 1000)]


@special_in_float64(ulp=TWELVE_DIGITS, ranges=_RANGES)
@derivative(lambda f, a, b: [f.beta(a, b) * slope for slope in slopes.of_betaln(f, a, b)])
def beta(a: Value, b: Value) -> Value:
    """The beta function, Gamma(a) Gamma(b) / Gamma(a + b)."""
    log_b, sign = _log_beta(a, b)
    return Exponential.of(log_b).times(sign)


@special_in_float64(ulp=TWELVE_DIGITS, ulp_of="max(1, |result|)", ranges=_RANGES)
@derivative(slopes.of_betaln)
def betaln(a: Value, b: Value) -> Value:
    """ln |beta(a, b)|, which does not cancel where one argument is far the greater."""
    # B(1, b) = 1 / b, which makes the uniform distribution's exactly 0.
    reciprocal = ((a == 1) | (b == 1)) & is_finite(a * b)
    return when(reciprocal, 0 - log(abs(a * b)), _log_beta(a, b)[0].total)
