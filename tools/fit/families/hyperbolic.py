"""Constants of the hyperbolic functions."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import polynomial


def definitions() -> Iterator[str]:
    reach = mp.log(2) / 2 * 1.001
    yield polynomial(
        "COTH_TAIL",
        "r coth r = 1 + z * P(z), with z = r**2.",
        lambda z: (mp.sqrt(z) * mp.coth(mp.sqrt(z)) - 1) / z,
        (0, (reach / 2) ** 2),
        weight=lambda z: z,
        float32=2,
        float64=5,
    )
    yield polynomial(
        "COSH_TAIL",
        "cosh r = 1 + z * P(z), with z = r**2.",
        lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z,
        (0, reach**2),
        weight=lambda z: z,
        float32=3,
        float64=5,
    )
    yield polynomial(
        "SINH_TAIL",
        "sinh r = r + r * z * P(z), with z = r**2.",
        lambda z: (mp.sinh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, reach**2),
        weight=lambda z: z,
        float32=3,
        float64=5,
    )
