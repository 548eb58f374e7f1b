"""Cholesky's factorization, by halves."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from .panels import is_one_sweep, split, sweep
from .programs import square_roots


def cholesky(a: Array) -> tuple[Array, Any]:
    """The lower factor, from the lower triangle and the diagonal's real parts; and the pivots.

    If a matrix is not positive definite, one of its pivots has a real part of 0 or less.
    """
    if is_one_sweep(a):
        return sweep(square_roots, a)[:2]
    factor, pivots = a.copy(), np.empty_like(a[..., 0])
    _factor(factor, pivots)
    return factor, pivots


def _factor(a: Array, pivots: Any) -> None:
    """Factor `a`, which is square or tall, where it is. What is above the diagonal becomes 0."""
    if is_one_sweep(a):
        a[...], pivots[...], _ = sweep(square_roots, a)
        return
    n = a.shape[-1]
    half = split(n)
    _factor(a[..., :half], pivots[..., :half])
    a[..., :half, half:] = 0
    below, rest = a[..., half:, :half], a[..., half:, half:]
    rest -= below @ below[..., : n - half, :].conj().mT
    _factor(rest, pivots[..., half:])
