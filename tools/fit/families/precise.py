"""Constants of the extra-precise logarithm."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import polynomial


def definitions() -> Iterator[str]:
    reach = 2 * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1) * 1.0001
    yield polynomial(
        "ATANH_TAIL",
        "2 atanh(u / 2) = u + u**3 * P(u**2).",
        lambda z: (2 * mp.atanh(mp.sqrt(z) / 2) / mp.sqrt(z) - 1) / z,
        (0, reach**2),
        weight=lambda z: z,
        float32=4,
        float64=8,
    )
