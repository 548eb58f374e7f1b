"""Poisson probabilities in Loader's saddle-point form, which stays accurate for any mean.

Binomial and hypergeometric probabilities are proportional to products of two and of four of them.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from ...dtypes import FLOAT64, INT32
from ...expr import Value, fma, lookup
from .elementary import log1pmx
from .rejection import when

_STIRLING = [Fraction(1, n) for n in (12, -360, 1260, -1680, 1188)]
_TABULATED = 16
"""Above this, those terms of Stirling's series are within 2**-53."""


@cache
def _small_corrections() -> list[Fraction]:
    """The correction of 1, 2 and so on, by s(z) - s(z + 1) = (z + 1/2) log(1 + 1 / z) - 1."""
    z = _TABULATED + 1
    table = [sum((c / z ** (2 * j + 1) for j, c in enumerate(_STIRLING)), Fraction())]
    for z in range(_TABULATED, 0, -1):
        step = sum(Fraction(1, (j + 1) * (2 * z + 1) ** j) for j in range(2, 42, 2))
        table.insert(0, table[0] + step)
    return table[:_TABULATED]


def _stirling_correction(z: Value) -> Value:
    """log gamma(z) - (z - 1/2) log z + z - log(2 pi) / 2, for a whole z >= 1."""
    inverse = 1 / z
    series = z.like(_STIRLING[-1])
    for coefficient in _STIRLING[-2::-1]:
        series = fma(series, inverse * inverse, coefficient)
    tabulated = lookup(_small_corrections(), z.to(INT32) - 1, FLOAT64)
    return when(z <= _TABULATED, tabulated, series * inverse)


def log_poisson(count: Value, deviation: Value, mean: Value) -> Value:
    """log(sqrt(2 pi mean) P(count)). `deviation` is count - mean, which may have more bits."""
    z, excess = count + 1, deviation + 1
    t = excess * (1 / mean)
    return fma(0.5 - excess, t, fma(0.5 - z, log1pmx(t), -_stirling_correction(z)))
