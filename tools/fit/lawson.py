"""Near-minimax polynomials by Lawson's reweighted least squares.

It needs no alternation of signs, so it suits weights that vanish inside the interval.
"""

from __future__ import annotations

import math
from typing import Any

from mpmath import mp

from .definitions import table
from .remez import PRECISIONS, Curve, Fit

_GRID_PER_TERM = 20
_REWEIGHTINGS = 25


def polynomial(
    name: str, meaning: str, target: Curve, interval: tuple[Any, Any], weight: Curve, **terms: int
) -> str:
    """Stands in for `definitions.polynomial`."""
    fits = {dtype: _fit(target, interval, n, dtype, weight) for dtype, n in terms.items()}
    errors = ", ".join(f"2**{math.log2(fit.error):.1f} in {dtype}" for dtype, fit in fits.items())
    meaning = f"{meaning} On {list(interval)}; weighted error {errors}."
    return table(name, meaning, {dtype: fit.coefficients for dtype, fit in fits.items()})


def _fit(target: Curve, interval: tuple[Any, Any], terms: int, dtype: str, weight: Curve) -> Fit:
    low, high = map(mp.mpf, interval)
    size = _GRID_PER_TERM * terms
    grid = [low + (high - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)]
    rows = [[weight(x) * x**power for power in range(terms)] for x in grid]
    values = [weight(x) * target(x) for x in grid]

    def errors(coefficients: Any) -> list[Any]:
        return [abs(mp.fdot(row, coefficients) - y) for row, y in zip(rows, values)]

    shares = [mp.one] * size
    columns = list(zip(*rows))
    for _ in range(_REWEIGHTINGS):
        shared = [[share * entry for share, entry in zip(shares, column)] for column in columns]
        normal = mp.matrix([[mp.fdot(a, b) for b in columns] for a in shared])
        right = mp.matrix([mp.fdot(a, values) for a in shared])
        shares = [share * e for share, e in zip(shares, errors(mp.lu_solve(normal, right)))]

    # Coefficients are rounded from the lowest up, and the rest make up for each rounding.
    coefficients = []
    for power in range(terms):
        lowest = mp.lu_solve(normal[power:, power:], right[power:, 0])[0]
        with mp.workprec(PRECISIONS[dtype]):
            lowest = +lowest
        coefficients.append(float(lowest))
        right -= lowest * normal[:, power]
    return Fit(coefficients, float(max(errors(coefficients))))
