"""Constants of the gamma function and its logarithm."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import constant, polynomial


def _stirling_correction(z: Any) -> Any:
    return mp.loggamma(z) - ((z - 0.5) * mp.log(z) - z + mp.log(2 * mp.pi) / 2)


def _sinc(square: Any) -> Any:
    return mp.sincpi(mp.sqrt(square))


def definitions() -> Iterator[str]:
    yield constant("STIRLING_CONSTANT", "(ln(2 pi) - 1) / 2.", (mp.log(2 * mp.pi) - 1) / 2)
    yield polynomial(
        "STIRLING_TAIL",
        "ln Gamma(z) = (z - 1/2) ln z - z + ln(2 pi) / 2 + P(1 / z**2) / z.",
        lambda s: _stirling_correction(1 / mp.sqrt(s)) / mp.sqrt(s),
        (0, 0.25),
        weight=mp.sqrt,
        float32=4,
        float64=15,
    )
    slope = 1 - mp.euler
    yield constant("SLOPE_AT_2", "The slope of ln Gamma at 2: 1 less Euler's constant.", slope)
    yield polynomial(
        "LGAMMA_TAIL",
        "ln Gamma(2 + t) = t * (SLOPE_AT_2 + t * P(t)).",
        lambda t: (mp.loggamma(2 + t) / t - slope) / t,
        (-0.5, 0.5),
        weight=lambda t: t**2 / mp.loggamma(1 + t),
        float32=8,
        float64=18,
    )
    yield polynomial(
        "SINE_TAIL",
        "sin(pi r) / pi = r + r**3 * P(r**2).",
        lambda z: (_sinc(z) - 1) / z,
        (0, 0.25),
        weight=lambda z: z / _sinc(z),
        float32=5,
        float64=9,
    )
