"""Poisson, binomial and hypergeometric counts: inversion for a mean under 10, else rejection."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ...dtypes import FLOAT64, INT64
from ...encoding import encode
from ...expr import Value, cast_real, floor, fma, loop, select, sqrt
from ..philox import Words, joined
from .base import Draw, counts
from .elementary import at_least, at_most, quick_exp, quick_log1p
from .rejection import first_accepted, when
from .saddle_point import log_poisson

MOST_POISSON_MEAN = 2.0**63 - 10 * math.sqrt(2.0**63)
"""Ten standard deviations short of the largest int64, as in NumPy."""

_LEAST_FOR_REJECTION = 10
_LONGEST_SEARCH = 64
_SEARCHED = 1 - 2.0**-44
"""Rounded probabilities add up to more than this, so that a search always ends."""


class Count(NamedTuple):
    """A sum of two whole floats, so that a count above 2**53 has its last bits."""

    base: Value
    offset: Value

    @property
    def whole(self) -> Value:
        return self.base.to(INT64) + self.offset.to(INT64)


def _uniforms(block: Words) -> Words:
    """Two odd multiples of 2**-53 in (0, 1)."""
    one = encode(1, FLOAT64)
    return tuple(((word >> 12) | one).view(FLOAT64) - (1 - 2.0**-53) for word in joined(block))


def _search(draw: Draw, at_zero: Value, ratio: Callable[[Value], Value]) -> Value:
    """Inversion, upwards from P(0), with P(k + 1) = P(k) ratio(k) / (k + 1)."""

    # What is left of u, and P(k), are both kept times k!, which saves dividing.
    def step(state: Words) -> Words:
        k, left, term = state
        return k + 1, (left - term) * (k + 1), term * ratio(k)

    start: Words = at_zero.like(0), _uniforms(draw())[0] * _SEARCHED, at_zero
    return loop(lambda state: state[1] > state[2], step, start, limit=_LONGEST_SEARCH)[0]


def _transformed_rejection(
    draw: Draw, mean: Value, p: Value, most: Value, log_weight: Callable[[Value, Value], Value]
) -> Value:
    """A binomial count less floor(mean), by Hörmann's BTRS. With p = 0 it is Poisson's.

    `log_weight(count, count - mean)` is the logarithm of a multiple of the probability.
    """
    base, deviation = floor(mean), sqrt(mean * (1 - p))
    fraction = mean - base
    b = fma(deviation, 2.53, 1.15)
    a = fma(p, 0.01, fma(b, 0.0248, -0.0873))
    height = (2.83 + 5.1 / b) * deviation
    mode = floor(fraction + p)
    at_mode = log_weight(base + mode, mode - fraction)

    def trial(block: Words) -> tuple[Value, Value]:
        u, v = _uniforms(block)
        u -= 0.5
        inverse = 1 / (0.5 - abs(u))
        offset = floor(fma(fma(2 * a, inverse, b), u, fraction + 0.5))
        count = base + offset
        ratio = quick_exp(log_weight(count, offset - fraction) - at_mode)
        too_high = v * height > ratio * fma(a * inverse, inverse, b)
        return offset, (count < 0) | (count > most) | too_high

    return first_accepted(draw, trial, FLOAT64)


def _either(mean: Value, searched: Value, offset: Value) -> Count:
    is_small = mean < _LEAST_FOR_REJECTION
    offset = when(is_small, searched, when(~is_small, offset, mean.like(0)))
    return Count(select(is_small, 0, floor(mean)), offset)


def poisson(draw: Draw, mean: Value) -> Count:
    offset = _transformed_rejection(
        draw, mean, mean.like(0), mean.like(math.inf), lambda k, d: log_poisson(k, d, mean)
    )
    return _either(mean, _search(draw, quick_exp(-mean), lambda k: mean), offset)


def _binomial(draw: Draw, trials: Value, p: Value, counts_failures: Value) -> Value:
    """The successes for p <= 1/2, or else the failures."""
    trials = cast_real(trials, INT64)
    n = trials.to(FLOAT64)
    mean, odds = n * p, p / (1 - p)
    searched = _search(draw, quick_exp(n * quick_log1p(-p)), lambda k: (n - k) * odds)
    offset = _transformed_rejection(
        draw, mean, p, n, lambda k, d: log_poisson(k, d, mean) + log_poisson(n - k, -d, n - mean)
    )
    successes = _either(mean, searched, offset).whole
    return select(counts_failures, trials - successes, successes)


def _binomial_of_probability(draw: Draw, n: Value, p: Value) -> Value:
    p = cast_real(p, FLOAT64)
    return _binomial(draw, n, at_most(p, 1 - p), p > 0.5)


def _binomial_of_odds(draw: Draw, n: Value, good: Value, bad: Value) -> Value:
    lesser = at_most(good, bad)
    return _binomial(draw, n, select(lesser > 0, lesser / (good + bad), 0), good > bad)


def _ratio_of_uniforms(draw: Draw, mean: Value, row: Value, column: Value, total: Value) -> Value:
    """The corner of a 2 by 2 table less floor(mean), by Stadlober's HRUA."""
    variance = mean * (1 - row / total) * ((total - column) / (total - 1))
    width = fma(sqrt(variance + 0.5), 2 * math.sqrt(2 / math.e), 3 - 2 * math.sqrt(3 / math.e))
    rest = total - row - column

    def log_weight(k: Value) -> Value:
        d = k - mean
        diagonal = log_poisson(k, d, mean) + log_poisson(rest + k, d, rest + mean)
        across = [log_poisson(margin - k, -d, margin - mean) for margin in (row, column)]
        return diagonal + (across[0] + across[1])

    at_mode = log_weight(floor((row + 1) * (column + 1) / (total + 2)))

    def trial(block: Words) -> tuple[Value, Value]:
        u, v = _uniforms(block)
        k = floor(fma(width, (v - 0.5) / u, mean + 0.5))
        return k, (k < 0) | (k > row) | (u * u > quick_exp(log_weight(k) - at_mode))

    return first_accepted(draw, trial, FLOAT64) - floor(mean)


