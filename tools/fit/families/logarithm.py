"""Constants of the logarithms."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import constant
from ..lawson import polynomial


def definitions() -> Iterator[str]:
    yield constant("LN_10", "ln 10.", mp.log(10))
    # The polynomial serves both log(1 + f) and log((1 + f) / 2), of which either may be smaller.
    yield polynomial(
        "LOG_TAIL",
        "log(1 + f) = f - f**2 / 2 + f**3 * P(f).",
        lambda f: (mp.log1p(f) - f + f**2 / 2) / f**3,
        (-0.25, 0.5),
        weight=lambda f: f**3 / min(abs(mp.log1p(f)), mp.log(2) - mp.log1p(f)),
        float32=8,
        float64=19,
    )
