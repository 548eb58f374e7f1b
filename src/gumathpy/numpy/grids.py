"""Arrays of indices and coordinates, and `r_` and `c_`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import Function, implements
from ..creation import arange, empty, ones
from .describing import result_type
from .operands import arrays_in, place_of, setting, weak_or_array


def _spread(axes: list[Any], dtype: Any, device: str, *, sparse: bool) -> Any:
    """A grid from the coordinates along each axis."""
    shape = [len(axis) for axis in axes]
    views = [
        asarray(axis, dtype, device).reshape([n if i == k else 1 for i, n in enumerate(shape)])
        for k, axis in enumerate(axes)
    ]
    if sparse:
        return tuple(views)
    grid = empty((len(shape), *shape), dtype, device=device)
    for k, view in enumerate(views):
        grid[k] = view
    return grid


@implements(np.indices, like=True)
def indices(dimensions: Any, dtype: Any = int, sparse: bool = False, *, device: str) -> Any:
    if min(dimensions := tuple(dimensions), default=0) < 0:
        raise ValueError(f"indices: the dimensions must not be negative; got {dimensions}")
    return _spread([arange(n, device=device) for n in dimensions], dtype, device, sparse=sparse)


@implements(np.fromfunction, like=True)
def fromfunction(
    function: Function, shape: Any, *, dtype: Any = float, device: str, **keywords: Any
) -> Any:
    return function(*indices(shape, dtype, device=device), **keywords)


@implements(np.diag_indices, like=True)
def diag_indices(n: int, ndim: int = 2, *, device: str) -> Any:
    return (arange(n, device=device),) * ndim


@implements(np.diag_indices_from)
def diag_indices_from(arr: Array) -> Any:
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ValueError(f"diag_indices_from takes a square or a cube; got shape {arr.shape}")
    return diag_indices(len(arr), arr.ndim, device=arr.device)


@implements(np.mask_indices, like=True)
def mask_indices(n: int, mask_func: Function, k: int = 0, *, device: str) -> Any:
    return np.nonzero(mask_func(ones((n, n), int, device=device), k))


def _triangle(upper: bool, n: int, k: int = 0, m: Any = None, *, device: str) -> Any:
    found = (np.triu_indices if upper else np.tril_indices)(*setting((n, k, m)))
    return tuple(asarray(x, device=device) for x in found)


def _triangle_of(upper: bool, arr: Array, k: int = 0) -> Any:
    if arr.ndim != 2:
        raise ValueError(f"a triangle's indices are those of a matrix; got shape {arr.shape}")
    return _triangle(upper, arr.shape[0], k, arr.shape[1], device=arr.device)


implements(np.triu_indices, like=True)(partial(_triangle, True))
implements(np.tril_indices, like=True)(partial(_triangle, False))
implements(np.triu_indices_from)(partial(_triangle_of, True))
implements(np.tril_indices_from)(partial(_triangle_of, False))


def _on_host(key: slice) -> slice:
    return slice(*setting((key.start, key.stop, key.step)))


@dataclass(frozen=True)
class Grid:
    """`mgrid` and `ogrid`: coordinates from slices. An imaginary step is a number of points."""

    _default: Callable[[], str]
    sparse: bool

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return asarray(np.ogrid[_on_host(key)], device=self._default())
        axes = [axis.ravel() for axis in np.ogrid[tuple(map(_on_host, key))]]
        return _spread(axes, axes[0].dtype, self._default(), sparse=self.sparse)


@dataclass(frozen=True)
class Joiner:
    """`r_` and `c_`: join arrays, numbers and slices. A first "axis,ndmin,position" says how."""

    _default: Callable[[], str]
    axis: int
    ndmin: int
    position: int
    """Where an operand's own axes start, among those that it is given to reach `ndmin`."""

    def __getitem__(self, key: Any) -> Any:
        items = list(key) if isinstance(key, tuple) else [key]
        how = [self.axis, self.ndmin, self.position]
        if items and isinstance(items[0], str):
            if (directive := items.pop(0)) in ("r", "c"):
                raise ValueError(f"the directive {directive!r} makes an np.matrix: use NumPy's")
            given = list(map(int, directive.split(",")))[:3]
            how[: len(given)] = given
        place = place_of("r_", items) if arrays_in(items) else self._default()
        parts = [weak_or_array(np.r_[_on_host(x)] if isinstance(x, slice) else x) for x in items]
        dtype = result_type(*parts)
        return np.concatenate([_raised(asarray(x, dtype, place), *how[1:]) for x in parts], how[0])


def _raised(x: Array, ndmin: int, position: int) -> Array:
    if (extra := ndmin - x.ndim) <= 0:
        return x
    start = position + extra + 1 if position < 0 else min(position, extra)
    return x.reshape((1,) * start + x.shape + (1,) * (extra - start))
