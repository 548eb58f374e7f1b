"""The logistic function and its inverse, and two transforms that are built on expm1."""

from __future__ import annotations

import math

from ...expr import Value, fma, rare, select
from ..declare import derivative
from ..exponential import expm1, is_moderate
from ..floats import is_finite, is_positive_normal
from ..log_sums import logaddexp
from ..logarithm import log, natural_log, reduce_log1p
from ..paired import Pair
from ..precise import add_pairs, log_pair, log_pair_of_any, multiply_pair
from . import slopes
from .blocks import Exponential, as_pair, at_most, negated
from .declare import rename, special

rename("sigmoid", "expit")


@special(ranges=[(-10, 10), (-110, 110), (-750, 750)])
@derivative(lambda f, x: f.sigmoid(-x))
def log_expit(x: Value) -> Value:
    """ln expit(x), accurate in both tails."""
    return -logaddexp(x.like(0), -x)


@special(ranges=[(0, 1)])
@derivative(lambda f, p: 1 / (p * (1 - p)))
def logit(p: Value) -> Value:
    """ln(p / (1 - p)), the inverse of expit. It is NaN outside [0, 1]."""
    # With m the lesser of p and 1 - p, which is exact, the size is log1p((1 - 2 m) / m).
    m = select(p < 0.5, p, 1 - p)
    size = natural_log(reduce_log1p(fma(m, -2, 1) / m)).total
    size = rare(~is_positive_normal(m), -log(m), size)
    return select(p < 0.5, -size, size)


@special(ranges=[(-10, 10), (-1, 1), (-100, 100), (-720, 720)])
@derivative(slopes.of_exprel)
def exprel(x: Value) -> Value:
    """(e**x - 1) / x, which is 1 at 0."""
    extreme = select(x < 0, -1 / x, Exponential.of(x).over(as_pair(at_most(x, 2048))))
    return rare(~is_moderate(x), extreme, select(x == 0, 1, expm1(x) / x))


def _boxcox_from(log_x: Pair, lmbda: Value) -> Value:
    # What rounding takes from t = lmbda ln x comes back through the derivative of expm1.
    t = multiply_pair(lmbda, log_x)
    less_one = expm1(t.high)
    quotient = (less_one + fma(less_one, t.low, t.low)) / lmbda
    return select(abs(t.high) < lmbda.dtype.epsilon**2, log_x.total, quotient)


@special(ranges=[(0, 10), (-3, 3), (0, 200)])
@derivative(slopes.of_boxcox)
def boxcox(x: Value, lmbda: Value) -> Value:
    """The Box-Cox transform, (x**lmbda - 1) / lmbda, which is ln x where lmbda is 0."""
    log_x = log_pair_of_any(x)
    t = multiply_pair(lmbda, log_x)
    # x**lmbda may overflow although the quotient does not.
    size = Exponential.of(add_pairs(t, negated(log_pair_of_any(abs(lmbda))))).times(1)
    extreme = select(t.high < 0, -1 / lmbda, select(lmbda < 0, -size, size))
    finite = select(is_moderate(t.high), _boxcox_from(log_x, lmbda), extreme)
    limit = select(lmbda == 0, log(x), expm1(lmbda * log(x)) / lmbda)
    unusual = select((x > 0) & (x < math.inf) & is_finite(lmbda), finite, limit)

    usual = is_positive_normal(x) & is_moderate(lmbda * log_pair(x).high)
    return rare(~usual, unusual, _boxcox_from(log_pair(x), lmbda))
