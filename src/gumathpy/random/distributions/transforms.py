"""Floats that are a formula of uniform, exponential or normal values, with no rejection."""

from __future__ import annotations

import math

from ...dtypes import DType
from ...expr import Value, cast_real, fma, rare, select, sqrt
from ...maths.exponential import exp, expm1
from ...maths.floats import flip_sign
from .base import Distribution, Draw, from_blocks, from_word
from .elementary import at_least, at_most, quick_log, quick_log1p
from .variates import (
    box_muller,
    direction,
    exponential,
    folded,
    halves,
    minus_log,
    normal_and_uniform,
    root,
)


def _cauchy(word: Value, dtype: DType) -> Value:
    cosine, sine = direction(word | 1, dtype)  # never on an axis
    return sine / cosine


def _gumbel(word: Value, dtype: DType, loc: Value, scale: Value) -> Value:
    return fma(-quick_log(exponential(word, dtype)), scale, loc)


def _laplace(word: Value, dtype: DType, loc: Value, scale: Value) -> Value:
    return fma(flip_sign(minus_log(word << 1, dtype), word), scale, loc)


def _logistic(word: Value, dtype: DType, loc: Value, scale: Value) -> Value:
    _, v = folded(word, dtype)
    return fma(flip_sign(quick_log1p(fma(v, -2, 1) / v), ~word), scale, loc)


def _lognormal(draw: Draw, dtype: DType, mean: Value, sigma: Value) -> tuple[Value, ...]:
    mean, sigma = cast_real(mean, dtype.working), cast_real(sigma, dtype.working)
    return tuple(exp(fma(z, sigma, mean)).to(dtype) for z in box_muller(draw, dtype.working))


def _pareto(word: Value, dtype: DType, a: Value) -> Value:
    return expm1(exponential(word, dtype) / a)


def _power(word: Value, dtype: DType, a: Value) -> Value:
    return exp(-minus_log(word, dtype) / a)


def _rayleigh(word: Value, dtype: DType, scale: Value) -> Value:
    return root(2 * exponential(word, dtype)) * scale


def _weibull(word: Value, dtype: DType, a: Value) -> Value:
    return select(a == 0, 0, exp(quick_log(exponential(word, dtype)) / a))


def _triangular(word: Value, dtype: DType, left: Value, mode: Value, right: Value) -> Value:
    # Half of the range cannot overflow.
    half_range = right * 0.5 - left * 0.5
    rising, falling = ((b * 0.5 - a * 0.5) / half_range for a, b in ((left, mode), (mode, right)))
    upper, v = folded(word, dtype)
    below, above = select(upper, (1 - v, v), (v, 1 - v))
    area, end, step = select(
        below < rising, (below * rising, left, half_range), (above * falling, right, -half_range)
    )
    x = at_most(at_least(fma(2 * sqrt(area), step, end), left), right)
    return select(half_range == math.inf, left + right, x)


def _student(draw: Draw, dtype: DType, df: Value) -> Value:
    # Bailey's polar method: the radius of two dimensions' t is sqrt(df (u**(-2 / df) - 1)).
    first, second = halves(draw(), dtype)
    df = at_most(df, dtype.epsilon**-2)  # the normal distribution, to the last bit
    power = exponential(first, dtype) / df
    cosine, _ = direction(second | 1, dtype)
    radius = rare(power > 40, exp(power) * sqrt(df), sqrt(df * expm1(2 * at_most(power, 40))))
    return radius * cosine


def _wald(draw: Draw, dtype: DType, mean: Value, scale: Value) -> Value:
    # Michael, Schucany and Haas: the two roots are mean / r and mean * r, with odds of r to 1.
    z, u = normal_and_uniform(draw(), dtype)
    y = z * z * (0.5 * mean / scale)
    r = 1 + y + select(y > 2 / dtype.epsilon, y, sqrt(y * (y + 2)))
    return select(fma(u, r, u) < 1, mean * r, mean / r)


CAUCHY = from_word(_cauchy)
GUMBEL = from_word(_gumbel)
LAPLACE = from_word(_laplace)
LOGISTIC = from_word(_logistic)
LOGNORMAL = Distribution(_lognormal, together=2)
PARETO = from_word(_pareto)
POWER = from_word(_power)
RAYLEIGH = from_word(_rayleigh)
WEIBULL = from_word(_weibull)
TRIANGULAR = from_word(_triangular)
STUDENT = from_blocks(_student)
WALD = from_blocks(_wald)
