"""Constants of the derivatives of ln Gamma."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import constant
from ..piecewise import piecewise


def _digamma_tail(r: Any) -> Any:
    return (mp.digamma(1 / r) + mp.log(r) + r / 2) / r**2


def _trigamma_tail(r: Any) -> Any:
    return (mp.psi(1, 1 / r) - r - r**2 / 2) / r**3


def definitions() -> Iterator[str]:
    root = mp.findroot(mp.digamma, 1.46)
    yield constant("ROOT", "The positive zero of digamma.", root)
    yield piecewise(
        "NEAR",
        "digamma(x) = (x - ROOT) * (1 / (ROOT x) + P(x)).",
        lambda x: (mp.digamma(x + 1) - 1 / root) / (x - root),
        (0, 2),
        weight=lambda x: (x - root) / mp.digamma(x),
    )
    yield piecewise(
        "FAR",
        "digamma(x) = ln x - r / 2 + r**2 * P(r**2), with r = 1 / x.",
        lambda z: _digamma_tail(mp.sqrt(z)),
        (0, 0.25),
        weight=lambda z: z / mp.digamma(1 / mp.sqrt(z)),
    )
    yield piecewise(
        "COTANGENT",
        "pi cot(pi f) = 1 / f + f * P(f**2).",
        lambda z: (mp.pi * mp.cot(mp.pi * mp.sqrt(z)) * mp.sqrt(z) - 1) / z,
        (0, 0.25),
        weight=mp.sqrt,
        center=0,
    )
    yield piecewise(
        "TRIGAMMA",
        "polygamma(1, x) = r + r**2 / 2 + r**3 * P(r**2), with r = 1 / x.",
        lambda z: _trigamma_tail(mp.sqrt(z)),
        {"float64": (0, 0.25)},
        weight=lambda z: z,
    )
