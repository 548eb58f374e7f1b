"""Sums of numbers that are held as their logarithms."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..dtypes import FLOATS
from ..expr import Value, fma, rare, select
from . import slopes
from .declare import derivative, function
from .exponential import is_moderate, reduce_exp, reduce_exp2, scale_to_extremes
from .floats import power_of_two
from .logarithm import Reduced, binary_log, natural_log
from .paired import Pair, exact_sum

_DECLARATION: dict[str, Any] = {
    "ulp": 2,
    "narrow_ulp": 1,
    "ulp_of": "the largest in size of x, y and the result",
    "ranges": [(-10, 10), (-1, 0.5), (-800, 800)],
    "identity": -math.inf,
    "associative": True,
}


def _one_plus(p: Pair, k: Value) -> Reduced:
    """1 + 2**k * p, where that is at most 2."""
    scale = power_of_two(k, p.high.dtype)
    halving = select(scale * p.high > 0.5, scale.like(0.5), 1)
    scale *= halving
    return Reduced(fma(halving, 2, -2), fma(scale, p.low, fma(scale, p.high, halving - 1)))


def _log_of_sum(
    x: Value,
    y: Value,
    base: float,
    power: Callable[[Value], tuple[Pair, Value]],
    logarithm: Callable[[Reduced], Pair],
) -> Value:
    # log(b**x + b**y) = max(x, y) + log(1 + b**gap), with gap = -|x - y|.
    larger, gap = select(x < y, y, x), -abs(x - y)
    p, k = power(gap)
    increase = logarithm(_one_plus(p, k))
    high, low = exact_sum(larger, increase.high)
    far_apart = fma(scale_to_extremes(p, k, gap, base), 1 / math.log(base), larger)
    # Only equal infinities are both equal and not moderately close.
    return rare(~is_moderate(gap, base), select(x == y, x, far_apart), high + (low + increase.low))


@function(FLOATS, **_DECLARATION)
@derivative(slopes.of_logaddexp)
def logaddexp(x: Value, y: Value) -> Value:
    """log(e**x + e**y), without overflow or underflow on the way."""
    return _log_of_sum(x, y, math.e, reduce_exp, natural_log)


@function(FLOATS, **_DECLARATION)
@derivative(lambda f, x, y: slopes.of_logaddexp(f, x, y, math.log(2)))
def logaddexp2(x: Value, y: Value) -> Value:
    """log2(2**x + 2**y), without overflow or underflow on the way."""
    return _log_of_sum(x, y, 2, reduce_exp2, binary_log)
