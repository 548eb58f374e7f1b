"""Sorting, searching and distinct values."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import Array
from ..array.registry import implements
from ..backends import get_device
from ..creation import arange, empty, ones
from ..reproducibility import is_reproducible
from ..ufuncs import sorting
from ..ufuncs.search import search
from . import ranking
from .handover import Function, comparing, computing
from .integers import fitted
from .operands import as_operand, is_traced, move_axes, require, shared_type, together, type_of

_SOONER_SORTED = 64
"""A line this short takes longer to partition."""


def _along(a: Array, axis: int | None, order: Any) -> tuple[Array, int]:
    if order is not None:
        raise ValueError("order= names fields, and an Array has none")
    return (a.ravel(), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))


def _is_stable(kind: Any, stable: Any) -> bool:
    if kind is None and stable is None:
        return False
    np.sort(np.empty(0), kind=kind, stable=stable)  # NumPy's own checks
    return bool(stable) or kind in ("stable", "mergesort")


@implements(np.sort)
def sort(
    a: Array,
    axis: Any = -1,
    kind: Any = None,
    order: Any = None,
    *,
    stable: Any = None,
    descending: Any = None,
) -> Any:
    a, axis = _along(a, axis, order)
    if type_of(a).kind != "c":  # -0 and +0 tie, but differ
        stable = _is_stable(kind, stable) or is_reproducible()
        if is_traced(a):
            return ranking.sort(a, axis, descending=bool(descending))
        return sorting.sort(a, axis, descending=bool(descending), stable=stable)
    kind = "stable" if _is_stable(kind, stable) or is_reproducible() else None
    if descending:
        return -sort(-a, axis, kind)
    return computing(np.sort, [a], axis=axis, kind=kind) if a.size else a.copy()


@implements(np.argsort)
def argsort(
    a: Array,
    axis: Any = -1,
    kind: Any = None,
    order: Any = None,
    *,
    stable: Any = None,
    descending: Any = None,
) -> Any:
    """Always stable, so that ties fall alike on every device."""
    a, axis = _along(a if a.ndim else a.ravel(), axis, order)
    _is_stable(kind, stable)
    if type_of(a).kind != "c":
        return (ranking if is_traced(a) else sorting).argsort(a, axis, descending=bool(descending))
    if not a.size:
        return empty(a.shape, "int64", device=a.device)
    return computing(np.argsort, [-a if descending else a], axis=axis, kind="stable")


def _partition(
    function: Function,
    a: Array,
    kth: Any,
    axis: Any = -1,
    kind: Any = "introselect",
    order: Any = None,
) -> Any:
    a, axis = _along(a, axis, order)
    if kind != "introselect":
        raise ValueError(f"{function.__name__}: kind is 'introselect'; got {kind!r}")
    ranks, length = np.asarray(kth.tolist() if isinstance(kth, Array) else kth), a.shape[axis]
    if ranks.size and ranks.dtype.kind not in "iu":
        raise TypeError(f"{function.__name__}: kth must hold integers; got {ranks.dtype}")
    if a.size and ((ranks < -length) | (ranks >= length)).any():
        raise ValueError(f"kth is out of bounds for {length} elements")
    # Each library leaves the rest in an order of its own.
    if (
        not a.size
        or is_reproducible()
        or is_traced(a)
        or not get_device(a.device).library().partitions
        or (function is np.partition and a.shape[axis] <= _SOONER_SORTED)
    ):
        return (sort if function is np.partition else argsort)(a, axis)
    return computing(function, [a], kth=ranks.astype(np.int64), axis=axis)


implements(np.partition)(partial(_partition, np.partition))
implements(np.argpartition)(partial(_partition, np.argpartition))


@implements(np.lexsort)
def lexsort(keys: Any, axis: int = -1) -> Any:
    first, *others = together("lexsort", *keys)
    if any(key.shape != first.shape for key in others):
        raise ValueError("lexsort: all keys need to be the same shape")
    order = argsort(first, axis)
    for key in others:
        order = np.take_along_axis(order, argsort(np.take_along_axis(key, order, axis), axis), axis)
    return order


@implements(np.searchsorted)
def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Any:
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side is 'left' or 'right'; got {side!r}")
    a = as_operand(a)
    if sorter is not None:
        if np.shape(sorter) != a.shape:
            raise ValueError("searchsorted: sorter must have the array's shape")
        a = a.take(sorter)
    v, outside = fitted(v, a)
    if a.ndim != 1:
        raise ValueError(f"searchsorted takes a sorted vector; got shape {a.shape}")
    a, v = together("searchsorted", a, v)
    if (dtype := shared_type([a, v])).kind == "c":
        return comparing(np.searchsorted, [a, v], side=side)
    if not a.size:
        return np.zeros_like(v, np.int64)
    places = search(a if a.flags.aligned else a.copy(), v, dtype, right=side == "right")
    return places if outside is None else np.where(outside, (outside > 0) * len(a), places)


@implements(np.digitize)
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    edges = as_operand(bins)
    if "c" in (type_of(as_operand(x)).kind, type_of(edges).kind):
        raise TypeError("digitize takes real numbers")
    side = "left" if right else "right"
    if edges.ndim != 1 or len(edges) < 2:
        return searchsorted(edges, x, side)
    falls = (edges[1:] < edges[:-1]).any()
    is_monotonic = ~(falls & (edges[1:] > edges[:-1]).any())
    require(
        is_monotonic, ValueError, "digitize: bins must be monotonically increasing or decreasing"
    )
    places = searchsorted(np.where(falls, edges[::-1], edges), x, side)
    return np.where(falls, len(edges) - places, places)


@implements(np.unique)
def unique(
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    wanted = {
        "return_index": return_index,
        "return_inverse": return_inverse,
        "return_counts": return_counts,
    }
    if axis is not None:
        axis = normalize_axis_index(axis, ar.ndim)
    if axis is None or ar.ndim == 1:
        return comparing(np.unique, [ar], equal_nan=equal_nan, **wanted)
    # CuPy would compare the slices one pair at a time, from the host.
    slices = move_axes(ar, axis, 0)
    rows = slices.reshape(len(slices), math.prod(slices.shape[1:]))
    order = lexsort(rows.T[::-1]) if rows.size else arange(len(rows), device=ar.device)
    rows = rows[order]
    starts = ones(len(rows), bool, device=ar.device)
    starts[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    inverse = np.empty_like(order)
    inverse[order] = starts.cumsum() - 1
    index, bounds = order[starts], np.append(starts.nonzero()[0], len(rows))
    extras = zip((index, inverse, bounds[1:] - bounds[:-1]), wanted.values())
    results = (ar.take(index, axis), *(extra for extra, asked in extras if asked))
    return results if len(results) > 1 else results[0]


def _named_unique(function: Function, *wanted: bool) -> None:
    result = type(function(np.empty(0)))
    implements(function)(lambda x: result(*unique(x, *wanted, equal_nan=False)))


_named_unique(np.unique_all, True, True, True)
_named_unique(np.unique_inverse, False, True)
_named_unique(np.unique_counts, False, False, True)
implements(np.unique_values)(partial(unique, equal_nan=False))


@implements(np.sort_complex)
def sort_complex(a: Array) -> Any:
    dtype = type_of(a)
    is_small = dtype.is_integer and dtype.itemsize <= 2
    return sort(a).astype(dtype if dtype.kind == "c" else "complex64" if is_small else "complex128")
