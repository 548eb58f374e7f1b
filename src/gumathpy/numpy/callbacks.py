"""Functions that call a Python function on pieces of an array."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import asarray
from ..array.registry import Function, implements
from ..backends import default_device, default_device_name
from ..creation import empty
from .operands import arrays_in, fetched, move_axes, place_of, placed


@implements(np.apply_along_axis)
def apply_along_axis(func1d: Function, axis: int, arr: Any, *more: Any, **keywords: Any) -> Any:
    arr = asarray(arr)
    axis = normalize_axis_index(axis, arr.ndim)
    slices = move_axes(arr, axis, -1)
    outer = slices.shape[:-1]
    if 0 in outer:
        raise ValueError(f"apply_along_axis has no slice to start from in shape {arr.shape}")
    result = None
    for index in np.ndindex(outer):
        value = asarray(func1d(slices[index], *more, **keywords))
        if result is None:  # the first value gives the dtype and the shape
            result = empty(outer + value.shape, value.dtype, device=arr.device)
        result[index] = value.to_device(arr.device)
    assert result is not None
    own = range(len(outer), result.ndim)
    return move_axes(result, own, range(axis, axis + len(own)))


@implements(np.apply_over_axes)
def apply_over_axes(func: Function, a: Any, axes: Any) -> Any:
    a = asarray(a)
    for axis in np.ravel(axes).tolist():
        result = asarray(func(a, axis := normalize_axis_index(axis, a.ndim)))
        if result.ndim not in (a.ndim, a.ndim - 1):
            raise ValueError("apply_over_axes: the function must keep or drop just its own axis")
        a = result if result.ndim == a.ndim else np.expand_dims(result, axis)
    return a


@implements(np.piecewise)
def piecewise(x: Any, condlist: Any, funclist: Any, *arguments: Any, **keywords: Any) -> Any:
    conditions: Any = asarray(condlist, bool)
    x = asarray(x).to_device(place_of("piecewise", x, conditions))
    if conditions.ndim <= x.ndim and (conditions.ndim < 2 or conditions.shape == x.shape):
        conditions = conditions[None]
    masks = list(conditions)
    if len(funclist) == len(masks) + 1:
        masks.append(~conditions.any(0))
    elif len(funclist) != len(masks):
        raise ValueError(f"piecewise: {len(masks)} conditions take that many pieces, or one more")
    result = np.zeros_like(x)
    for mask, piece in zip(masks, funclist):
        if not callable(piece):
            result[mask] = piece
        elif (values := x[mask]).size:
            result[mask] = piece(values, *arguments, **keywords)
    return result


class vectorize(np.vectorize):
    """NumPy's `vectorize`. Python needs the elements, so a call fetches them to the host."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not callable(self.pyfunc):  # a decorator, being given its function
            return super().__call__(*arguments, **keywords)
        given = arrays_in((arguments, keywords))
        place = place_of("vectorize", given) if given else default_device_name(True)
        with default_device("cpu"):
            return placed(super().__call__(*fetched(arguments), **fetched(keywords)), place)
