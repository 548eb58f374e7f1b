"""Counts, histograms and packed bits.

On a GPU a histogram is a search and a count, because CuPy's own counts NaN, and integers beyond
the last edge.
"""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.conversion import check_cast
from ..array.registry import implements
from ..dtypes import BFLOAT16, FLOAT64
from .handover import hand_over, on_cpu_only, refusal, uses_numpy
from .operands import as_indices, as_type, place_of, setting, type_of


@implements(np.bincount)
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    if weights is not None:
        check_cast(type_of(asarray(weights)), FLOAT64, "safe")
        weights = as_type(weights, FLOAT64)
    return hand_over(np.bincount, as_indices("bincount", x), weights, operator.index(minlength))


@implements(np.histogram_bin_edges)
def bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Any:
    a, place = asarray(a), place_of("histogram", a, bins, weights)
    if uses_numpy(place):
        return on_cpu_only(np.histogram_bin_edges, (a, bins, range, weights), {}, a)
    if isinstance(bins, str):
        raise refusal(np.histogram, f"bins={bins!r}")
    if np.ndim(bins):
        edges = asarray(bins, device=place)
        if edges.ndim != 1 or (edges[:-1] > edges[1:]).any():
            raise ValueError("histogram: bins must be a vector that increases monotonically")
        return edges
    ends = setting([a.min(), a.max()]) if range is None and a.size else []
    sample = np.array(ends, np.float32 if type_of(a) is BFLOAT16 else a.dtype)
    return asarray(np.histogram_bin_edges(sample, setting(bins), setting(range)), device=place)


def _counts(columns: list[Array], edges: list[Any], weights: Any, density: Any) -> Any:
    # Each axis has a bin before its first edge and one after its last, where NaN goes too.
    shape, flat = [len(own) + 1 for own in edges], 0
    for x, own, extent in zip(columns, edges, shape):
        flat = flat * extent + own.searchsorted(x, "right") - (x == own[-1])
    counts = bincount(flat, weights, math.prod(shape)).reshape(shape)[(slice(1, -1),) * len(shape)]
    if not density:
        return counts
    total = counts.sum()
    for widths in np.meshgrid(*map(np.diff, edges), indexing="ij", sparse=True):
        counts = counts / widths
    return counts / total


@implements(np.histogram)
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    a = asarray(a)
    weights = None if weights is None else asarray(weights)
    if weights is not None and weights.shape != a.shape:
        raise ValueError("histogram: weights must have the array's shape")
    if uses_numpy(place_of("histogram", a, bins, weights)):
        counts, edges = on_cpu_only(np.histogram, (a, bins, range, density, weights), {}, a)
        edges = asarray(bins) if np.ndim(bins) else edges
    else:
        edges = bin_edges(a, bins, range, weights)
        counts = _counts(
            [a.ravel()], [edges], None if weights is None else weights.ravel(), density
        )
    return counts if density or weights is None else as_type(counts, type_of(weights)), edges


@implements(np.histogramdd)
def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    place = place_of("histogramdd", sample, bins, weights)
    points = asarray(sample, device=place)
    if uses_numpy(place):
        return on_cpu_only(np.histogramdd, (sample, bins, range, density, weights), {}, points)
    columns: Any = list(np.atleast_2d(points.T if hasattr(sample, "shape") else points))
    bins = bins if isinstance(bins, list | tuple) or np.ndim(bins) else [bins] * len(columns)
    ranges = [None] * len(columns) if range is None else range
    edges = [bin_edges(*each) for each in zip(columns, bins, ranges, strict=True)]
    return _counts(columns, edges, weights, density).astype(FLOAT64), edges


@implements(np.histogram2d)
def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    if (isinstance(bins, list | tuple) or np.ndim(bins)) and len(bins) != 2:
        bins = [bins, bins]
    counts, edges = histogramdd(asarray([x, y]).T, bins, range, density, weights)
    return counts, *edges


@implements(np.packbits)
def packbits(a: Array, /, axis: int | None = None, bitorder: str = "big") -> Any:
    return hand_over(np.packbits, a, axis=axis, bitorder=bitorder)


@implements(np.unpackbits)
def unpackbits(a: Array, /, axis: Any = None, count: Any = None, bitorder: str = "big") -> Any:
    counted = {} if count is None else {"count": count}
    return hand_over(np.unpackbits, a, axis=axis, bitorder=bitorder, **counted)
