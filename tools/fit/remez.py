"""Weighted minimax polynomials by Remez's exchange, with coefficients that a float type holds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Curve = Callable[[Any], Any]

PRECISIONS = {"float32": 24, "float64": 53}
_GRID_PER_TERM = 60
_MOST_EXCHANGES = 40


@dataclass(frozen=True)
class Fit:
    coefficients: list[float]
    error: float
    """The largest weighted error of the rounded coefficients, in exact arithmetic."""


def minimax(
    target: Curve, interval: tuple[Any, Any], terms: int, dtype: str, weight: Curve | None = None
) -> Fit:
    """The polynomial of `terms` coefficients with the least max |weight * (polynomial - target)|.

    The weight defaults to 1 / target, for relative error. Coefficients are rounded from the
    lowest up, and the rest are fitted again to make up for each rounding. Neither function is
    called at the ends of the interval or at its middle, so they may have a removable
    singularity there.
    """
    low, high = map(mp.mpf, interval)
    size = 2 * (_GRID_PER_TERM * terms // 2)
    grid = [low + (high - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)]
    left = [target(x) for x in grid]
    weights = [abs(weight(x) if weight else 1 / y) for x, y in zip(grid, left)]
    coefficients = []
    for power in range(terms):
        # Fit left / x**power, which keeps the basis a Haar system on intervals around 0.
        scaled = [y / x**power for x, y in zip(grid, left)]
        scales = [w * abs(x) ** power for x, w in zip(grid, weights)]
        lowest = _exchange(grid, scaled, scales, terms - power)[0]
        with mp.workprec(PRECISIONS[dtype]):
            lowest = +lowest
        coefficients.append(float(lowest))
        left = [y - lowest * x**power for x, y in zip(grid, left)]
    return Fit(coefficients, float(max(abs(y * w) for y, w in zip(left, weights))))


def _exchange(
    grid: Sequence[Any], values: Sequence[Any], weights: Sequence[Any], terms: int
) -> list[Any]:
    # Lopsided, because symmetric nodes give an even or odd target a level of zero.
    nodes = [(3 * i + 1) * len(grid) // (3 * terms + 3) for i in range(terms + 1)]
    for _ in range(_MOST_EXCHANGES):
        rows = [
            [*(grid[i] ** power for power in range(terms)), (-1) ** turn / weights[i]]
            for turn, i in enumerate(nodes)
        ]
        *coefficients, level = mp.lu_solve(mp.matrix(rows), mp.matrix([values[i] for i in nodes]))
        errors = [(y - _horner(coefficients, x)) * w for x, y, w in zip(grid, values, weights)]
        nodes = _alternating_peaks(errors, terms + 1)
        if max(map(abs, errors)) <= 1.001 * abs(level) or len(nodes) <= terms:
            break
    return coefficients


def _horner(coefficients: Sequence[Any], x: Any) -> Any:
    total = 0
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def _alternating_peaks(errors: Sequence[Any], count: int) -> list[int]:
    peaks = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        # Signs keep alternating if a peak goes from either end, or two neighbours go together.
        sizes = [abs(errors[i]) for i in peaks]
        drops = [(sizes[0], 0, 1), (sizes[-1], len(peaks) - 1, 1)]
        if len(peaks) > count + 1:
            drops += [(max(sizes[i : i + 2]), i, 2) for i in range(len(peaks) - 1)]
        _, first, length = min(drops)
        del peaks[first : first + length]
    return peaks
