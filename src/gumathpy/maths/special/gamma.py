"""The gamma function's logarithm, sign, reciprocal and logarithmic derivative."""

from __future__ import annotations

import math

from ...expr import Value, floor, fma, rare, rint, select
from ..coefficients.digamma import COTANGENT, FAR, NEAR, ROOT
from ..declare import derivative
from ..floats import copy_sign, is_nan, is_positive_normal
from ..gamma import lgamma, lgamma_two_above, sine_over_pi, vanishing_limit
from ..logarithm import natural_log, reduce_log
from ..paired import Pair, exact_sum, ordered_sum
from ..polynomials import exact, split
from ..precise import exp_pair, multiply_pair, multiply_pairs, scale_widely
from . import slopes
from .blocks import Exponential, at_most, negated, piecewise
from .declare import rename, special

rename("tgamma", "gamma")


def is_pole(x: Value) -> Value:
    """Whether `x` is 0, a negative whole number or -inf."""
    return (x <= 0) & (x == floor(x))


def is_odd(n: Value) -> Value:
    """For a whole `n`."""
    return n != 2 * floor(n * 0.5)


@special(
    ulp=2, ulp_of="the result; for x < 0, of max(1, |result|)", ranges=[(0, 20), (0, 3), (-20, 0)]
)
@derivative(lambda f, x: f.digamma(x))
def gammaln(x: Value) -> Value:
    """ln |Gamma(x)|. It is +inf at the poles: 0 and the negative whole numbers."""
    return select(x == -math.inf, x, lgamma(x))


@special(ulp=0.5, ranges=[(-20, 20)])
@derivative(0)
def gammasgn(x: Value) -> Value:
    """The sign of Gamma(x), 1 or -1. It is NaN at the negative whole numbers."""
    sign = select(x < 0, select(is_odd(floor(x)), x.like(-1), 1), copy_sign(1, x))
    return select(is_nan(x) | ((x < 0) & (x == floor(x))), math.nan, sign)


@special(ranges=[(0, 20), (-5, 5), (-45, 45), (-190, 190)])
@derivative(slopes.of_rgamma)
def rgamma(x: Value) -> Value:
    """1 / Gamma(x), which is 0 at the poles and does not overflow on the way."""
    # 1 / Gamma(a) = a (a + 1) / Gamma(a + 2), and 1 / Gamma(-a) = -Gamma(a + 2) S(a) / (a + 1),
    # with S(a) = sin(pi a) / pi.
    limit = vanishing_limit(x.dtype)
    a = at_most(abs(x), limit)
    log, successor = lgamma_two_above(a), exact_sum(a, 1)
    p, k = exp_pair(negated(log))
    product = multiply_pair(a, successor)
    direct = scale_widely(multiply_pairs(ordered_sum(p.high, p.low), product).total, k)

    p, k = exp_pair(log)
    product = multiply_pairs(ordered_sum(p.high, p.low), sine_over_pi(a))
    reflected = select(a < limit, Exponential(product, k).over(successor), math.inf)
    reflected = select(is_pole(x), 0, select(is_odd(floor(x)), -reflected, reflected))
    tiny = x.dtype.epsilon**2
    return rare(x < tiny, select(a < tiny, x, reflected), direct)


def _digamma_of_positive(x: Value) -> Value:
    """For a normal x."""
    # Below 2 the zero is a factor, and the other factor is a sum of positive terms.
    r = 1 / x
    root_high, root_low = split(exact(ROOT), x.dtype)
    high, low = ordered_sum(-root_high, x)
    slope = fma(r, 1 / exact(ROOT), piecewise(x, NEAR))
    near = fma(high, slope, (low - root_low) * slope)

    log = natural_log(reduce_log(x))
    far = fma(r, -0.5, log.high) + fma(r * r, piecewise(r * r, FAR), log.low)
    return select(x < 2, near, far)


@special(
    ulp_of="the result; for x < 0, of max(1, ln |x|, |result|)",
    ranges=[(0, 20), (0, 3), (-20, 0)],
    aliases=("psi",),
)
@derivative(lambda f, x: f.polygamma(1, x))
def digamma(x: Value) -> Value:
    """The derivative of ln Gamma(x). It is NaN at the negative whole numbers."""
    # digamma(x) = digamma(1 - x) - pi cot(pi f), where f is x less the nearest whole number.
    f = x - rint(x)
    pole = 1 / f
    high, low = exact_sum(_digamma_of_positive(1 - x), -pole)
    reflected = Pair(high, low - fma(f, piecewise(f * f, COTANGENT), fma(-pole, f, 1) * pole)).total
    unusual = select(x < 0, select(is_pole(x), math.nan, reflected), x)
    unusual = select(abs(x) < x.dtype.epsilon**2, -1 / x, unusual)
    return rare(~is_positive_normal(x), unusual, _digamma_of_positive(x))
