"""Histograms: each value's bin, and then a count or a sum."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import implements
from ..dtypes import FLOAT64, INT64, common_type
from ..graph.ranges import within
from .bins import Bins, Use, bins_for
from .counting import binned_counts, binned_sums
from .integers import difference
from .operands import as_type, place_of, type_of


def _weights(weights: Any, shape: tuple[int, ...]) -> Array | None:
    if weights is None:
        return None
    if (given := asarray(weights)).shape != shape:
        raise ValueError(f"histogram: weights must have shape {shape}; got {given.shape}")
    return given.ravel()


def _counts(columns: list[Any], bins: list[Bins], weights: Array | None, density: Any) -> Any:
    if len(columns) == 1 and weights is None and bins[0].places is None:
        # A sort is quicker than a search for each value.
        ordered: Any = np.sort(columns[0])
        edges = bins[0].edges
        below = ordered.searchsorted(edges[:-1]), ordered.searchsorted(edges[-1:], "right")
        counts = np.diff(np.concatenate(below))
    else:
        counts = _binned(columns, bins, weights, keeps_integers=not density and len(columns) == 1)
    if not density:
        return counts
    total, widths = counts.sum(), [difference(own.edges[1:], own.edges[:-1]) for own in bins]
    for width in np.meshgrid(*widths, indexing="ij", sparse=True):
        counts = counts / width
    return counts / total


def _binned(
    columns: list[Array], bins: list[Bins], weights: Array | None, *, keeps_integers: bool
) -> Any:
    shape = [len(own.edges) + 1 for own in bins]
    flat = bins[0].place_of(columns[0])
    for x, own, extent in zip(columns[1:], bins[1:], shape[1:]):
        flat = as_type(flat, INT64) * extent + own.place_of(x)
    within(flat, math.prod(shape))
    if weights is None:
        counts = binned_counts(flat, math.prod(shape))
    else:
        dtype = type_of(weights)
        dtype = dtype if keeps_integers and dtype.is_integer else common_type(dtype, FLOAT64)
        counts = binned_sums(flat, weights, math.prod(shape), dtype)
    return counts[1:-1] if len(shape) == 1 else counts.reshape(shape)[(slice(1, -1),) * len(shape)]


def _bins(a: Array, bins: Any, limits: Any, weights: Any, use: Use) -> Bins:
    if isinstance(bins, str) and weights is not None:
        raise TypeError(f"histogram: bins={bins!r} cannot estimate from weighted data")
    return bins_for(a, bins, limits, place_of("histogram", a, bins, weights), use)


@implements(np.histogram_bin_edges)
def bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Any:
    a = asarray(a)
    return _bins(a.ravel(), bins, range, _weights(weights, a.shape), "edges").edges


@implements(np.histogram)
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    a = asarray(a)
    weights, a = _weights(weights, a.shape), a.ravel()
    found = _bins(a, bins, range, weights, "histogram")
    counts = _counts([a], [found], weights, density)
    return counts if density or weights is None else as_type(counts, type_of(weights)), found.edges


@implements(np.histogramdd)
def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    place = place_of("histogramdd", sample, bins, weights)
    points: Any = asarray(sample, device=place)
    columns: Any = list(np.atleast_2d(points.T if hasattr(sample, "shape") else points))
    bins = bins if isinstance(bins, list | tuple) or np.ndim(bins) else [bins] * len(columns)
    ranges = [None] * len(columns) if range is None else range
    if not len(bins) == len(ranges) == len(columns):
        raise ValueError(f"histogramdd: bins and range must have {len(columns)} entries")
    found = [bins_for(*each, place, "axis") for each in zip(columns, bins, ranges)]
    counts = _counts(columns, found, _weights(weights, columns[0].shape), density)
    return counts.astype(FLOAT64), [own.edges for own in found]


@implements(np.histogram2d)
def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    if (isinstance(bins, list | tuple) or np.ndim(bins)) and len(bins) not in (1, 2):
        bins = [bins, bins]
    counts, edges = histogramdd([asarray(x), asarray(y)], bins, range, density, weights)
    return counts, *edges
