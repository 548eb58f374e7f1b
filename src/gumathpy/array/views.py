"""Views of an array's memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..backends import get_device, opened
from ..dtypes import DType
from ..interop.operands import Wrapper
from ..plan.form import shared_form
from ..plan.shapes import Shape, Strides
from ..plan.views import geometry
from .warming import count_call

A = TypeVar("A", bound=Wrapper)

_MOST_DIMENSIONS = 64


def viewed(
    array: A, operation: Callable[[NDArray[Any]], NDArray[Any]], *, readonly: bool = False
) -> A:
    """The view of `array` that `operation` takes of a NumPy array. It must not make a copy."""
    return restrided(array, *geometry(array._form, operation), readonly=readonly)


def restrided(
    array: A,
    shape: Shape,
    strides: Strides,
    offset: int = 0,
    dtype: DType | None = None,
    readonly: bool = False,
) -> A:
    """Any view of `array`'s memory. Nothing checks that it stays inside."""
    form, cls = array._form, type(array)
    device, misalignment = form.device, form.misalignment
    if offset:
        misalignment = (misalignment + offset) % (opened(device) or get_device(device)).alignment
    view = object.__new__(cls)
    view._buffer, view._offset = array._buffer, array._offset + offset
    view._form = shared_form(
        device, dtype or form.dtype, shape, strides, misalignment, cls, readonly or form.readonly
    )
    if not shape and (form.shape or not array._is_scalar):
        view._is_variable = True
    return view


def indexed(array: A, key: Any) -> A:
    """`array[key]`, for integers, slices, `None` and `...`. One element is a 0-d view."""
    if (view := basic_view(array, key)) is not None:
        return view
    items = [_basic(item) for item in (key if isinstance(key, tuple) else (key,))]
    if not any(item is ... for item in items):
        items.append(...)
    return viewed(array, lambda x: x[tuple(items)])


def basic_view(array: A, key: Any) -> A | None:
    """`indexed`, by arithmetic alone, for Python's ints and slices and `None`; else None."""
    count_call()
    extents, steps = array._form.shape, array._form.strides
    shape: Shape = ()
    strides: Strides = ()
    offset = axis = 0
    try:
        for item in key if type(key) is tuple else (key,):
            if type(item) is slice:
                start, stop, step = item.indices(extents[axis])
                length = stop - start if step == 1 else len(range(start, stop, step))
                if length <= 0:
                    return None
                shape += (length,)
                strides += (steps[axis] * step,)
            elif type(item) is int:
                start = item + extents[axis] if item < 0 else item
                if not 0 <= start < extents[axis]:
                    return None
            elif item is None and len(shape) + len(extents) < _MOST_DIMENSIONS:
                shape += (1,)
                strides += (0,)
                continue
            else:
                return None
            offset += start * steps[axis]
            axis += 1
    except IndexError:  # too many indices
        return None
    if axis < len(extents):
        shape += extents[axis:]
        strides += steps[axis:]
        offset = 0 if 0 in shape else offset
    return restrided(array, shape, strides, offset)


def _basic(item: Any) -> Any:
    if item is None or item is ... or isinstance(item, slice):
        return item
    if not isinstance(item, bool | np.bool_) and getattr(item, "ndim", 0) == 0:
        try:
            return item.__index__()
        except (AttributeError, TypeError):
            pass
    raise IndexError(
        "an Array is indexed by integers, slices, None, ... and arrays of integers or bools; "
        f"got {type(item).__name__}"
    )
