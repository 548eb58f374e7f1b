"""Constants of the normal distribution's tail, and of Dawson's integral."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import constant, threshold
from ..piecewise import piecewise

_KNEE = 3.0
_DAWSON_NEAR, _DAWSON_FAR = 1.0, 2.5


def _x_at(w: Any) -> Any:
    return _KNEE * w / (1 - w)


def _denominator(x: Any) -> Any:
    return mp.exp(-(x**2)) / mp.erfc(x)


def _dawson(x: Any) -> Any:
    return mp.sqrt(mp.pi) / 2 * mp.exp(-(x**2)) * mp.erfi(x)


def definitions() -> Iterator[str]:
    yield constant("SQRT_HALF_PI", "The square root of pi / 2.", mp.sqrt(mp.pi / 2))
    yield threshold("KNEE", "The x at which w = x / (x + KNEE) is 1/2.", _KNEE)
    yield piecewise(
        "ERFCX",
        "erfcx(x) = 1 / (1 + sqrt(pi) x + w * P(w)).",
        lambda w: (_denominator(_x_at(w)) - 1 - mp.sqrt(mp.pi) * _x_at(w)) / w,
        (0, 1),
        weight=lambda w: w / _denominator(_x_at(w)),
    )
    yield threshold("DAWSON_NEAR_END", "Where the series about 0 ends.", _DAWSON_NEAR)
    yield piecewise(
        "DAWSON_NEAR",
        "dawsn(x) = x + x**3 * P(x**2).",
        lambda z: (_dawson(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, _DAWSON_NEAR**2),
        weight=lambda z: z**1.5 / _dawson(mp.sqrt(z)),
        center=0,
    )
    yield piecewise("DAWSON_MIDDLE", "dawsn(x) = P(x).", _dawson, (_DAWSON_NEAR, _DAWSON_FAR))
    yield threshold("DAWSON_FAR_START", "Where the series in 1 / x starts.", _DAWSON_FAR)
    yield piecewise(
        "DAWSON_FAR",
        "dawsn(x) = r / 2 + r**3 * P(r), with r = 1 / x.",
        lambda r: (_dawson(1 / r) - r / 2) / r**3,
        {"float32": (0, 0.25, 1 / _DAWSON_FAR), "float64": (0, 0.1875, 1 / _DAWSON_FAR)},
        weight=lambda r: r**3 / _dawson(1 / r),
    )
