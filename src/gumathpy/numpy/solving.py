"""Contractions and statistics which NumPy and CuPy compute."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.conversion import check_cast
from ..array.registry import implements
from ..dtypes import FLOAT64, Casting, as_dtype, common_type
from .handover import Function, computing, hand_over, narrowed, route
from .operands import as_type, deliver, shared_type, type_of

linalg = np.linalg
route(computing, np.tensordot, np.convolve, np.correlate, operands=2)


@implements(np.einsum)
def einsum(
    *arguments: Any,
    out: Any = None,
    dtype: Any = None,
    order: str = "K",
    casting: Casting = "safe",
    optimize: Any = False,
) -> Any:
    items, count = list(arguments), len(arguments)
    places = range(1, count) if isinstance(items[0], str) else range(0, count - 1, 2)
    arrays = [asarray(items[i]) for i in places]
    common = shared_type(arrays + ([] if out is None else [asarray(out)]))
    common = common if dtype is None else as_dtype(dtype)
    for i, x in zip(places, arrays):
        check_cast(type_of(x), common, casting)
        items[i] = as_type(as_type(x, common), common.working)
    result = narrowed(hand_over(np.einsum, *items, optimize=optimize), common.working, common)
    return deliver("einsum", result.astype(common, order, copy=False), out, casting)


implements(linalg.tensordot)(lambda x1, x2, /, *, axes=2: np.tensordot(x1, x2, axes))


@implements(linalg.multi_dot)
def multi_dot(arrays: Any, *, out: Any = None) -> Any:
    """From the left."""
    if len(arrays) < 2:
        raise ValueError("multi_dot takes at least two arrays")
    return np.dot(reduce(np.dot, map(asarray, arrays[:-1])), asarray(arrays[-1]), out)


def _in_double(*operands: Any, dtype: Any = None) -> list[Array]:
    arrays = list(map(asarray, operands))
    common = common_type(shared_type(arrays), FLOAT64) if dtype is None else as_dtype(dtype)
    return [as_type(as_type(x, common), common.working) for x in arrays]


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
    if fweights is None and aweights is None:
        return _of_samples(np.cov, m, y, dtype, rowvar=rowvar, bias=bias, ddof=ddof)
    # CuPy would take the samples about their unweighted mean.
    samples = _in_double(*([m] if y is None else [m, y]), dtype=dtype)
    if any(x.ndim > 2 for x in samples):
        raise ValueError("cov takes arrays of at most 2 dimensions")
    rows: Any = np.concatenate([np.atleast_2d(x if rowvar else x.T) for x in samples])
    counts, trust = (
        _weights(name, given, rows.shape[1])
        for name, given in (("fweights", fweights), ("aweights", aweights))
    )
    if fweights is not None and (counts != counts.round()).any():
        raise TypeError("cov: fweights must be whole numbers")
    weights, lost = counts * trust, int(not bias) if ddof is None else ddof
    total = weights.sum()
    freedom = np.maximum(total - lost * (weights * trust).sum() / total, 0)
    rows = rows - np.average(rows, axis=1, weights=weights, keepdims=True)
    result = (rows @ (rows * weights).T.conj() / freedom).squeeze()
    return result if dtype is None else as_type(result, as_dtype(dtype))


def _weights(name: str, given: Any, count: int) -> Any:
    if given is None:
        return 1.0
    weights = as_type(given, FLOAT64)
    if weights.shape != (count,):
        raise RuntimeError(f"cov: {count} samples need as many {name}; got shape {weights.shape}")
    if (weights < 0).any():
        raise ValueError(f"cov: {name} cannot be negative")
    return weights


@implements(np.corrcoef)
def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> Any:
    return _of_samples(np.corrcoef, x, y, dtype, rowvar=rowvar)


def _of_samples(function: Function, x: Any, y: Any, dtype: Any, **settings: Any) -> Any:
    samples = _in_double(*([x] if y is None else [x, y]), dtype=dtype)
    result = hand_over(function, *samples, dtype=samples[0].dtype, **settings)
    return result if dtype is None else as_type(result, as_dtype(dtype))


@implements(np.polyfit)
def polyfit(
    x: Any, y: Any, deg: int, rcond: Any = None, full: bool = False, w: Any = None, cov: Any = False
) -> Any:
    x, y = _in_double(x, y)
    if w is not None:
        y, w = y.copy(), as_type(w, FLOAT64)  # CuPy weights `y` in place
    return hand_over(np.polyfit, x, y, deg, rcond, full, w, cov)
