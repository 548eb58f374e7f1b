"""Counts from 1 upwards, whose tails may reach the largest int64."""

from __future__ import annotations

import math

from ...dtypes import FLOAT64
from ...expr import Operand, Value, cast_real, floor, select
from ...maths.coefficients.exponential import LN_2
from ...maths.exponential import expm1
from ...maths.logarithm import Reduced, reduce_log, reduce_log1p
from ...maths.polynomials import exact
from ..philox import Words, joined
from .base import Draw, counts
from .elementary import at_least, at_most, negated_log, quick_exp, quick_log1p
from .rejection import first_accepted
from .variates import exponential, fraction, midpoint, minus_log


def _geometric(draw: Draw, p: Value) -> Value:
    p = cast_real(p, FLOAT64)
    rate = select(p < 1, -quick_log1p(-p), math.inf)
    return floor(exponential(draw()[0], FLOAT64) / rate) + 1


def _logseries(draw: Draw, p: Value) -> Value:
    # Kemp: a geometric count whose ratio is q = 1 - (1 - p)**u.
    first, second = joined(draw())
    power = midpoint(first, FLOAT64) * quick_log1p(-cast_real(p, FLOAT64))
    q = at_least(-expm1(power), FLOAT64.smallest_normal)
    reduced = select(q < 0.5, reduce_log(q)[:2], reduce_log1p(-quick_exp(power))[:2])
    return floor(minus_log(second, FLOAT64) / negated_log(Reduced(*reduced))) + 1


def _zipf(draw: Draw, a: Value) -> Value:
    # Devroye's rejection from the floor of a Pareto value, here one that is below 2**63.
    power = at_most(cast_real(a, FLOAT64) - 1, 1000)

    def between(log_ratio: Operand) -> Value:
        """The chance that a Pareto value above some x is below x * exp(log_ratio)."""
        return -expm1(at_least(-power * log_ratio, -40))

    span, of_one = between(63 * exact(LN_2)), between(exact(LN_2))

    def trial(block: Words) -> tuple[Value, Value]:
        u, v = (fraction(word, FLOAT64) for word in joined(block))
        k = floor(quick_exp(-quick_log1p(-u * span) / power))
        return k, v * k * between(quick_log1p(1 / k)) > of_one

    return first_accepted(draw, trial, FLOAT64)


GEOMETRIC = counts(_geometric, own_counter=False)
LOGSERIES = counts(_logseries)
ZIPF = counts(_zipf)
