"""Constants of the complete elliptic integrals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..piecewise import piecewise


def _k_factor(u: Any) -> Any:
    return mp.ellipk(u) / mp.pi


def _e_factor(u: Any) -> Any:
    return (mp.ellipk(u) - mp.ellipe(u)) / (mp.pi * u)


def definitions() -> Iterator[str]:
    half = (0, 0.5)
    yield piecewise(
        "K_NEAR",
        "K(m) = pi * (1/2 + m * P(m)).",
        lambda m: (_k_factor(m) - 0.5) / m,
        half,
        weight=lambda m: 2 * m,
    )
    yield piecewise(
        "K_FAR",
        "K(1 - u) = P(u) - ln(u) K(u) / pi.",
        lambda u: mp.ellipk(1 - u) + mp.log(u) * _k_factor(u),
        half,
        weight=lambda u: 0.5,
    )
    yield piecewise(
        "E_NEAR",
        "E(m) = pi / 2 + m * P(m).",
        lambda m: (mp.ellipe(m) - mp.pi / 2) / m,
        half,
        weight=lambda m: m,
    )
    yield piecewise(
        "E_FACTOR",
        "(K(u) - E(u)) / (pi u) = P(u).",
        _e_factor,
        half,
        weight=lambda u: u * mp.log(u),
    )
    yield piecewise(
        "E_FAR",
        "E(1 - u) = 1 + u * (P(u) - ln(u) E_FACTOR(u)).",
        lambda u: (mp.ellipe(1 - u) - 1) / u + mp.log(u) * _e_factor(u),
        half,
        weight=lambda u: u,
    )
