"""Piecewise polynomials with as few terms as a type's precision allows.

Each is a weighted least-squares fit at Chebyshev's points, which comes within a bit or so of the
minimax error. Forsythe's orthogonal polynomials (1957) give the fits of every degree in one pass,
with no system of equations, so that long polynomials take a moment and choose their own length.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import Any

from mpmath import mp

from .definitions import comment, hexadecimal
from .remez import PRECISIONS, Curve, Fit

_POINTS = 160
_MOST_TERMS = 48


def piecewise(
    name: str,
    meaning: str,
    target: Curve,
    ends: Sequence[Any] | Mapping[str, Sequence[Any]],
    weight: Curve | None = None,
    center: float | None = None,
) -> str:
    """A polynomial between each two `ends`, which `special.pieces.piecewise` evaluates.

    Args:
        target: It is not called at the ends, nor in the middle of a piece.
        ends: The same for both working types, or for each by its name.
        weight: What turns an error in `target` into a relative error in the function that uses
            it. The default is 1 / target.
        center: The origin of the first piece's variable. The others' is near their middle.
    """
    target = cache(target)
    rows, notes = [], []
    by_type = ends if isinstance(ends, Mapping) else dict.fromkeys(PRECISIONS, ends)
    for dtype, own in by_type.items():
        pieces, errors = [], []
        for low, high in pairwise(map(mp.mpf, own)):
            with mp.workprec(6):
                origin = (low + high) / 2 if pieces or center is None else center
            fit = _fit(target, weight or (lambda x: 1 / target(x)), (low, high), origin, dtype)
            numbers = [low, origin, *fit.coefficients]
            pieces.append("(" + "".join(f'"{hexadecimal(x)}", ' for x in numbers) + "),")
            errors.append(fit.error)
        rows.append(f'"{dtype}": ({"".join(pieces)}),')
        notes.append(f"2**{math.log2(max(errors)):.1f} up to {float(own[-1]):.6g} in {dtype}")
    heading = comment(f"{meaning} Weighted error {', '.join(notes)}.")
    return f"{heading}{name} = {{{''.join(rows)}}}\n"


def _fit(target: Curve, weight: Curve, interval: tuple[Any, Any], origin: Any, dtype: str) -> Fit:
    """The shortest polynomial in x - origin that is good to half a unit in the last place."""
    low, high = interval
    points = [
        low + (high - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * _POINTS)) ** 2
        for i in range(_POINTS)
    ]
    grid, scales = [x - origin for x in points], [weight(x) for x in points]
    left = [target(x) * scale for x, scale in zip(points, scales)]
    fits = enumerate(islice(_fits(grid, scales, left), _MOST_TERMS), 1)
    tolerance = mp.ldexp(1, -PRECISIONS[dtype] - 1)
    terms = next((n for n, (_, errors) in fits if max(map(abs, errors)) < tolerance), None)
    if terms is None:
        raise ValueError(f"[{float(low)}, {float(high)}] is too wide for one polynomial in {dtype}")

    # Coefficients are rounded from the lowest up, and the rest make up for each rounding.
    coefficients = []
    for power in range(terms):
        lowest, _ = next(islice(_fits(grid, scales, left), terms - power - 1, None))
        with mp.workprec(PRECISIONS[dtype]):
            lowest = +lowest
        coefficients.append(float(lowest))
        left = [y - lowest * scale for y, scale in zip(left, scales)]
        scales = [scale * x for scale, x in zip(scales, grid)]
    return Fit(coefficients, float(max(map(abs, left))))


def _fits(
    grid: Sequence[Any], scales: Sequence[Any], values: Sequence[Any]
) -> Iterator[tuple[Any, Sequence[Any]]]:
    """P(0) and the errors, for the P of each degree that brings scales * P nearest to `values`."""
    # Each orthogonal polynomial is held as its scaled values on the grid, and its value at 0.
    basis, previous = list(scales), [0] * len(grid)
    at_zero, previous_at_zero, previous_norm, constant = 1, 0, 1, 0
    while True:
        norm = mp.fdot(basis, basis)
        share = mp.fdot(basis, values) / norm
        values = [y - share * p for y, p in zip(values, basis)]
        constant += share * at_zero
        yield constant, values
        raised = [x * p for x, p in zip(grid, basis)]
        alpha, beta = mp.fdot(raised, basis) / norm, norm / previous_norm
        following = [r - alpha * p - beta * q for r, p, q in zip(raised, basis, previous)]
        basis, previous, previous_norm = following, basis, norm
        at_zero, previous_at_zero = -alpha * at_zero - beta * previous_at_zero, at_zero
