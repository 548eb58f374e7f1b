"""Medians and quantiles: a sort or a partition, and then our kernels."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import Array, asarray
from ..array.registry import Function, implements
from ..creation import full, is_host_data
from ..dtypes import COMPLEX128, FLOAT64, DType, as_dtype, common_type
from ..fused import ufunc
from ..scalars import WEAK_TYPES
from .integers import float_parts, is_long
from .operands import as_type, deliver, inexact, require, spread_weights, type_of


def _plotting_position(alpha: float, beta: float, n: Any, q: Any) -> Any:
    """Hyndman and Fan's family of continuous estimates."""
    return n * q + (alpha + q * (1 - alpha - beta)) - 1


def _halfway(position: Any) -> Any:
    return (np.floor(position) + np.ceil(position)) / 2


# Where the fraction q lies among n sorted values, counted from 0.
_Position = Callable[[Any, Any], Any]
_PICKING: dict[str, _Position] = {
    "inverted_cdf": lambda n, q: np.ceil(n * q - 1),
    "closest_observation": lambda n, q: np.rint(n * q) - 1,
    "lower": lambda n, q: np.floor((n - 1) * q),
    "higher": lambda n, q: np.ceil((n - 1) * q),
    "nearest": lambda n, q: np.rint((n - 1) * q),
}
_POSITIONS: dict[str, _Position] = _PICKING | {
    "averaged_inverted_cdf": lambda n, q: (np.ceil(n * q - 1) + np.floor(n * q)) / 2,
    "interpolated_inverted_cdf": partial(_plotting_position, 0, 1),
    "hazen": partial(_plotting_position, 0.5, 0.5),
    "weibull": partial(_plotting_position, 0, 0),
    "linear": lambda n, q: (n - 1) * q,
    "median_unbiased": partial(_plotting_position, 1 / 3, 1 / 3),
    "normal_unbiased": partial(_plotting_position, 3 / 8, 3 / 8),
    "midpoint": lambda n, q: _halfway((n - 1) * q),
}


def _lerp(low: Any, high: Any, t: Any) -> Any:
    # From the nearer end, so that it is monotonic in t. A weighted mean serves where a gap is
    # infinite, and rounds only once halfway.
    gap = high - low
    near = np.where(t < 0.5, low + gap * t, high - gap * (1 - t))
    mixed = np.where(np.isfinite(gap) & (t != 0.5), near, low * (1 - t) + high * t)
    return np.where(low == high, low, mixed)


@ufunc
def _between(low: Any, high: Any, t: Any) -> Any:
    if is_long(low):
        first, second = map(partial(_lerp, t=t), float_parts(low), float_parts(high))
        return first + second
    wide = COMPLEX128 if as_dtype(low.dtype).kind == "c" else FLOAT64
    return _lerp(low.astype(wide), high.astype(wide), t)


def _of_rows(rows: Any, q: Any, method: str, skips_nan: bool) -> Any:
    """A row of quantiles for each row. Putting a row in order leaves its NaNs last."""
    floats, count = type_of(rows).kind in "fc", rows.shape[1]
    if floats and skips_nan:
        count = np.maximum(count - np.count_nonzero(np.isnan(rows), 1, keepdims=True), 1)
    position = _POSITIONS[method](count, q).clip(0, count - 1)
    roundings = [np.floor] if method in _PICKING else [np.floor, np.ceil]
    ranks = [rounding(position).astype(np.int64) for rounding in roundings]
    if isinstance(position, np.ndarray):  # the ranks do not depend on an Array's values
        rows = np.partition(rows, np.union1d(ranks, count - 1))
        values, *above = (rows[:, rank[0]] for rank in ranks)
    else:
        rows = np.sort(rows)
        values, *above = (np.take_along_axis(rows, rank, 1) for rank in ranks)
    if above:
        values = _between(values, *above, position - ranks[0])
    return values if skips_nan or not floats else _unless_nan(rows, values)


