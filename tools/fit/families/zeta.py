"""Constants of Riemann's zeta function."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import constant
from ..piecewise import piecewise


def definitions() -> Iterator[str]:
    yield constant("LN_TWO_PI", "ln(2 pi).", mp.log(2 * mp.pi))
    yield piecewise(
        "NEAR",
        "zeta(s) = P(s) / (s - 1).",
        lambda s: mp.zeta(s) * (s - 1),
        (-1, -0.25, 2),
    )
    yield piecewise(
        "FAR",
        "zeta(1 + t) = 1 + 2**-t * P(t).",
        lambda t: (mp.zeta(1 + t) - 1) * 2**t,
        {"float32": (1, 3, 9, 26), "float64": (1, 3, 9, 22, 55)},
        weight=lambda t: 2**-t / mp.zeta(1 + t),
    )
