"""What the factorizations share: how matrices are split, and triangular systems."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..creation import empty
from ..fused import ufunc

PANEL = 16
"""The most columns that are taken one at a time. With another width the bits would differ."""
_MANY = 16


def split(n: int) -> int:
    """About half of `n` columns, in whole panels."""
    return -(-n // (2 * PANEL)) * PANEL


def workspace(like: Array, stack: tuple[int, ...], count: int, length: int) -> Array:
    """Room for `count` vectors a matrix. The stack is innermost if that makes the longer loops."""
    is_short = length <= 2 * PANEL and np.prod(stack) >= _MANY
    if not is_short:
        return empty((*stack, count, length), like.dtype, device=like.device)
    room = empty((count, length, *stack), like.dtype, device=like.device)
    return room.transpose(*range(2, room.ndim), 0, 1)


def columns_of(a: Array) -> Array:
    """A copy of `a.mT`."""
    columns = workspace(a, a.shape[:-2], a.shape[-1], a.shape[-2])
    columns[...] = a.mT
    return columns


def taxicab(x: Any) -> Any:
    """LAPACK's measure of size, which needs no square root."""
    return abs(x.real) + abs(x.imag) if x.dtype.kind == "c" else abs(x)


@ufunc
def _less_product(x: Any, a: Any, b: Any) -> Any:
    return x - a * b


def substitute(a: Array, b: Array, *, lower: bool, unit: bool) -> None:
    """Replace `b` by the solution of a x = b, for a triangle of `a`, which broadcasts."""
    n = a.shape[-1]
    if n > PANEL:
        halves = slice(split(n)), slice(split(n), n)
        first, second = halves if lower else halves[::-1]
        substitute(a[..., first, first], b[..., first, :], lower=lower, unit=unit)
        b[..., second, :] -= a[..., second, first] @ b[..., first, :]
        substitute(a[..., second, second], b[..., second, :], lower=lower, unit=unit)
        return
    for j in range(n) if lower else reversed(range(n)):
        here, others = slice(j, j + 1), slice(j + 1, n) if lower else slice(j)
        row, rest = b[..., here, :], b[..., others, :]
        if not unit:
            row /= a[..., here, here]
        _less_product(rest, a[..., others, here], row, out=rest)
