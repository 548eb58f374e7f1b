"""QR by Householder's reflections.

A panel's reflections are applied together, as I - V T V* (Schreiber and Van Loan).
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..creation import arange, empty
from ..fused import ufunc
from ..graph.schedules import scheduled
from .panels import PANEL, adjoint, is_one_sweep, substitute, sweep
from .programs import reflections


class Reflectors(NamedTuple):
    """Q is the product of the I - tau v v*."""

    factors: Array
    """R, and below it each v without its leading 1."""
    tau: Array
    q: Array | None


@scheduled
def householder(a: Array, columns: int | None) -> Reflectors:
    """With the first so many `columns` of Q, if any are wanted."""
    *stack, m, n = a.shape
    count, blocks = min(m, n), {}
    if is_one_sweep(a):
        factors, tau, _ = sweep(reflections, a)
    else:
        factors, tau = a.copy(), empty((*stack, count), a.dtype, device=a.device)
    rows, starts = arange(m, device=a.device), range(0, count, PANEL)
    for start in () if is_one_sweep(a) else starts:
        stop = min(start + PANEL, count)
        panel = factors[..., start:, start:stop]
        sweep(reflections, panel, panel, tau[..., start:stop])
        if stop < n:
            (v, t), rest = _block(factors, tau, start, rows), factors[..., start:, stop:]
            rest -= v @ (adjoint(t) @ (adjoint(v) @ rest))
            if columns is not None:
                blocks[start] = v, t
    if columns is None:
        return Reflectors(factors, tau, None)
    q = empty((*stack, m, columns), a.dtype, device=a.device)
    q[...] = rows[:, None] == rows[:columns]
    for start in reversed(starts):
        v, t = blocks.pop(start) if start in blocks else _block(factors, tau, start, rows)
        rest = q[..., start:, start:]
        rest -= v @ (t @ (adjoint(v) @ rest))
    return Reflectors(factors, tau, q)


def _block(factors: Array, taus: Array, start: int, numbers: Array) -> tuple[Array, Array]:
    """A panel's V and T. With G the part of V* V above the diagonal, (I + tau G) T = tau."""
    tau = taus[..., start : start + PANEL, None]
    rows, columns = numbers[: len(numbers) - start, None], numbers[: tau.shape[-2]]
    v: Any = _unit_lower(rows, columns, factors[..., start:, start : start + len(columns)])
    diagonal: Any = _diagonal(columns[:, None], columns, tau)
    return v, substitute(tau * (adjoint(v) @ v), diagonal, upper=True, unit=True)


@ufunc
def _unit_lower(row: Any, column: Any, x: Any) -> Any:
    return np.where(row > column, x, row == column)


@ufunc
def _diagonal(row: Any, column: Any, x: Any) -> Any:
    return np.where(row == column, x, 0)
