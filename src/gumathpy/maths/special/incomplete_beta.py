"""The regularised incomplete beta function.

I_x(a, b) = 1 - I_(1 - x)(b, a), so x is first brought below about the mean. Every method then
takes the distance from the mean, a - (a + b) x, which is formed exactly: without it, large
parameters would magnify the rounding of x and 1 - x.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from ...expr import Value, fma, loop, select, sqrt
from ..coefficients.incomplete import LOG_EXCESS, RECIPROCAL_GAMMA
from ..declare import derivative
from ..exponential import expm1
from ..floats import is_finite
from ..logarithm import log1p
from ..paired import Pair, exact_product, exact_sum, ordered_sum
from ..precise import add_pairs, log_pair, log_pair_of_any, multiply_pair
from . import slopes
from .beta import log_beta_of_positive
from .blocks import (
    Exponential,
    as_pair,
    at_most,
    continued_fraction,
    log_of_pair,
    matters,
    negated,
    piecewise,
    when,
)
from .declare import TWELVE_DIGITS, special_in_float64
from .incomplete_gamma import Series, normal_tail
from .zeta import bernoulli_numbers

_SMALL = 0.25
"""Below this p, the result may be so near 1 that its complement needs a method of its own."""
_LARGE = 2.0**15
"""If both parameters reach this, a result that is not 0 or 1 is within a quarter of the mean."""
_NORMAL = 2.0**28
"""If both reach this, the normal distribution and one correction are exact to the bound."""
_MOST_TERMS = 20_000
_STIRLING_START = 12


class Oriented(NamedTuple):
    """The arguments of I_u(p, q), where u <= (p + 1) / (p + q + 2)."""

    p: Value
    q: Value
    u: Value
    v: Value
    """1 - u."""
    distance: Value
    """p - (p + q) u."""
    log_u: Pair
    log_v: Pair


def _fraction(of: Oriented, active: Value) -> Value:
    """u**p v**q / (B(p, q) I), by the continued fraction of DiDonato and Morris (1992)."""
    p, q, u, v, distance = of[:5]

    def terms(n: Value) -> tuple[Value, Value]:
        r, rising = 1 / (p + fma(n, 2, -1)), p + (n - 1)
        shared = n * ((q - n) * u * r)
        slope = (p + n) / (p + fma(n, 2, 1))
        return rising * r * ((rising + q) * u) * shared, fma(
            slope, fma(n, 1 + v, distance + 1), n + shared
        )

    return continued_fraction(p / (p + 1) * (distance + 1), terms, active, _MOST_TERMS)


def _about_the_mean(of: Oriented) -> tuple[Value, Value, Value]:
    """(h, y, skew) for large p and q, with h = p q / (p + q) and y = the fall of the log density.

    y = distance**2 / (2 h) * (1 + skew * distance).
    """
    p, q, distance = of.p, of.q, of.distance
    h = 1 / (1 / p + 1 / q)
    s, t = distance / p, distance / q
    skew = fma(h / p / p, piecewise(s, LOG_EXCESS), -(h / q / q) * piecewise(-t, LOG_EXCESS))
    y = distance * 0.5 * (s + t) * fma(skew, distance, 1)
    return h, select((abs(s) < 0.25) & (abs(t) < 0.25), y, math.inf), skew


def _large_density(of: Oriented) -> Value:
    """ln(u**p v**q / B(p, q)) by Stirling's formula, in which the large terms cancel exactly."""
    h, y, _ = _about_the_mean(of)
    remainders = (1 / (of.p + of.q) - 1 / h) * Fraction(1, 12)
    return fma(log_pair(h * (0.5 / math.pi)).total, 0.5, remainders) - y


def _uniform_expansion(of: Oriented) -> Value:
    """The first two terms of Temme's expansion (DLMF 8.18.9)."""
    h, y, skew = _about_the_mean(of)
    root = sqrt(fma(skew, of.distance, 1))
    correction = sqrt(h) * skew / fma(root, root, root)
    beyond = of.distance < 0
    tail = normal_tail(y, select(beyond, -correction, correction))
    return select(beyond, 1 - tail, tail)


