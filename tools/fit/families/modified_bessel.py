"""Constants of the modified Bessel functions I and K of orders 0 and 1."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import constant, threshold
from ..piecewise import piecewise
from ..remez import Curve

_I_NEAR, _K_NEAR = 2.0, 1.0


def _near(name: str, meaning: str, target: Curve, end: float) -> str:
    return piecewise(name, meaning, lambda z: target(mp.sqrt(z)), (0, end**2), lambda z: 4, 0)


def _far(name: str, scaled: Curve, limit: Any, ends: Any) -> str:
    return piecewise(
        f"{name}_FAR",
        f"{name.lower()}e(x) = s * ({name[0]}_LIMIT + s**2 * P(s)), with s = 1 / sqrt(x).",
        lambda s: (scaled(s**-2) / s - limit) / s**2,
        ends,
        weight=lambda s: s**2 / limit * 1.25,
    )


def definitions() -> Iterator[str]:
    i, k = mp.besseli, mp.besselk
    yield threshold("I_NEAR_END", "Where the series of I about 0 end.", _I_NEAR)
    yield _near("I0", "I0(x) = 1 + x**2 * P(x**2).", lambda x: (i(0, x) - 1) / x**2, _I_NEAR)
    yield _near(
        "I1", "I1(x) = x / 2 + x**3 * P(x**2).", lambda x: (i(1, x) - x / 2) / x**3, _I_NEAR
    )
    limit, end = 1 / mp.sqrt(2 * mp.pi), _I_NEAR**-0.5
    ends = {"float32": (0, 0.375, end), "float64": (0, 0.3125, end)}
    yield constant("I_LIMIT", "1 / sqrt(2 pi).", limit)
    yield _far("I0", lambda x: i(0, x) * mp.exp(-x), limit, ends)
    yield _far("I1", lambda x: i(1, x) * mp.exp(-x), limit, ends)

    yield threshold("K_NEAR_END", "Where the series of K about 0 end.", _K_NEAR)
    yield _near(
        "K0", "K0(x) = P(x**2) - ln(x) I0(x).", lambda x: k(0, x) + mp.log(x) * i(0, x), _K_NEAR
    )
    yield _near(
        "K1",
        "K1(x) = 1 / x + ln(x) I1(x) + x * P(x**2).",
        lambda x: (k(1, x) - 1 / x - mp.log(x) * i(1, x)) / x,
        _K_NEAR,
    )
    limit, ends = mp.sqrt(mp.pi / 2), (0, _K_NEAR**-0.5)
    yield constant("K_LIMIT", "sqrt(pi / 2).", limit)
    yield _far("K0", lambda x: k(0, x) * mp.exp(x), limit, ends)
    yield _far("K1", lambda x: k(1, x) * mp.exp(x), limit, ends)
