"""The gamma distribution, and those that are made of it."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...dtypes import FLOAT64, DType
from ...expr import Value, cast_real, fma, select, sqrt
from ...maths.exponential import exp
from ..philox import Words
from .base import Draw, counts, from_blocks
from .discrete import MOST_POISSON_MEAN, poisson
from .elementary import at_least, at_most, log1pmx, quick_log
from .rejection import first_accepted, part, spare_block, when
from .variates import exponential, halves, normal_and_uniform


class Gamma(NamedTuple):
    """The variate factor * exp(-decay / shape). With a small shape, that often underflows."""

    factor: Value
    decay: Value
    """0 for a shape of 1 or more."""
    shape: Value

    @property
    def value(self) -> Value:
        return when(self.shape < 1, self.factor * exp(-self.decay / self.shape), self.factor)


def gamma(draw: Draw, shape: Value) -> Gamma:
    """Marsaglia and Tsang's method. A shape under 1 is raised by 1, and `decay` makes up for it."""
    dtype, is_small = shape.dtype, shape < 1
    d = shape + select(is_small, shape.like(2 / 3), -1 / 3)
    c = (1 / 3) / sqrt(d)

    def trial(block: Words) -> tuple[Value, Value]:
        # Their z**2 / 2 + d (1 - v + log v), for v = (1 + t)**3, less the terms that cancel.
        z, u = normal_and_uniform(block, dtype)
        t = c * z
        log_ratio = 3 * fma(t * t, fma(t, -1 / 3, 0.5), log1pmx(t)) * d
        return 1 + t, (t <= -1) | (quick_log(u) > log_ratio)

    w = first_accepted(draw, trial, dtype)
    decay = when(is_small, exponential(halves(spare_block(draw), dtype)[0], dtype), shape.like(0))
    return Gamma(w * w * w * d, decay, shape)


def _log_of_decays(x: Gamma, y: Gamma) -> Value:
    """log(x / y) - log(x.factor / y.factor), even if each decay / shape overflows."""
    dtype = x.shape.dtype
    a, b = (at_least(z.shape, dtype.smallest_normal * dtype.epsilon) for z in (x, y))
    least = at_most(at_most(a, b), 1)
    return (y.decay * (least / b) - x.decay * (least / a)) / least


def _beta(draw: Draw, dtype: DType, a: Value, b: Value) -> Value:
    x, y = gamma(part(draw, 0), a), gamma(part(draw, 1), b)
    is_small = (a < 1) | (b < 1)
    excess = when(is_small, _log_of_decays(x, y), a.like(0))
    shrunk = when(is_small, exp(-abs(excess)), a.like(1))
    own, other = x.factor * select(excess < 0, shrunk, 1), y.factor * select(excess > 0, shrunk, 1)
    return own / (own + other)


def _ratio_of_means(x: Gamma, y: Gamma, x_df: Value, y_df: Value) -> Value:
    """(x / x_df) / (y / y_df)."""
    ratio, decays = (x.factor / x_df) / (y.factor / y_df), exp(_log_of_decays(x, y))
    # Where the decays are out of range, the tiny df that put them there may do so to the ratio.
    decayed = select((decays == 0) | (decays == math.inf), decays, ratio * decays)
    return when((x.shape < 1) | (y.shape < 1), decayed, ratio)


def _f(draw: Draw, dtype: DType, dfnum: Value, dfden: Value) -> Value:
    x, y = gamma(part(draw, 0), 0.5 * dfnum), gamma(part(draw, 1), 0.5 * dfden)
    return _ratio_of_means(x, y, dfnum, dfden)


def _half_noncentral(draw: Draw, df: Value, nonc: Value) -> Gamma:
    """Half of a noncentral chi-square, from parts 0 and 2.

    One degree of freedom can take all of `nonc`, as a shifted normal. With less than one to spare,
    the degrees grow by twice a Poisson count.
    """
    dtype, shifts = df.dtype, (df > 1) | ~(nonc < math.inf)
    count = poisson(part(draw, 2), (0.5 * nonc).to(FLOAT64))
    added = when(~shifts, (count.base + count.offset).to(dtype), df.like(-0.5))
    central = gamma(part(draw, 0), at_least(fma(df, 0.5, added), 0))
    z = normal_and_uniform(spare_block(part(draw, 2)), dtype)[0] + sqrt(nonc)
    factor = when(shifts, fma(0.5 * z, z, central.value), central.factor)
    return Gamma(factor, *select(shifts, (df.like(0), df.like(1)), central[1:]))


def _noncentral_f(draw: Draw, dtype: DType, dfnum: Value, dfden: Value, nonc: Value) -> Value:
    x, y = _half_noncentral(draw, dfnum, nonc), gamma(part(draw, 1), 0.5 * dfden)
    return _ratio_of_means(x, y, dfnum, dfden)


def _scaled_log_gamma(draw: Draw, dtype: DType, shape: Value, scale: Value) -> Value:
    """scale * log of a gamma variate. A scale no greater than the shape keeps it finite."""
    x = gamma(draw, shape)
    logarithm = select(x.factor < math.inf, quick_log(x.factor), x.factor)
    return fma(scale, logarithm, -x.decay * (scale / shape))


def _negative_binomial(draw: Draw, n: Value, p: Value) -> Value:
    n, p = cast_real(n, FLOAT64), cast_real(p, FLOAT64)
    mean = gamma(part(draw, 0), n).value * ((1 - p) / p)
    return poisson(part(draw, 1), at_most(mean, MOST_POISSON_MEAN)).whole


GAMMA = from_blocks(lambda draw, dtype, shape, scale: gamma(draw, shape).value * scale)
CHISQUARE = from_blocks(lambda draw, dtype, df: 2 * gamma(draw, 0.5 * df).value)
BETA = from_blocks(_beta)
F = from_blocks(_f)
NONCENTRAL_CHISQUARE = from_blocks(
    lambda draw, dtype, df, nonc: 2 * _half_noncentral(draw, df, nonc).value
)
NONCENTRAL_F = from_blocks(_noncentral_f)
SCALED_LOG_GAMMA = from_blocks(_scaled_log_gamma)
NEGATIVE_BINOMIAL = counts(_negative_binomial)
