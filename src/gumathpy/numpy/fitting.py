"""Ranks, pseudo-inverses and polynomial fits, from `svd` and `lstsq`."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from ..array import asarray
from ..array.registry import implements
from ..dtypes import FLOAT64, common_type
from ..reproducibility import check_may_hand_over
from ..ufuncs.methods import ABSENT
from .operands import as_type, inexact, together, type_of


def _cutoff(values: Any, relative: Any) -> Any:
    """For each stack of singular values, the size up to which they count as 0."""
    return values.max(-1, keepdims=True, initial=0) * asarray(relative)[..., None]


@implements(np.linalg.matrix_rank)
def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank takes tol= or rtol=, not both")
    if (a := asarray(A)).ndim < 2:
        return a.any().astype("int64")
    check_may_hand_over("numpy.linalg.matrix_rank")
    dtype = inexact(type_of(a)).working
    values = np.linalg.svd(as_type(a, dtype), compute_uv=False, hermitian=hermitian)
    if tol is None:
        least = _cutoff(values, max(a.shape[-2:]) * dtype.epsilon if rtol is None else rtol)
    else:
        least = asarray(tol)[..., None]
    return np.count_nonzero(values > least, -1)


@implements(np.linalg.pinv)
def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = ABSENT) -> Any:
    check_may_hand_over("numpy.linalg.pinv")
    dtype = inexact(type_of(a := asarray(a)))
    if rcond is not None and rtol is not ABSENT:
        raise ValueError("pinv takes rcond= or rtol=, not both")
    if rcond is None:
        rcond = 1e-15 if rtol is ABSENT else rtol
    u, s, vh = np.linalg.svd(as_type(a, dtype.working), full_matrices=False, hermitian=hermitian)
    least = _cutoff(s, max(a.shape[-2:]) * dtype.working.epsilon if rcond is None else rcond)
    inverses = np.where(s > least, 1 / s, 0)
    return as_type((vh.mT @ (inverses[..., None] * u.mT)).conj(), dtype)


@implements(np.polyfit)
def polyfit(
    x: Any, y: Any, deg: int, rcond: Any = None, full: bool = False, w: Any = None, cov: Any = False
) -> Any:
    check_may_hand_over("numpy.polyfit")
    given = together("polyfit", x, y)
    x, y = (as_type(z, common_type(type_of(z), FLOAT64)) for z in given)
    if (order := int(deg) + 1) < 1:
        raise ValueError(f"polyfit: the degree must not be negative; got {deg}")
    if x.ndim != 1 or not x.size or y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(f"polyfit takes shapes (n,) and (n,) or (n, k); got {x.shape}, {y.shape}")
    rcond = len(x) * FLOAT64.epsilon if rcond is None else rcond
    powers: Any = np.vander(x, order)
    if w is not None:
        if (w := as_type(w, FLOAT64)).shape != x.shape:
            raise TypeError(f"polyfit: w must have the shape of x, {x.shape}; got {w.shape}")
        powers, y = powers * w[:, None], (y.T * w).T
    lengths = np.linalg.norm(powers, axis=0)  # columns of length 1 are better conditioned
    powers = powers / lengths
    scaled, residuals, rank, singular_values = np.linalg.lstsq(powers, y, rcond)
    coefficients = (scaled.T / lengths).T
    if full:
        return coefficients, residuals, rank, singular_values, rcond
    if rank != order:
        warnings.warn("polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=4)
    if not cov:
        return coefficients
    spread = np.linalg.inv(powers.T @ powers) / np.outer(lengths, lengths)
    if cov != "unscaled" and len(x) <= order:
        raise ValueError(f"polyfit needs more than {order} points to scale the covariance")
    factor = 1 if cov == "unscaled" else residuals / (len(x) - order)
    return coefficients, (spread if y.ndim == 1 else spread[..., None]) * factor
