"""Constants of the roots."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import polynomial


def definitions() -> Iterator[str]:
    yield polynomial(
        "INVERSE_CBRT_STEP",
        "(1 - e)**(-1/3) = 1 + e * P(e).",
        lambda e: (1 / mp.cbrt(1 - e) - 1) / e,
        (-0.11, 0.11),
        weight=lambda e: e * mp.cbrt(1 - e),
        float32=3,
        float64=3,
    )
