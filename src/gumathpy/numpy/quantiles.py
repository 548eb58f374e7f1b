"""Medians and quantiles: a sort or a partition, and then our kernels.

CuPy's own pass over NaN, and have no forms that skip it.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import Array, asarray
from ..array.registry import implements
from ..creation import full
from ..dtypes import COMPLEX128, FLOAT64, INT64, DType, as_dtype, common_type
from ..fused import ufunc
from ..scalars import WEAK_TYPES
from .handover import Function, on_cpu_only, uses_numpy
from .operands import as_type, deliver, inexact, place_of, type_of

_ROUNDINGS = {"lower": np.floor, "higher": np.ceil, "nearest": np.rint}


@ufunc
def _between(low: Any, high: Any, t: Any) -> Any:
    wide = COMPLEX128 if as_dtype(low.dtype).kind == "c" else FLOAT64
    low, high = low.astype(wide), high.astype(wide)
    # From the nearer end, so that it is monotonic in t. A weighted mean serves where a gap is
    # infinite, and rounds only once halfway.
    gap = high - low
    near = np.where(t < 0.5, low + gap * t, high - gap * (1 - t))
    mixed = np.where(np.isfinite(gap) & (t != 0.5), near, low * (1 - t) + high * t)
    return np.where(low == high, low, mixed)


def _quantiles(
    a: Array, q: Any, axis: Any, keepdims: bool, method: str, dtype: DType, *, skips_nan: bool
) -> Any:
    """`q` holds fractions, in float64."""
    axes = tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)
    rest = [i for i in range(a.ndim) if i not in axes]
    shape, length = [a.shape[i] for i in rest], math.prod(a.shape[i] for i in axes)
    rows = a.transpose([*rest, *axes]).reshape(math.prod(shape), length)
    if length:
        values = _of_rows(rows, q.reshape(1, q.size), method, skips_nan)
    else:
        values = full((len(rows), q.size), math.nan, inexact(dtype), device=a.device)
    kept = [1 if i in axes else extent for i, extent in enumerate(a.shape)] if keepdims else shape
    return values.T.astype(dtype if length else values.dtype, "C").reshape([*q.shape, *kept])


def _of_rows(rows: Any, q: Any, method: str, skips_nan: bool) -> Any:
    """A row of quantiles for each row. Putting a row in order leaves its NaNs last."""
    floats, last = type_of(rows).kind in "fc", rows.shape[1] - 1
    if floats and skips_nan:
        last = np.maximum(last - np.count_nonzero(np.isnan(rows), 1, keepdims=True), 0)
    position = asarray(q * last)
    roundings = [_ROUNDINGS[method]] if method in _ROUNDINGS else [np.floor, np.ceil]
    ranks: list[Any] = [as_type(rounding(position), INT64) for rounding in roundings]
    if np.ndim(last) or not uses_numpy(place_of("quantile", rows, q)):
        rows = np.sort(rows)
    else:
        rows = np.partition(rows, np.union1d([rank.to_numpy() for rank in ranks], last))
    values, *above = (np.take_along_axis(rows, rank, 1) for rank in ranks)
    if above:
        values = _between(values, *above, 0.5 if method == "midpoint" else position - ranks[0])
    if floats and not skips_nan:
        np.copyto(values, math.nan, where=np.isnan(rows[:, -1:]))
    return values


def _quantile(theirs: Function, whole: int, *, skips_nan: bool) -> None:
    name = theirs.__name__

    @implements(theirs)
    def quantile(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: Any = None,
    ) -> Any:
        a = asarray(a)
        if weights is not None or method not in (*_ROUNDINGS, "linear", "midpoint"):
            settings = {"method": method, "keepdims": keepdims, "weights": weights}
            result = on_cpu_only(theirs, (a, q, axis), settings, a, f"method={method!r}")
            return deliver(name, result, out)
        given = asarray(q)
        if "c" in (type_of(a).kind, type_of(given).kind):
            raise TypeError(f"{name} takes real numbers")
        fractions = as_type(given, FLOAT64) / whole
        if not ((fractions >= 0) & (fractions <= 1)).all():
            raise ValueError(f"{name}: q must be in the range [0, {whole}]")
        dtype = type_of(a)
        if method not in _ROUNDINGS:
            weak = type(q) in WEAK_TYPES
            dtype = inexact(dtype) if weak else common_type(dtype, inexact(type_of(given)))
        result = _quantiles(a, fractions, axis, keepdims, method, dtype, skips_nan=skips_nan)
        return deliver(name, result, out)


def _median(theirs: Function, *, skips_nan: bool) -> None:
    @implements(theirs)
    def median(
        a: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Any:
        a = asarray(a)
        arguments = np.array(0.5), axis, keepdims, "midpoint", inexact(type_of(a))
        return deliver(theirs.__name__, _quantiles(a, *arguments, skips_nan=skips_nan), out)


_quantile(np.quantile, 1, skips_nan=False)
_quantile(np.nanquantile, 1, skips_nan=True)
_quantile(np.percentile, 100, skips_nan=False)
_quantile(np.nanpercentile, 100, skips_nan=True)
_median(np.median, skips_nan=False)
_median(np.nanmedian, skips_nan=True)
