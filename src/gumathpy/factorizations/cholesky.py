"""Cholesky's factorization, by halves."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..creation import arange
from ..fused import ufunc
from .panels import PANEL, columns_of, split


def cholesky(a: Array) -> Any:
    """The lower factor, from the lower triangle and the diagonal's real parts.

    If a matrix is not positive definite, its factor's diagonal has an element of 0 or less.
    """
    factor, rows = a.copy(), arange(a.shape[-1], device=a.device)
    _factor(factor, rows)
    return np.where(rows[:, None] >= rows, factor, 0)


def _factor(a: Array, numbers: Array) -> None:
    """Factor `a`, which is square or tall, where it is. Nothing above the diagonal matters."""
    m, n = a.shape[-2:]
    if n > PANEL:
        half = split(n)
        _factor(a[..., :half], numbers)
        below, rest = a[..., half:, :half], a[..., half:, half:]
        rest -= below @ below[..., : n - half, :].conj().mT
        _factor(rest, numbers)
        return
    rows, columns, work = numbers[:m], numbers[:n, None], columns_of(a)
    for j in range(n):
        column = work[..., j, None, :]
        done = _over_root(column, column[..., j, None], rows, j)
        work = _eliminate(work, done, done[..., :n].mT, columns, j)
    a[...] = work.mT


@ufunc
def _over_root(x: Any, diagonal: Any, row: Any, j: Any) -> Any:
    root = np.where(diagonal.real > 0, np.sqrt(diagonal.real), diagonal.real)
    return np.where(row == j, root, x / root)


@ufunc
def _eliminate(x: Any, done: Any, leading: Any, column: Any, j: Any) -> Any:
    return np.where(column > j, x - done * leading.conj(), np.where(column == j, done, x))
