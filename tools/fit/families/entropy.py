"""Constants of the Kullback-Leibler divergence."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..piecewise import piecewise


def definitions() -> Iterator[str]:
    yield piecewise(
        "ATANH",
        "2 atanh(v) = 2 v + v**3 * P(v**2).",
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, mp.one / 9),
        weight=mp.sqrt,
        center=0,
    )
