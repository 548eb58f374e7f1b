"""Constants of the exponentials."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import constant, polynomial


def definitions() -> Iterator[str]:
    yield constant("LN_2", "ln 2.", mp.log(2))
    reach = mp.log(2) / 2 * 1.001
    yield polynomial(
        "EXP_TAIL",
        "e**r = 1 + r + r**2 * P(r).",
        lambda r: (mp.expm1(r) - r) / r**2,
        (-reach, reach),
        weight=lambda r: r**2 / mp.exp(r),
        float32=5,
        float64=10,
    )
    yield polynomial(
        "EXP2_TAIL",
        "2**r = 1 + r ln 2 + r**2 * P(r).",
        lambda r: (mp.powm1(2, r) - r * mp.log(2)) / r**2,
        (-0.5, 0.5),
        weight=lambda r: r**2 / 2**r,
        float32=5,
        float64=10,
    )
    yield polynomial(
        "EXPM1_TAIL",
        "e**r - 1 = r + r**2 / 2 + r**3 * P(r).",
        lambda r: (mp.expm1(r) - r - r**2 / 2) / r**3,
        (-reach, reach),
        weight=lambda r: r**3 / mp.expm1(r),
        float32=5,
        float64=10,
    )
