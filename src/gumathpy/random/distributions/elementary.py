"""Logarithms and exponentials with no branch, for arguments that are known to be in range."""

from __future__ import annotations

from ...expr import Operand, Value, fma, select
from ...maths.coefficients.exponential import LN_2
from ...maths.coefficients.logarithm import LOG_TAIL
from ...maths.exponential import reduce_exp
from ...maths.floats import add_to_exponent
from ...maths.logarithm import Reduced, reduce_log, reduce_log1p
from ...maths.polynomials import exact, long_polynomial, polynomial


def at_least(x: Value, least: Operand) -> Value:
    """The greater of the two. A NaN in `x` stays."""
    return select(x < least, least, x)


def at_most(x: Value, most: Operand) -> Value:
    """The lesser of the two. A NaN in `x` stays."""
    return select(x > most, most, x)


def negated_log(x: Reduced) -> Value:
    """-log x within 2 ULP, for which k ln 2 need not be kept exactly."""
    f = x.f
    return fma(x.minus_k, exact(LN_2), fma(f * f, fma(-f, polynomial(f, LOG_TAIL), 0.5), -f))


def quick_log(x: Value) -> Value:
    """log x, for a positive normal x."""
    return -negated_log(reduce_log(x))


def quick_log1p(x: Value) -> Value:
    """log(1 + x), for a finite x > -1."""
    return -negated_log(reduce_log1p(x))


def log1pmx(x: Value) -> Value:
    """log(1 + x) - x, with no cancellation for small x. -1 and below count as the float above."""
    x = at_least(x, x.dtype.epsilon - 1)
    minus_k, f, _ = reduce_log1p(x)  # f is x itself from -1/4 to 1/2
    return fma(f * f, fma(f, long_polynomial(f, LOG_TAIL), -0.5), fma(minus_k, -exact(LN_2), f - x))


def quick_exp(x: Value) -> Value:
    """e**x for x < 80, or the smallest that is safely normal if that is more."""
    p, k = reduce_exp(at_least(x, x.dtype.min_exponent * 2 // 3))
    return add_to_exponent(p.total, k)
