"""Determinants, from the pivots of an LU factorization."""

from __future__ import annotations

from typing import Any

import numpy as np

from .lu import LU

_LOG2_E = 1.4426950408889634


def determinant(factored: LU) -> Any:
    """The product of the pivots, with no overflow or underflow on the way.

    Powers of two are set aside, such that the product of any run of pivots stays near 1.
    """
    pivots = factored.pivots
    sizes = _logarithms(pivots) * _LOG2_E
    totals = np.rint(np.where(np.isfinite(sizes), sizes, 0).cumsum(-1)).astype(np.int64)
    shifts = totals.copy()
    shifts[..., 1:] -= totals[..., :-1]
    product = _times_power_of_two(pivots, -shifts).prod(-1)
    return np.where((pivots == 0).any(-1), 0, _times_power_of_two(product, shifts.sum(-1)))


def log_determinant(factored: LU) -> tuple[Any, Any]:
    """The determinant's sign, and the logarithm of its modulus."""
    pivots = factored.pivots
    is_singular = (pivots == 0).any(-1)
    signs = np.sign(pivots) if pivots.dtype.kind == "c" else np.where(pivots < 0, -1.0, 1.0)
    sign, logarithm = np.sign(signs.prod(-1)), _logarithms(pivots).sum(-1)
    return np.where(is_singular, 0, sign), np.where(is_singular, -np.inf, logarithm)


def _logarithms(x: Any) -> Any:
    """Of the moduli, which may themselves be too large for a float."""
    return np.log(x).real if x.dtype.kind == "c" else np.log(abs(x))


def _times_power_of_two(x: Any, exponent: Any) -> Any:
    if x.dtype.kind != "c":
        return np.ldexp(x, exponent)
    result = x[..., None].copy()
    for part in (result.real, result.imag):
        np.ldexp(part, exponent[..., None], out=part)
    return result[..., 0]
