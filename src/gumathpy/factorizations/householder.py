"""QR by Householder's reflections.

A panel's reflections are applied together, as I - V T V* (Schreiber and Van Loan).
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..creation import arange, empty
from .panels import PANEL, is_one_sweep, substitute, sweep
from .programs import reflections


class Reflectors(NamedTuple):
    """Q is the product of the I - tau v v*."""

    factors: Array
    """R, and below it each v without its leading 1."""
    tau: Array

    def q(self, count: int) -> Array:
        """The first `count` columns of Q."""
        *stack, m, _ = self.factors.shape
        rows = arange(m, device=self.tau.device)
        q = empty((*stack, m, count), self.tau.dtype, device=self.tau.device)
        q[...] = rows[:, None] == rows[:count]
        for start in reversed(range(0, self.tau.shape[-1], PANEL)):
            v, t = self.block(start, rows)
            rest = q[..., start:, start:]
            rest -= v @ (t @ (v.conj().mT @ rest))
        return q

    def block(self, start: int, numbers: Array) -> tuple[Array, Array]:
        """A panel's V and T. With G the part of V* V above the diagonal, (I + tau G) T = tau."""
        tau = self.tau[..., start : start + PANEL, None]
        rows, columns = numbers[: len(numbers) - start, None], numbers[: tau.shape[-2]]
        panel = self.factors[..., start:, start : start + len(columns)]
        v: Any = np.where(rows > columns, panel, rows == columns)
        diagonal: Any = np.where(columns[:, None] == columns, tau, 0)
        return v, substitute(tau * (v.conj().mT @ v), diagonal, upper=True, unit=True)


def householder(a: Array) -> Reflectors:
    if is_one_sweep(a):
        return Reflectors(*sweep(reflections, a)[:2])
    *stack, m, n = a.shape
    count, rows = min(m, n), arange(m, device=a.device)
    factors, tau = result = Reflectors(a.copy(), empty((*stack, count), a.dtype, device=a.device))
    for start in range(0, count, PANEL):
        stop = min(start + PANEL, count)
        panel = factors[..., start:, start:stop]
        panel[...], tau[..., start:stop], _ = sweep(reflections, panel)
        if stop < n:
            (v, t), rest = result.block(start, rows), factors[..., start:, stop:]
            rest -= v @ (t.conj().mT @ (v.conj().mT @ rest))
    return result
