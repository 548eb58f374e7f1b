"""Constants of the exponential integrals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import constant, threshold
from ..piecewise import piecewise

_EI_NEAR = 2.0


def _denominator(s: Any) -> Any:
    return mp.exp(-(s**-2)) / mp.e1(s**-2)


def _scaled_ei(r: Any) -> Any:
    return mp.ei(1 / r) * mp.exp(-1 / r) / r


def definitions() -> Iterator[str]:
    yield piecewise(
        "E1_NEAR",
        "E1(x) = P(x) - ln x.",
        lambda x: mp.e1(x) + mp.log(x),
        (0, 1),
        weight=lambda x: 1 / mp.e1(x),
        center=1,
    )
    yield piecewise(
        "E1_FAR",
        "E1(x) = e**-x / (x + P(s)), with s = 1 / sqrt(x).",
        lambda s: _denominator(s) - s**-2,
        (1 / 32, 1),
        weight=lambda s: 1 / _denominator(s),
    )
    root = mp.findroot(mp.ei, 0.37)
    yield constant("ROOT", "The zero of Ei.", root)
    yield threshold("EI_NEAR_END", "Where the series of Ei about 0 ends.", _EI_NEAR)
    yield piecewise(
        "EI_NEAR",
        "Ei(x) = ln(x / ROOT) + (x - ROOT) * P(x).",
        lambda x: (mp.ei(x) - mp.log(x / root)) / (x - root),
        (0, _EI_NEAR),
        weight=lambda x: (x - root) / mp.ei(x),
    )
    yield piecewise(
        "EI_FAR",
        "Ei(x) = e**x * (r + r**2 * P(r)), with r = 1 / x.",
        lambda r: (_scaled_ei(r) - 1) / r,
        {
            "float32": (1 / 128, 1 / 12, 1 / 5, 1 / _EI_NEAR),
            "float64": (1 / 1024, 1 / 28, 1 / 12, 1 / 5, 1 / _EI_NEAR),
        },
        weight=lambda r: r / _scaled_ei(r),
    )
