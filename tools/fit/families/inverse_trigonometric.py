"""Constants of the inverse trigonometric functions."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import polynomial


def definitions() -> Iterator[str]:
    yield polynomial(
        "ARCSIN_TAIL",
        "arcsin s = s + s**3 * P(s**2).",
        lambda z: (mp.asin(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, 0.25),
        weight=lambda z: z * mp.sqrt(z) / mp.asin(mp.sqrt(z)),
        float32=5,
        float64=12,
    )
    yield polynomial(
        "ARCTAN_TAIL",
        "arctan q = q + q**3 * P(q**2).",
        lambda z: (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, 0.25),
        weight=lambda z: z * mp.sqrt(z) / mp.atan(mp.sqrt(z)),
        float32=5,
        float64=12,
    )
