"""Constants of the inverses of the error function and of the normal distribution."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from mpmath import mp

from ..definitions import constant, threshold
from ..piecewise import piecewise

_CENTRAL = 8.0


@cache
def _inverse(w: Any) -> Any:
    """erfinv(x), where w = -ln(1 - x**2)."""
    log_complement = -w - mp.log1p(_x_at(w))
    return mp.findroot(lambda t: mp.log(mp.erfc(t)) - log_complement, mp.sqrt(w) * 0.9)


def _x_at(w: Any) -> Any:
    return mp.sqrt(-mp.expm1(-w))


def definitions() -> Iterator[str]:
    slope = mp.sqrt(mp.pi) / 2
    yield constant("SLOPE", "The slope of erfinv at 0.", slope)
    yield constant("SQRT_2", "The square root of 2.", mp.sqrt(2))
    yield threshold("CENTRAL_END", "The w = -ln(1 - x**2) at which the tail starts.", _CENTRAL)
    yield piecewise(
        "CENTRAL",
        "erfinv(x) = x * (SLOPE + w * P(w)).",
        lambda w: (_inverse(w) / _x_at(w) - slope) / w,
        (0, _CENTRAL),
        weight=lambda w: w * _x_at(w) / _inverse(w),
    )
    yield piecewise(
        "TAIL",
        "erfinv(x) = sqrt(w) * (1 + P(ln w)).",
        lambda v: _inverse(mp.exp(v)) / mp.exp(v / 2) - 1,
        {"float32": (2, 4.75), "float64": (2, 3.5, 6.625)},
        weight=lambda v: 2,
    )
