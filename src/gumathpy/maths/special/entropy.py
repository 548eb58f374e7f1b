"""Products with a logarithm in which 0 ln 0 is 0. Zeros are ordinary data, and take no branch."""

from __future__ import annotations

import math

from ...expr import Value, fma, rare, select
from ..coefficients.entropy import ATANH
from ..declare import derivative
from ..floats import is_nan, is_positive_normal
from ..logarithm import log, log1p, natural_log, reduce_log
from ..paired import exact_sum, ordered_sum
from . import slopes
from .blocks import piecewise
from .declare import special

_POSITIVE = [(0, 1), (0, 100)]


@special(ranges=_POSITIVE)
@derivative(lambda f, x, y: (f.log(y), f.times(x, 1 / y)))
def xlogy(x: Value, y: Value) -> Value:
    """x ln y, which is 0 where x is 0 and y is not NaN."""
    vanishes = (x == 0) & ~is_nan(y)
    return select(vanishes, 0, x * log(select(vanishes, 1, y)))


@special(ranges=[*_POSITIVE, (-1, 1)])
@derivative(lambda f, x, y: (f.log1p(y), f.times(x, 1 / (1 + y))))
def xlog1py(x: Value, y: Value) -> Value:
    """x log1p(y), which is 0 where x is 0 and y is not NaN."""
    vanishes = (x == 0) & ~is_nan(y)
    return select(vanishes, 0, x * log1p(select(vanishes, 0, y)))


@special(ranges=_POSITIVE)
@derivative(lambda f, x: -1 - f.log(x))
def entr(x: Value) -> Value:
    """-x ln x, which is 0 at 0 and -inf below it."""
    return select(x > 0, -x * log(select(x > 0, x, 1)), select(x < 0, -math.inf, abs(x)))


def _outside(x: Value, y: Value) -> Value:
    return select(is_nan(x) | is_nan(y), math.nan, x.like(math.inf))


@special(ranges=_POSITIVE)
@derivative(lambda f, x, y: (slopes.log_ratio(f, x, y) + 1, -f.times(x, 1 / y)))
def rel_entr(x: Value, y: Value) -> Value:
    """x ln(x / y), which is 0 where x is 0 and y >= 0, and inf where x < 0 or y <= 0 otherwise."""
    # What rounding takes from q = x / y adds its remainder, x - q y, to the result.
    q = x / y
    usual = fma(x, natural_log(reduce_log(q)).total, fma(-q, y, x))
    unusual = select((x > 0) & (y > 0), x * (log(x) - log(y)), _outside(x, y))
    vanishes = (x == 0) & (y >= 0)
    return rare(
        ~(vanishes | (is_positive_normal(q) & (x > 0))), unusual, select(vanishes, 0, usual)
    )


def divergence(x: Value, y: Value) -> Value:
    """x ln(x / y) - x + y, for positive x and y whose ratio is normal."""
    # Scaling keeps x + y finite.
    scale, unscale = select(x > 1, (x.like(0.25), x.like(4)), (x.like(1), x.like(1)))
    q, x, y = x / y, x * scale, y * scale
    high, low = ordered_sum(*natural_log(reduce_log(q)))
    gap = exact_sum(y, -x)
    far = fma(x, high, gap.high) + fma(x, low, gap.low + fma(-q, y, x))

    # It has a double zero at x = y. With v = (x - y) / (x + y), ln(x / y) = 2 atanh(v), which
    # leaves v (x - y) and terms from v**3 up (Loader 2000).
    total = exact_sum(x, y)
    v = (x - y) / total.high
    remainder = fma(-v, total.low, fma(-v, total.high, x - y))
    near = fma(v, x - y, v * fma(x * (v * v), piecewise(v * v, ATANH), remainder))
    return select(abs(v) < 1 / 3, near, far) * unscale


@special(ranges=_POSITIVE)
@derivative(
    lambda f, x, y: (slopes.log_ratio(f, x, y), f.where((x == 0) & (y == 0), 1, (y - x) / y))
)
def kl_div(x: Value, y: Value) -> Value:
    """rel_entr(x, y) - x + y, accurate where x is near y. It is y where x is 0 and y >= 0."""
    unusual = select((x > 0) & (y > 0), fma(x, log(x) - log(y), y - x), _outside(x, y))
    vanishes = (x == 0) & (y >= 0)
    usual = select(vanishes, y, divergence(x, y))
    return rare(~(vanishes | (is_positive_normal(x / y) & (x > 0))), unusual, usual)
