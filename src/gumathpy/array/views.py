"""Views of an array's memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..backends import get_device
from ..dtypes import DType
from ..interop.operands import Wrapper
from ..plan.form import shared_form
from ..plan.shapes import Shape, Strides
from ..plan.views import geometry

A = TypeVar("A", bound=Wrapper)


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
    *,
    dtype: DType | None = None,
    readonly: bool = False,
) -> A:
    """Any view of `array`'s memory. Nothing checks that it stays inside."""
    form = array._form
    misalignment = (form.misalignment + offset) % get_device(form.device).alignment
    cls, flag = type(array), readonly or form.readonly
    new = shared_form(form.device, dtype or form.dtype, shape, strides, misalignment, cls, flag)
    view = cls._at(array._buffer, array._offset + offset, new)
    return view if shape else view._as_variable(not array._is_scalar)


def indexed(array: A, key: Any) -> A:
    """`array[key]`, for integers, slices, `None` and `...`. One element is a 0-d view."""
    items = [_basic(item) for item in (key if isinstance(key, tuple) else (key,))]
    if not any(item is ... for item in items):
        items.append(...)
    return viewed(array, lambda x: x[tuple(items)])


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
