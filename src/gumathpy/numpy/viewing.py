"""Functions that give views, on any device. NumPy works out the geometry."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from ..array import Array, asarray
from ..array.registry import implements
from ..array.views import restrided, viewed
from ..creation import read_shape
from ..dtypes import UnsupportedDType
from ..plan.form import Form
from ..plan.shapes import byte_span, dense_strides
from ..plan.views import geometry, phantom
from .handover import Function
from .operands import as_indices, move_axes, setting, together


def _view(function: Function, first: str, *, readonly: bool = False) -> None:
    @lru_cache(maxsize=256)
    def geometry_by(form: Form, *numbers: int) -> Any:
        return geometry(form, lambda x: function(x, *numbers))

    @implements(function)
    def view(*arguments: Any, **keywords: Any) -> Any:
        array, *rest = arguments or [keywords.pop(first)]
        if keywords or not all(type(x) is int for x in rest):
            rest, keywords = setting((rest, keywords))
        elif function is np.flip and not rest and array.ndim == 1:
            return array[::-1]
        elif array.ndim:
            shape, strides, offset = geometry_by(array._form, *rest)
            return restrided(array, shape, strides, offset, readonly=readonly)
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


@implements(as_strided)
def strided(
    x: Array, shape: Any = None, strides: Any = None, subok: bool = False, writeable: bool = True
) -> Array:
    """Unlike NumPy's, it refuses to reach outside the memory that `x` spans."""
    extents = x.shape if shape is None else read_shape(shape)
    if strides is None:
        strides = x.strides if shape is None else dense_strides(extents, x.itemsize)
    steps = read_shape(strides)
    if len(steps) != len(extents) or min(extents, default=0) < 0:
        raise ValueError(f"as_strided: shape {extents} and strides {steps} make no array")
    (low, high), (least, most) = byte_span(extents, steps, x.itemsize), x._form.span
    if 0 not in extents and (low < least or high > most):
        raise ValueError(
            f"as_strided: the view would reach bytes {low} to {high}, "
            f"but the array spans {least} to {most}"
        )
    return restrided(x, extents, steps, readonly=not writeable)


@implements(np.trim_zeros)
def trim_zeros(filt: Array, trim: str = "fb", axis: Any = None) -> Any:
    if (trim := trim.lower()) not in ("fb", "bf", "f", "b"):
        raise ValueError(f"trim_zeros: trim is 'f', 'b' or 'fb'; got {trim!r}")
    key = [slice(None)] * filt.ndim
    for i in range(filt.ndim) if axis is None else normalize_axis_tuple(axis, filt.ndim):
        (used,) = filt.any(tuple(k for k in range(filt.ndim) if k != i)).nonzero()
        if not used.size:
            key[i] = slice(0)
        else:
            first, last = int(used[0]), int(used[-1])
            key[i] = slice(first if "f" in trim else None, last + 1 if "b" in trim else None)
    return filt[(*key, ...)]


def _at_least(function: Function, ndim: int, /, *arrays: Any) -> Any:
    views = tuple(x if x.ndim >= ndim else viewed(x, function) for x in map(asarray, arrays))
    return views[0] if len(views) == 1 else views


for _ndim, _function in enumerate((np.atleast_1d, np.atleast_2d, np.atleast_3d), 1):
    implements(_function)(partial(_at_least, _function, _ndim))


def _any_array(x: Any) -> Any:
    try:
        return asarray(x)
    except UnsupportedDType:  # Matplotlib broadcasts None and text with its numbers
        return np.asarray(x)


@implements(np.broadcast_arrays)
def broadcast_arrays(*operands: Any, subok: bool = False) -> tuple[Any, ...]:
    arrays = list(map(_any_array, operands))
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