def _of_weighted_rows(rows: Any, weights: Any, q: Any, q_type: DType, skips_nan: bool) -> Any:
    """For each fraction, the first value at which the weights so far reach it."""
    require(~(weights < 0), ValueError, "quantile: the weights must not be negative")
    order = np.argsort(rows)
    rows, weights = (np.take_along_axis(x, order, 1) for x in (rows, weights))
    if skips_nan:  # a row of only NaN keeps its weights, and gives NaN
        weights = np.where(np.isnan(rows) & ~np.isnan(rows[:, :1]), 0, weights)
    totals = weights.cumsum(1, FLOAT64)
    shares = as_type(totals / totals[:, -1:], q_type)
    require(
        ~np.isnan(shares[:, -1]),
        ValueError,
        "quantile: the weights must have a finite sum that is not 0",
    )
    ranks: Any = full((len(rows), q.size), 0, device=rows.device)
    for i in range(q.size):
        ranks[:, i] = np.count_nonzero((shares < q[0, i]) | (totals == 0), 1)
    values = np.take_along_axis(rows, ranks, 1)
    return values if skips_nan or type_of(rows).kind != "f" else _unless_nan(rows, values)


def _unless_nan(rows: Any, values: Any) -> Any:
    return np.where(np.isnan(rows[:, -1].reshape(-1, 1)), math.nan, values)


def _along(
    estimate: Function, arrays: list[Array], q: Any, axis: Any, keepdims: bool, dtype: DType
) -> Any:
    """`estimate(*rows, q)` of the slices along `axis`. `q` holds fractions, in float64."""
    a = arrays[0]
    axes = tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)
    rest = [i for i in range(a.ndim) if i not in axes]
    shape, length = [a.shape[i] for i in rest], math.prod(a.shape[i] for i in axes)
    rows = [x.transpose([*rest, *axes]).reshape(math.prod(shape), length) for x in arrays]
    if length:
        values = estimate(*rows, q.reshape(1, q.size))
    else:
        values = full((len(rows[0]), q.size), math.nan, inexact(dtype), device=a.device)
    kept = [1 if i in axes else extent for i, extent in enumerate(a.shape)] if keepdims else shape
    return values.T.astype(dtype if length else values.dtype, "C").reshape([*q.shape, *kept])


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
        a, given = asarray(a), np.asarray(q) if is_host_data(q) else asarray(q)
        dtype, q_type = type_of(a), inexact(as_dtype(given.dtype))
        if "c" in (dtype.kind, q_type.kind):
            raise TypeError(f"{name} takes real numbers")
        if method not in _POSITIONS:
            raise ValueError(f"{name}: method is one of {', '.join(_POSITIONS)}; got {method!r}")
        fractions = given.astype(np.float64) / whole
        require(
            (fractions >= 0) & (fractions <= 1),
            ValueError,
            f"{name}: q must be in the range [0, {whole}]",
        )
        if method == "linear" and whole == 1 and given.dtype.kind in "iu" and weights is None:
            method = "lower"  # as in NumPy, the ends are elements, of their own type
        if method not in _PICKING:
            dtype = inexact(dtype) if type(q) in WEAK_TYPES else common_type(dtype, q_type)
        if weights is None:
            arrays, estimate = [a], partial(_of_rows, method=method, skips_nan=skips_nan)
        elif method == "inverted_cdf":
            axes = None if axis is None else normalize_axis_tuple(axis, a.ndim)
            spread: Any = spread_weights(name, asarray(weights), a.shape, axes)
            arrays = [a, asarray(np.broadcast_to(spread, a.shape))]
            estimate = partial(_of_weighted_rows, q_type=q_type, skips_nan=skips_nan)
        else:
            raise ValueError(f"{name}: only method='inverted_cdf' takes weights; got {method!r}")
        return deliver(name, _along(estimate, arrays, fractions, axis, keepdims, dtype), out)


def _median(theirs: Function, *, skips_nan: bool) -> None:
    @implements(theirs)
    def median(
        a: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Any:
        a, estimate = asarray(a), partial(_of_rows, method="midpoint", skips_nan=skips_nan)
        result = _along(estimate, [a], np.array(0.5), axis, keepdims, inexact(type_of(a)))
        return deliver(theirs.__name__, result, out)


_quantile(np.quantile, 1, skips_nan=False)
_quantile(np.nanquantile, 1, skips_nan=True)
_quantile(np.percentile, 100, skips_nan=False)
_quantile(np.nanpercentile, 100, skips_nan=True)
_median(np.median, skips_nan=False)
_median(np.nanmedian, skips_nan=True)
