"""Constants of the trigonometric functions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import constant, polynomial


def definitions() -> Iterator[str]:
    yield constant("PI", "pi.", mp.pi)
    with mp.workprec(1400):
        two_over_pi = constant("TWO_OVER_PI", "2 / pi, for the largest float64.", 2 / mp.pi, 1216)
    yield two_over_pi

    # The quadrant comes from a rounded 2 / pi, so a large argument's r may pass pi / 4 a little.
    squares = (0, (mp.pi / 4 * 1.007) ** 2)
    yield polynomial(
        "SIN_TAIL",
        "sin r = r - r**3 * P(r**2).",
        lambda z: (1 - mp.sinc(mp.sqrt(z))) / z,
        squares,
        weight=lambda z: z / mp.sinc(mp.sqrt(z)),
        float32=3,
        float64=6,
    )
    yield polynomial(
        "COS_TAIL",
        "cos r = 1 - r**2 / 2 + r**4 * P(r**2).",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
        squares,
        weight=lambda z: z**2 / mp.cos(mp.sqrt(z)),
        float32=3,
        float64=6,
    )

    def without_pole(z: Any) -> Any:
        return mp.tan(mp.sqrt(z)) / mp.sqrt(z) * (1 - 4 * z / mp.pi**2)

    yield polynomial(
        "TAN_TAIL",
        "tan r = (r - r**3 * P(r**2)) / (1 - (2 r / pi)**2).",
        lambda z: (1 - without_pole(z)) / z,
        squares,
        weight=lambda z: z / without_pole(z),
        float32=3,
        float64=7,
    )
