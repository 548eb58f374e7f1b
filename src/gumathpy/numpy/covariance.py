"""Covariances and correlations, as matrix products."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..array.registry import implements
from ..dtypes import FLOAT64, as_dtype, common_type
from ..graph.repeating import warn
from .averages import power_of_two_below
from .integers import difference, is_long
from .operands import as_type, require, shared_type, together, type_of


def _in_double(name: str, *operands: Any, rowvar: bool, dtype: Any) -> list[Array]:
    arrays = together(name, *operands)
    common = common_type(shared_type(arrays), FLOAT64) if dtype is None else as_dtype(dtype)
    if common.kind not in "fc":
        raise TypeError(f"{name}: dtype must be a float or complex type; got {common}")
    # A shift changes no covariance, and lets float64 hold large integers that lie close together.
    arrays = [
        _from_first(x, rowvar, i > 0) if is_long(x) and x.ndim else x for i, x in enumerate(arrays)
    ]
    return [as_type(as_type(x, common), common.working) for x in arrays]


def _from_first(x: Array, rowvar: bool, is_y: bool) -> Any:
    return difference(x, x[..., :1] if rowvar or (len(x) == 1 and is_y) else x[:1])


@implements(np.cov)
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: Any = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> Any:
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"cov: ddof must be an integer; got {ddof}")
    rows = _variables("cov", m, y, rowvar, dtype)
    lost = int(not bias) if ddof is None else int(ddof)
    if fweights is None and aweights is None:
        scaled, units = _covariances(rows, lost)
    else:
        scaled, units = _weighted_covariances(rows, lost, fweights, aweights)
    return _rounded(scaled * np.minimum(units, units.T) * np.maximum(units, units.T), dtype)


def _weighted_covariances(rows: Any, lost: int, fweights: Any, aweights: Any) -> tuple[Any, Any]:
    """As `_covariances`. The scale of `aweights` cancels."""
    counts, trust = (
        _weights(name, given, rows.shape[1])
        for name, given in (("fweights", fweights), ("aweights", aweights))
    )
    if fweights is not None:
        require(counts == counts.round(), TypeError, "cov: fweights must be whole numbers")
    trust = trust if aweights is None else trust / power_of_two_below(trust, 0)
    weights = counts * trust
    total = weights.sum()
    # With one degree lost, this is the sum over pairs of different samples, which cannot cancel.
    before = np.cumulative_sum(weights[:-1], include_initial=True)
    pairs = (weights * (2 * before + (counts - 1) * trust)).sum()
    freedom = np.maximum(pairs - (lost - 1) * (weights * trust).sum(), 0) / total if lost else total
    rows = rows / (units := power_of_two_below(rows, 1))
    rows = rows - np.average(rows, axis=1, weights=weights, keepdims=True)
    return rows @ _adjoint(rows * weights) / freedom, units


@implements(np.corrcoef)
def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> Any:
    result, _ = _covariances(_variables("corrcoef", x, y, rowvar, dtype), 1)
    if len(result) == 1:
        return _rounded(result / result, dtype)[()]
    deviations = np.sqrt(result.diagonal().real)
    result = result / deviations[:, None] / deviations
    for part in (result.real, result.imag) if type_of(result).kind == "c" else (result,):
        part.clip(-1, 1, out=part)
    return _rounded(result, dtype)


def _variables(name: str, m: Any, y: Any, rowvar: bool, dtype: Any) -> Any:
    """A row of samples for each variable."""
    samples = _in_double(name, *([m] if y is None else [m, y]), rowvar=rowvar, dtype=dtype)
    if any(x.ndim > 2 for x in samples):
        raise ValueError(f"{name} takes arrays of at most 2 dimensions")
    first, *others = (np.atleast_2d(x if rowvar else x.T) for x in samples)
    if not others or not len(first):
        return first
    is_one_row = samples[1].shape[:1] == (1,)  # NumPy takes that for a variable, whatever `rowvar`
    return np.concatenate([first, np.atleast_2d(samples[1]) if is_one_row else others[0]])


def _covariances(rows: Any, lost: int) -> tuple[Any, Any]:
    """Those of the rows in units that keep every sum in range, and a column of the units."""
    freedom = rows.shape[1] - lost
    if freedom <= 0 and len(rows):
        warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=4)
    rows = rows / (units := power_of_two_below(rows, 1))
    rows -= rows.mean(1, keepdims=True)
    return rows @ _adjoint(rows) / max(freedom, 0), units


def _adjoint(x: Array) -> Any:
    return x.T.conj() if type_of(x).kind == "c" else x.T


def _rounded(matrix: Array, dtype: Any) -> Any:
    return (matrix if dtype is None else as_type(matrix, as_dtype(dtype))).squeeze()


def _weights(name: str, given: Any, count: int) -> Any:
    if given is None:
        return 1.0
    weights = as_type(given, FLOAT64)
    if weights.shape != (count,):
        raise RuntimeError(f"cov: {count} samples need as many {name}; got shape {weights.shape}")
    require(~(weights < 0), ValueError, f"cov: {name} cannot be negative")
    return weights
