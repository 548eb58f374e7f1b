"""Factors a covariance matrix with the same bits on every device, which LAPACK's would not have."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..creation import arange, zeros
from ..dtypes import FLOAT64
from ..graph.scopes import graphs
from ..reproducibility import reproducible

TOLERANCE = 1e-8


def closest_factor(cov: Any, *, noise: float) -> tuple[Any, Any]:
    """A `factor` F, and abs(F.T @ F - cov). Both are NaN unless `cov` is finite.

    Pivots by share suit errors that are relative to each variance. A difference, such as a
    posterior, has errors of one size throughout, which only the largest pivots do not magnify.
    """
    rows = factor(cov, noise=noise)
    error, misfit = _errors(rows, cov)
    if not graphs and misfit <= TOLERANCE:  # a recording must hold for any values
        return rows, error
    other = factor(cov, noise=noise, by_share=False)
    other_error, other_misfit = _errors(other, cov)
    is_better, is_finite = (misfit > TOLERANCE) & (other_misfit < misfit), np.isfinite(cov).all()
    rows, error = np.where(is_better, other, rows), np.where(is_better, other_error, error)
    return np.where(is_finite, rows, np.nan), np.where(is_finite, error, np.nan)


def factor(cov: Any, *, noise: float, by_share: bool = True) -> Any:
    """F with F.T @ F = cov, if that is positive semidefinite: Cholesky's method, with pivoting.

    The pivot is the variable with the most variance left; or, `by_share`, with the greatest share
    of its own, so that units do not matter. A pivot whose share is down to `noise` gives zeros.
    """
    size, variances = len(cov), cov.diagonal()
    rows: Any = zeros((size, size), device=cov.device)
    index: Any = arange(size, device=cov.device)
    left, unit = np.maximum(variances, 0), np.maximum(variances, FLOAT64.smallest_normal)
    for k in range(size):
        pivot = (left / unit if by_share else left).argmax(keepdims=True)
        with reproducible():
            row = cov[pivot][0] - rows[:k, pivot][:, 0] @ rows[:k]
        # Rounding in a singular matrix can make a covariance too large for the variances left.
        deviations = np.sqrt(left)
        root = deviations[pivot]
        bound = deviations if by_share else root
        row = np.minimum(np.maximum(row / root, -bound), bound)
        rows[k] = np.where((left > noise * unit)[pivot], row, 0)
        left = np.where(index == pivot, 0, np.maximum(left - rows[k] * rows[k], 0))
    return rows


def is_within(error: Any, cov: Any, tol: float) -> bool:
    """Whether each error is at most tol * (1 + the product of the two deviations)."""
    return bool((error <= tol * (1 + _scales(cov))).all())


def _errors(rows: Any, cov: Any) -> tuple[Any, Any]:
    """Each element's error, and the worst as `is_within` weighs them, or more if `cov` is tiny."""
    with reproducible():
        error = abs(rows.T @ rows - cov)
    scales = _scales(cov)
    floor = np.minimum(scales.max(initial=FLOAT64.smallest_normal), 1)
    return error, (error / (floor + scales)).max(initial=0)


def _scales(cov: Any) -> Any:
    deviations = np.sqrt(abs(cov.diagonal()))
    return deviations[:, None] * deviations
