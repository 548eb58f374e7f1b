"""Cholesky's factorization, by halves."""

from __future__ import annotations

from typing import Any

from ..array import Array
from ..creation import empty, zeros
from ..graph.schedules import scheduled
from .panels import adjoint, is_one_sweep, split, sweep
from .programs import square_roots


def cholesky(a: Array) -> tuple[Array, Any]:
    """The lower factor, from the lower triangle and the diagonal's real parts; and the pivots.

    If a matrix is not positive definite, one of its pivots has a real part of 0 or less.
    """
    if is_one_sweep(a):
        return sweep(square_roots, a)[:2]
    return _by_halves(a)


@scheduled
def _by_halves(a: Array) -> tuple[Array, Any]:
    factor = zeros(a.shape, a.dtype, device=a.device)
    pivots = empty(a.shape[:-1], a.dtype, device=a.device)
    _factor(a.copy(), factor, pivots)
    return factor, pivots


def _factor(a: Array, factor: Array, pivots: Any) -> None:
    """Fill the lower part of `factor` from `a`, which is square or tall, and is spoilt."""
    if is_one_sweep(a):
        sweep(square_roots, a, factor, pivots)
        return
    n = a.shape[-1]
    half = split(n)
    _factor(a[..., :half], factor[..., :half], pivots[..., :half])
    below, rest = factor[..., half:, :half], a[..., half:, half:]
    rest -= below @ adjoint(below[..., : n - half, :])
    _factor(rest, factor[..., half:, half:], pivots[..., half:])
