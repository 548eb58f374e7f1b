"""Factors a covariance matrix with the same bits on every device, which LAPACK's would not have."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..creation import arange, zeros
from ..dtypes import FLOAT64
from ..reproducibility import reproducible


def factor(cov: Any, *, noise: float) -> Any:
    """F with F.T @ F = cov, if that is positive semidefinite: Cholesky's method, with pivoting.

    The pivot is the variable with the greatest share of its variance left, so units do not matter.
    Once that share is down to `noise`, the rest of the rows are 0.
    """
    size, variances = len(cov), cov.diagonal()
    rows: Any = zeros((size, size), device=cov.device)
    index: Any = arange(size, device=cov.device)
    left, unit = np.maximum(variances, 0), np.maximum(variances, FLOAT64.smallest_normal)
    for k in range(size):
        pivot = (left / unit).argmax(keepdims=True)
        with reproducible():
            row = cov[pivot][0] - rows[:k, pivot][:, 0] @ rows[:k]
        # Rounding in a singular matrix can make a covariance too large for the variances left.
        bound = np.sqrt(left)
        row = np.minimum(np.maximum(row / bound[pivot], -bound), bound)
        rows[k] = np.where((left > noise * unit)[pivot], row, 0)
        left = np.where(index == pivot, 0, np.maximum(left - rows[k] * rows[k], 0))
    return rows


def reproduces(rows: Any, cov: Any, tol: float) -> bool:
    """Whether rows.T @ rows is `cov`, within tol * (1 + the product of the two deviations)."""
    deviations = np.sqrt(abs(cov.diagonal()))
    with reproducible():
        error = abs(rows.T @ rows - cov)
    return bool((error <= tol * (1 + deviations[:, None] * deviations)).all())
