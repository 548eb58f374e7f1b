"""The zeta functions of Riemann and Hurwitz, and the polygamma functions."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache

from ...expr import Value, floor, fma, loop, rare, select
from ..coefficients.digamma import TRIGAMMA
from ..coefficients.zeta import FAR, LN_TWO_PI, NEAR
from ..declare import derivative
from ..exponential import reduce_exp2
from ..floats import add_to_exponent, is_infinite, is_nan
from ..gamma import lgamma_of_positive, lgamma_two_above, sine_over_pi
from ..paired import Pair, exact_sum, ordered_fma, ordered_sum
from ..polynomials import exact
from ..precise import add_pairs, multiply_pair, multiply_pairs
from . import slopes
from .blocks import Exponential, as_pair, at_most, log_of_pair, matters, pair_of, piecewise, when
from .declare import special, special_in_float64
from .gamma import digamma, is_odd, is_pole

_CORRECTIONS = 12
_MOST_TERMS = 100
_HUGE = 2.0**900
"""An exponent beyond which every power but that of 1 is 0 or infinite."""


def _zeta_one_above(t: Value) -> Pair:
    """zeta(1 + t) for t >= 1."""
    t = at_most(t, t.dtype.precision + 2)
    p, k = reduce_exp2(-t)
    return ordered_fma(add_to_exponent(p.total, k), piecewise(t, FAR), 1)


def _zeta_of_negative(a: Value) -> Value:
    """zeta(-a) = -Gamma(a + 2) sin(pi a / 2) zeta(a + 1) / (pi (2 pi)**a (a + 1)), for a >= 1."""
    half, size = a * 0.5, at_most(a, 1000)
    log = add_pairs(
        lgamma_two_above(size), multiply_pair(-size, pair_of(exact(LN_TWO_PI), a.dtype))
    )
    p, k = Exponential.of(exact_sum(*log))
    factor = multiply_pairs(sine_over_pi(half), _zeta_one_above(a))
    result = Exponential(multiply_pairs(ordered_sum(*p), factor), k).over(exact_sum(size, 1))
    result = select(half == floor(half), 0, select(is_odd(floor(half)), result, -result))
    return select(a == math.inf, math.nan, result)


@special(ranges=[(1, 10), (-2, 3), (-70, 60), (-270, 0)])
@derivative(slopes.of_riemann_zeta)
def riemann_zeta(x: Value) -> Value:
    """The sum of k**-x from k = 1, continued to every x but its pole at 1."""
    high, low = exact_sum(x, -1)
    near = piecewise(x, NEAR) / high
    near = select(low == 0, near, fma(near, -low / high, near))
    return rare(x < -1, _zeta_of_negative(-x), select(x < 2, near, _zeta_one_above(high).high))


@cache
def bernoulli_numbers(count: int) -> list[Fraction]:
    """B(2), B(4), ..., B(2 count)."""
    found = [Fraction(1)]
    for n in range(1, 2 * count + 1):
        found.append(-sum(math.comb(n + 1, k) * b for k, b in enumerate(found)) / Fraction(n + 1))
    return found[2::2]


def _zeta_of_positive(s: Value, q: Value, log_factor: Pair, active: Value) -> Value:
    """e**log_factor * zeta(s, q) for finite s > 1 and q > 0, with no overflow on the way."""
    State = tuple[Value, Value, Value]

    def power(k: Value, exponent: Value) -> Exponential:
        log = multiply_pair(exponent, log_of_pair(exact_sum(q, k)))
        return Exponential.of(add_pairs(log, log_factor))

    def is_short(k: Value) -> Value:
        """Whether Euler and Maclaurin's formula does not yet converge far enough at q + k."""
        return q + k < fma(s, 0.75, 8)

    def unfinished(state: State) -> Value:
        k, term, total = state
        return active & is_short(k) & ((k == 0) | matters(term * ((s + 8) / (s - 1)), total))

    def add_term(state: State) -> State:
        k, _, total = state
        term = power(k, -s).times(1)
        return k + 1, term, total + term

    k, _, total = loop(unfinished, add_term, (s.like(0),) * 3, limit=_MOST_TERMS)

    # With w = q + k, the rest is w**(1 - s) times
    # 1 / (s - 1) + 1 / (2 w) + the sum of B(2 j) s (s + 1) ... (s + 2 j - 2) / ((2 j)! w**(2 j)).
    r = 1 / (q + k)
    ratio, series = s * r, s.like(0)
    for j, bernoulli in reversed(list(enumerate(bernoulli_numbers(_CORRECTIONS), 1))):
        rising = fma(r, 2 * j - 1, ratio) * fma(r, 2 * j, ratio)
        series = fma(series, rising, bernoulli / math.factorial(2 * j))
    rest = power(k, 1 - s).times(fma(fma(series, ratio, 0.5), r, 1 / (s - 1)))
    return select(is_short(k), total, total + rest)


