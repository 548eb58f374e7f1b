"""QR by Householder's reflections, with LAPACK's signs.

A panel's reflections are applied together, as I - V T V* (Schreiber and Van Loan).
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..creation import arange, empty
from ..fused import gufunc
from .panels import PANEL, columns_of, substitute, taxicab, workspace

_WIDTH = 2 * PANEL


class Reflectors(NamedTuple):
    """Q is the product of the I - tau v v*."""

    factors: Array
    """R, and below it each v without its leading 1."""
    tau: Array

    def q(self, count: int) -> Array:
        """The first `count` columns of Q."""
        *stack, m, _ = self.factors.shape
        q, rows = workspace(self.tau, tuple(stack), m, count), arange(m, device=self.tau.device)
        q[...] = rows[:, None] == rows[:count]
        for start in reversed(range(0, self.tau.shape[-1], _WIDTH)):
            v, t = self._block(start, rows)
            rest = q[..., start:, start:]
            rest -= v @ (t @ (v.conj().mT @ rest))
        return q

    def _block(self, start: int, numbers: Array) -> tuple[Array, Array]:
        """V and T. With G the part of V* V above the diagonal, (I + tau G) T = tau."""
        tau = self.tau[..., start : start + _WIDTH, None]
        rows, columns = numbers[: len(numbers) - start, None], numbers[: tau.shape[-2]]
        panel = self.factors[..., start:, start : start + len(columns)]
        v: Any = np.where(rows > columns, panel, rows == columns)
        t: Any = np.where(columns[:, None] == columns, tau, 0)
        substitute(tau * (v.conj().mT @ v), t, lower=False, unit=True)
        return v, t


def householder(a: Array) -> Reflectors:
    *stack, m, n = a.shape
    count, rows = min(m, n), arange(m, device=a.device)
    result = Reflectors(a.copy(), empty((*stack, count), a.dtype, device=a.device))
    for start in range(0, count, _WIDTH):
        stop = min(start + _WIDTH, count)
        _factor_panel(result.factors[..., start:, start:stop], result.tau[..., start:stop], rows)
        if stop < n:
            v, t = result._block(start, rows)
            rest = result.factors[..., start:, stop:]
            rest -= v @ (t.conj().mT @ (v.conj().mT @ rest))
    return result


def _factor_panel(a: Array, tau: Array, numbers: Array) -> None:
    m, n = a.shape[-2:]
    rows, columns, work = numbers[:m], numbers[:n], columns_of(a)
    for j in range(n):
        column = work[..., j, None, :]
        done, factor = _reflector(column, rows, column[..., j], j)
        work = _reflect(work, done, rows, factor, columns, j)
        tau[..., j, None] = factor
    a[...] = work.mT


@gufunc("(m),(m),(),()->(m),()")
def _reflector(x: Any, rows: Any, first: Any, j: Any) -> Any:
    """Column `j` as it will stay, and tau. A power of two keeps the squares in range."""
    tail = np.where(rows > j, x, 0)
    largest = np.maximum(abs(tail.real), abs(tail.imag)).max()
    exponent = np.frexp(np.maximum(largest, taxicab(first * 0.5)))[1]
    scale = np.ldexp(1.0, -np.clip(exponent, -1000, 1000))
    alpha, tail = first * scale, tail * scale
    beta = -np.copysign(np.sqrt(_squared(alpha) + _squared(tail).sum()), alpha.real)
    is_done = (largest == 0) & (first.imag == 0)
    reflected = np.where(rows > j, tail / (alpha - beta), beta / scale)
    return np.where(is_done | (rows < j), x, reflected), np.where(is_done, 0, (beta - alpha) / beta)


@gufunc("(m),(m),(m),(),(),()->(m)")
def _reflect(x: Any, done: Any, rows: Any, tau: Any, column: Any, j: Any) -> Any:
    v = np.where(rows == j, 1, done)
    amount = tau.conj() * np.where(rows >= j, v.conj() * x, 0).sum()
    changes = (rows >= j) & (column > j) & (tau != 0)
    return np.where(column == j, done, np.where(changes, x - v * amount, x))


def _squared(x: Any) -> Any:
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
