"""Constants of the Bessel functions J and Y of orders 0 and 1."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from mpmath import mp

from ..definitions import constant, threshold
from ..piecewise import piecewise

_NEAR = 1.5


@cache
def _polar(order: int, r: Any) -> tuple[Any, Any]:
    """Of J + i Y at x = 1 / r: the modulus times sqrt(x), and the phase less its limit."""
    x = 1 / r
    hankel = mp.mpc(mp.besselj(order, x), mp.bessely(order, x))
    turned = hankel * mp.sqrt(x) * mp.expj((2 * order + 1) * mp.pi / 4 - x)
    return abs(turned), mp.arg(turned)


def _far(order: int) -> Iterator[str]:
    limit = mp.sqrt(2 / mp.pi)
    yield piecewise(
        f"MODULUS_{order}",
        f"|J{order} + i Y{order}| = sqrt(r) * (AMPLITUDE + r**2 * P(r)), with r = 1 / x.",
        lambda r: (_polar(order, r)[0] - limit) / r**2,
        (0, 1 / _NEAR),
        weight=lambda r: r**2 / limit,
    )
    yield piecewise(
        f"PHASE_{order}",
        f"arg(J{order} + i Y{order}) = x - {2 * order + 1} pi / 4 + r * P(r).",
        lambda r: _polar(order, r)[1] / r,
        (0, 1 / _NEAR),
        weight=lambda r: 2,
    )


def definitions() -> Iterator[str]:
    yield constant("AMPLITUDE", "sqrt(2 / pi).", mp.sqrt(2 / mp.pi))
    yield threshold("NEAR_END", "Where the series about 0 end.", _NEAR)
    j, y, factor = mp.besselj, mp.bessely, 2 / mp.pi
    near = {
        "J0": ("J0(x) = 1 + x**2 * P(x**2).", lambda x: (j(0, x) - 1) / x**2),
        "J1": ("J1(x) = x / 2 + x**3 * P(x**2).", lambda x: (j(1, x) - x / 2) / x**3),
        "Y0": (
            "Y0(x) = 2 / pi * ln(x) J0(x) + P(x**2).",
            lambda x: y(0, x) - factor * mp.log(x) * j(0, x),
        ),
        "Y1": (
            "Y1(x) = 2 / pi * (ln(x) J1(x) - 1 / x) + x * P(x**2).",
            lambda x: (y(1, x) - factor * (mp.log(x) * j(1, x) - 1 / x)) / x,
        ),
    }
    for name, (meaning, target) in near.items():
        in_square = lambda z, target=target: target(mp.sqrt(z))  # noqa: E731
        yield piecewise(name, meaning, in_square, (0, _NEAR**2), lambda z: 8, center=0)
    yield from _far(0)
    yield from _far(1)
