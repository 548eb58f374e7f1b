"""Gaussian elimination with partial pivoting, by halves (Toledo 1997)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..creation import arange, empty
from ..fused import gufunc
from .panels import PANEL, split, substitute, taxicab, workspace


class LU(NamedTuple):
    """Row `order[i]` of a matrix is row i of L U."""

    factors: Array
    """U, and L below it without its diagonal of ones. U's has a zero if the matrix is singular."""
    order: Array
    swapped: Array
    """For each column, whether two rows changed places."""

    @property
    def pivots(self) -> Any:
        return self.factors.diagonal(0, -2, -1)

    def solve(self, b: Array) -> Array:
        """The solution of a x = b, for stacks of matrices that broadcast."""
        stack = np.broadcast_shapes(self.order.shape[:-1], b.shape[:-2])
        x = workspace(b, stack, *b.shape[-2:])
        x[...] = _rows(b, self.order)
        substitute(self.factors, x, lower=True, unit=True)
        substitute(self.factors, x, lower=False, unit=False)
        return x


def lu(a: Array) -> LU:
    """The pivot is the largest element on or below the diagonal; of equal ones, the highest."""
    *stack, n, _ = a.shape
    factors, swapped = workspace(a, tuple(stack), n, n), empty((*stack, n), bool, device=a.device)
    factors[...] = a
    return LU(factors, _factor(factors, swapped, arange(n + 1, device=a.device)), swapped)


def _factor(a: Array, swapped: Array, numbers: Array) -> Array:
    """Factor `a`, which is square or tall, where it is. Gives the order of its rows."""
    if a.shape[-1] <= PANEL:
        return _factor_panel(a, swapped, numbers)
    half = split(a.shape[-1])
    left, right = a[..., :half], a[..., half:]
    order = _factor(left, swapped[..., :half], numbers)
    right[...] = _rows(right, order)
    top, below, rest = right[..., :half, :], left[..., half:, :], right[..., half:, :]
    substitute(left[..., :half, :], top, lower=True, unit=True)
    rest -= below @ top
    later = _factor(rest, swapped[..., half:], numbers)
    below[...] = _rows(below, later)
    order[..., half:] = _rows(order[..., half:, None], later)[..., 0]
    return order


def _factor_panel(a: Array, swapped: Array, numbers: Array) -> Array:
    """The rows' numbers ride along as one more column."""
    *stack, m, n = a.shape
    rows, columns, work = numbers[:m], numbers[: n + 1], workspace(a, tuple(stack), n + 1, m)
    work[..., :n, :], work[..., n, :] = a.mT, rows
    for j in range(n):
        done, pivot_row, swapped[..., j, None] = _pivot(work[..., j, None, :], rows, j)
        work = _eliminate(work, done, rows, work[..., j], columns, pivot_row, j, n)
    a[...] = work[..., :n, :].mT
    return work[..., n, :].real.astype(numbers.dtype)


@gufunc("(m),(m),()->(m),(),()")
def _pivot(x: Any, rows: Any, j: Any) -> Any:
    """Column `j` as it will stay, the pivot's row, and whether that is not `j`."""
    p = np.where(rows >= j, taxicab(x), -1).argmax()
    pivot, displaced = _element(x, rows, p), _element(x, rows, j)
    multipliers = np.where(rows == p, displaced, x) / np.where(pivot == 0, 1, pivot)
    return np.where(rows > j, multipliers, np.where(rows == j, pivot, x)), p, p != j


@gufunc("(m),(m),(m),(),(),(),(),()->(m)")
def _eliminate(
    x: Any, done: Any, rows: Any, displaced: Any, column: Any, p: Any, j: Any, n: Any
) -> Any:
    """A column, with rows `j` and `p` exchanged, less multiples of its element in the pivot row."""
    leading = _element(x, rows, p)
    x = np.where(rows == j, leading, np.where(rows == p, displaced, x))
    changes = (rows > j) & (column > j) & (column < n)
    return np.where(column == j, done, np.where(changes, x - done * leading, x))


def _element(x: Any, rows: Any, i: Any) -> Any:
    """`x[i]`, inside a gufunc."""
    return np.where(rows == i, x, 0).sum()


def _rows(x: Array, order: Array) -> Array:
    """Each matrix's rows in its `order`. The stacks broadcast."""
    stack = x.shape[:-2]
    places = (
        arange(extent, device=x.device).reshape(extent, *[1] * (len(stack) - axis))
        for axis, extent in enumerate(stack)
    )
    return x[(*places, order)]