def _none_in_common(row: Value, column: Value, total: Value) -> Value:
    """The probability that the corner is 0: a ratio of two falling factorials of `row` terms."""

    def log_falling(n: Value) -> Value:
        """log(n! / (n - row)! / n**row)."""
        return log_poisson(n, n.like(0), n) - log_poisson(n - row, -row, n)

    excess = log_falling(total) - log_falling(total - column)
    return quick_exp(fma(row, quick_log1p(-column / total), excess))


def _hypergeometric(draw: Draw, sample: Value, good: Value, bad: Value) -> Value:
    sample, good, bad = (cast_real(x, FLOAT64) for x in (sample, good, bad))
    # By symmetry, count the rarer kind in the smaller of the sample and what is left.
    taken, rarer = at_most(sample, good + bad - sample), at_most(good, bad)
    row, column, total = at_most(taken, rarer), at_least(taken, rarer), at_least(good + bad, 1)
    mean, rest = row * column / total, total - row - column

    def ratio(k: Value) -> Value:
        return (row - k) * (column - k) / (rest + 1 + k)

    searched = _search(draw, _none_in_common(row, column, total), ratio)
    count = _either(mean, searched, _ratio_of_uniforms(draw, mean, row, column, total))
    k = count.base + count.offset
    k = select(good > bad, taken - k, k)
    return select(taken < sample, good - k, k)


POISSON = counts(
    lambda draw, mean: poisson(draw, at_most(cast_real(mean, FLOAT64), MOST_POISSON_MEAN)).whole
)
BINOMIAL = counts(_binomial_of_probability)
BINOMIAL_OF_ODDS = counts(_binomial_of_odds)
HYPERGEOMETRIC = counts(_hypergeometric)
