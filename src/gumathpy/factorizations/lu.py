"""Gaussian elimination with partial pivoting, by halves (Toledo 1997)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..creation import empty
from ..graph.schedules import scheduled
from .panels import in_order, is_one_sweep, split, substitute, sweep
from .programs import elimination


class LU(NamedTuple):
    """Row `order[i]` of a matrix is row i of L U."""

    factors: Array
    """U, and L below it without its diagonal of ones."""
    pivots: Any
    """U's diagonal, negated where rows changed places. It has a zero if the matrix is singular."""
    order: Array

    def solve(self, b: Array) -> Array:
        """The solution of a x = b, for stacks of matrices that broadcast."""
        return _solve(self.factors, self.order, b)


def lu(a: Array) -> LU:
    """The pivot is the largest element on or below the diagonal; of equal ones, the first."""
    if is_one_sweep(a):
        return LU(*sweep(elimination, a))
    return _by_halves(a)


@scheduled
def _solve(factors: Array, order: Array, b: Array) -> Array:
    y = substitute(factors, in_order(b, order), upper=False, unit=True)
    return substitute(factors, y, upper=True, unit=False)


@scheduled
def _by_halves(a: Array) -> LU:
    factors, pivots = a.copy(), empty(a.shape[:-1], a.dtype, device=a.device)
    return LU(factors, pivots, _factor(factors, pivots))


def _factor(a: Array, pivots: Any) -> Array:
    """Factor `a`, which is square or tall, where it is. Gives the order of its rows."""
    if is_one_sweep(a):
        return sweep(elimination, a, a, pivots)[2]
    half = split(a.shape[-1])
    order = _factor(a[..., :half], pivots[..., :half])
    right, below, rest = in_order(a[..., half:], order), a[..., half:, :half], a[..., half:, half:]
    top = a[..., :half, half:]
    substitute(a[..., :half, :half], right[..., :half, :], top, upper=False, unit=True)
    np.subtract(right[..., half:, :], below @ top, out=rest)  # type: ignore[call-overload]
    later, numbers = _factor(rest, pivots[..., half:]), order[..., half:, None]
    below[...], numbers[...] = in_order(below, later), in_order(numbers, later)
    return order
