"""Constants of the complex exponentials."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import mp

from ..definitions import constant


def definitions() -> Iterator[str]:
    with mp.workprec(1400):
        meaning = "ln 2 / (2 pi), for the largest float64."
        turns = constant("TURNS_PER_DOUBLING", meaning, mp.log(2) / (2 * mp.pi), 1104)
    yield turns