def _zeta_of_any(s: Value, q: Value, log_factor: Pair, active: Value) -> Value:
    """As `_zeta_of_positive`, for any q. A negative one needs a whole s."""
    # The terms after 0 start at `after`. Those before it, backwards, start at `before` and stop
    # short of 1 - q.
    after, before = q - floor(q), -floor(-q) - q
    right, left, beyond = (
        _zeta_of_positive(s, start, log_factor, active & (q < 0) & ~is_pole(q))
        for start in (after, before, 1 - q)
    )
    odd = select(after == before, 0, right - left)
    odd = select(is_nan(odd), (before - after) * math.inf, odd)
    nearest = select(is_odd(s), odd, right + left)
    reflected = nearest + select(is_infinite(nearest), 0, select(is_odd(s), beyond, -beyond))
    reflected = select(s == floor(s), reflected, math.nan)
    unusual = select(is_pole(q), math.inf, select(q < 0, reflected, select(q > 0, 0, q)))
    usual = (q > 0) & (q < math.inf)
    return rare(active & ~usual, unusual, _zeta_of_positive(s, q, log_factor, active & usual))


_BOUND = 256
_REFLECTED = "the result; for {} < 0, of the largest term of the sum"


@special_in_float64(ulp=_BOUND, ulp_of=_REFLECTED.format("q"), ranges=[(1, 10), (0, 100)])
@derivative(slopes.of_hurwitz_zeta)
def hurwitz_zeta(x: Value, q: Value) -> Value:
    """The sum of (q + k)**-x from k = 0, for x > 1. A negative q needs a whole x."""
    total = _zeta_of_any(at_most(x, _HUGE), q, as_pair(x.like(0)), x > 1)
    return select(x > 1, total, select((x == 1) & ~is_nan(q), math.inf, x.like(math.nan)))


def _trigamma(x: Value) -> Value:
    """For x > 0."""
    r, first, second = 1 / (x + 2), 1 / x, 1 / (x + 1)
    rest = fma(r * r, fma(r, piecewise(r * r, TRIGAMMA), 0.5), r)
    return fma(first, first, fma(second, second, rest))


@special_in_float64(ulp=_BOUND, ulp_of=_REFLECTED.format("x"), ranges=[(0, 10)])
@derivative(lambda f, n, x: (0, f.polygamma(n + 1, x)))
def polygamma(n: Value, x: Value) -> Value:
    """The derivative number n of digamma(x). It is NaN unless n is whole and not negative."""
    # It is (-1)**(n + 1) n! zeta(n + 1, x).
    first = (n == 1) & (x > 0)
    general = (n > 0) & (n == floor(n)) & (n < math.inf) & ~first
    size = _zeta_of_any(n + 1, x, lgamma_of_positive(n + 1), general)
    size = select(
        n > _HUGE, select(is_nan(x), x, select(x > n / math.e, 0, x.like(math.inf))), size
    )
    result = when(general, select(is_odd(n), size, -size), x.like(math.nan))
    return when(n == 0, digamma(x), when(first, _trigamma(x), result))