def _log_gamma_ratio(z: Value, p: Value) -> Value:
    """ln(Gamma(z + p) / (Gamma(z) z**p)) for z >= 12, with an error in proportion to p."""
    # The difference of Stirling's series at w and at w_p is taken term by term, as a quotient.
    z = at_most(z, 2.0**64)
    w, w_p = 1 / z, 1 / (z + p)
    power, quotient, total = w, z.like(1), z.like(0)
    for k, bernoulli in enumerate(bernoulli_numbers(7), 1):
        total = fma(quotient, bernoulli / (2 * k * (2 * k - 1)), total)
        quotient, power = fma(quotient, w_p * w_p, power * (w + w_p)), power * w * w
    t = p * w
    curvature = fma(t, piecewise(-t, LOG_EXCESS), -1) * t * 0.5  # log1p(t) / t - 1
    return p * (fma((p - 0.5) * w, 1 + curvature, curvature) - w * w_p * total)


def _small_parameter(of: Oriented, active: Value, complement: Value) -> Value:
    """I or 1 - I for a small p, from the power series, as q / (p + q) * e**t with t of p's size."""
    p, q, u = of[:3]

    def add_term(state: Series) -> Series:
        n, term, total = state
        share = term * ((n - q) * u) / (n * (p + n))
        return n + 1, share * (p + n), total + share

    def shift(state: tuple[Value, Value]) -> tuple[Value, Value]:
        z, excess = state
        return z + 1, fma(p / z, 1 + excess, excess)

    one, zero = p.like(1), p.like(0)
    series = loop(lambda s: active & matters(s[1], one), add_term, (one, one, zero), limit=200)[2]
    z, excess = loop(
        lambda s: active & (s[0] < _STIRLING_START), shift, (q + 1, zero), limit=_STIRLING_START
    )
    # (1 + p series) / (Gamma(1 + p) (1 + excess)) = 1 + rest
    g = piecewise(p, RECIPROCAL_GAMMA)
    rest = fma(p, fma(p * g, series, g + series), -excess) / (1 + excess)
    t = multiply_pair(p, exact_sum(*add_pairs(of.log_u, log_pair(z))))
    t = add_pairs(t, as_pair(log1p(rest) + _log_gamma_ratio(z, p)))
    share = q / (p + q)
    rest = abs(fma(-share, expm1(t.total), p / (p + q)))  # a subnormal one may round below 0
    return select(complement, rest, Exponential.of(t).times(share))


@special_in_float64(ulp=TWELVE_DIGITS, ranges=[(0, 1)])
@derivative(slopes.of_betainc)
def betainc(a: Value, b: Value, x: Value) -> Value:
    """The integral of t**(a - 1) (1 - t)**(b - 1) from 0 to x, over beta(a, b).

    It needs a >= 0, b >= 0 and 0 <= x <= 1.
    """
    y = ordered_sum(1, -x)
    distance = add_pairs(as_pair(a), negated(exact_product(a, x)))
    distance = add_pairs(exact_sum(*distance), negated(exact_product(b, x)))
    log_x, log_y = log_pair_of_any(x), exact_sum(*log_of_pair(y))
    swapped = distance.total < x - y.high
    of = select(
        swapped,
        Oriented(b, a, y.high, x, -distance.total, log_y, log_x),
        Oriented(a, b, x, y.high, distance.total, log_x, log_y),
    )

    proper = (a > 0) & (b > 0) & is_finite(a) & is_finite(b)
    inside = proper & (x > 0) & (x < 1)
    small = inside & (of.p < _SMALL)
    large, normal = (inside & (a >= least) & (b >= least) for least in (_LARGE, _NORMAL))
    density = add_pairs(multiply_pair(a, log_x), multiply_pair(b, log_y))
    density = add_pairs(density, negated(log_beta_of_positive(a, b)))
    density = Pair(when(large, _large_density(of), density.high), select(large, 0, density.low))
    summed = inside & ~small & ~normal & (density.high > -800)
    tail = Exponential.of(exact_sum(*density)).times(1 / _fraction(of, summed))
    tail = when(normal, _uniform_expansion(of), select(summed, tail, 0))
    result = when(small, _small_parameter(of, small, swapped), select(swapped, 1 - tail, tail))

    # If a parameter is 0 or infinite, all the mass is at one end.
    edge = select((x == 1) | ((x > 0) & (a < b)), x.like(1), 0)
    defined = (a >= 0) & (b >= 0) & (x >= 0) & (x <= 1) & (proper | (a != b))
    return select(inside, result, select(defined, edge, math.nan))
