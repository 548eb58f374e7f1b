"""Functions that give views, on any device. NumPy works out the geometry."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..array import Array, asarray
from ..array.registry import implements
from ..array.views import restrided, viewed
from ..plan.views import geometry, phantom
from .handover import Function
from .operands import as_indices, move_axes, setting, together


def _view(function: Function, first: str, *, readonly: bool = False) -> None:
    @implements(function)
    def view(*arguments: Any, **keywords: Any) -> Any:
        array, *rest = arguments or [keywords.pop(first)]
        rest, keywords = setting((rest, keywords))
        if function is np.flip and not array.ndim:  # NumPy would give a scalar
            return viewed(array, lambda x: x[...])
        return viewed(array, lambda x: function(x, *rest, **keywords), readonly=readonly)


_function: Function
for _function in (np.expand_dims, np.moveaxis, np.rollaxis, np.squeeze, np.swapaxes):
    _view(_function, "a")
for _function in (np.flip, np.fliplr, np.flipud, np.rot90):
    _view(_function, "m")
_view(np.matrix_transpose, "x")
_view(np.linalg.matrix_transpose, "x")
_view(np.diagonal, "a", readonly=True)
_view(np.linalg.diagonal, "x", readonly=True)


@implements(sliding_window_view)
def windows(
    x: Array, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> Array:
    sizes = setting(window_shape)
    layout = geometry(x._form, lambda a: sliding_window_view(a, sizes, axis))
    result = restrided(x, *layout)
    result.setflags(write=None if writeable else False)
    return result


def _at_least(function: Function, *arrays: Any) -> Any:
    views = tuple(viewed(asarray(x), function) for x in arrays)
    return views[0] if len(views) == 1 else views


for _function in (np.atleast_1d, np.atleast_2d, np.atleast_3d):
    implements(_function)(partial(_at_least, _function))


@implements(np.broadcast_arrays)
def broadcast_arrays(*operands: Any, subok: bool = False) -> tuple[Any, ...]:
    arrays = list(map(asarray, operands))
    shape = np.broadcast_shapes(*(x.shape for x in arrays))
    return tuple(x if x.shape == shape else np.broadcast_to(x, shape) for x in arrays)


@implements(np.unstack)
def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    if not x.ndim:
        raise ValueError("unstack takes an array of at least one dimension")
    front = move_axes(x, axis, 0)
    return tuple(front[i, ...] for i in range(len(front)))


def _split(function: Function, ary: Any, indices_or_sections: Any, *rest: Any, **more: Any) -> Any:
    array, cuts = asarray(ary), indices_or_sections
    cuts = cuts.tolist() if isinstance(cuts, Array) else setting(cuts)  # they decide the shapes
    pieces = function(phantom(array._form), cuts, *rest, **more)
    # Each piece is a view of the one phantom memory, so it tells its own offset.
    return [restrided(array, *geometry(array._form, lambda _, p=p: p)) for p in pieces]  # type: ignore[misc]


for _function in (np.split, np.array_split, np.hsplit, np.vsplit, np.dsplit):
    implements(_function)(partial(_split, _function))


@implements(np.meshgrid)
def meshgrid(*xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> Any:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing is 'xy' or 'ij'; got {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids: Any = [
        x.reshape([x.size if i == axis else 1 for i in range(len(xi))])
        for x, axis in zip(together("meshgrid", *xi), axes)
    ]
    grids = grids if sparse else broadcast_arrays(*grids)
    return tuple(x.copy() if copy else x for x in grids)


@implements(np.ix_)
def ix_(*vectors: Any) -> Any:
    arrays = list(map(asarray, vectors))
    if any(x.ndim != 1 for x in arrays):
        raise ValueError("ix_ takes vectors")
    indices = [x.nonzero()[0] if x.dtype == bool else as_indices("ix_", x) for x in arrays]
    return meshgrid(*indices, copy=False, sparse=True, indexing="ij")
