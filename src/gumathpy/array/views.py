"""Views of an array's memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..backends import get_device
from ..dtypes import DType
from ..interop.operands import Wrapper
from ..plan.device import Memory
from ..plan.form import ALIGNMENT, Form
from ..plan.shapes import Shape, Strides
from ..plan.views import geometry

A = TypeVar("A", bound=Wrapper)


def viewed(
    array: A, operation: Callable[[NDArray[Any]], NDArray[Any]], *, readonly: bool = False
) -> A:
    """The view of `array` that `operation` takes of a NumPy array. It must not make a copy."""
    form = array._form
    if form.device == "cpu":
        view = operation(array._memory)
        new = Form("cpu", form.dtype, view.shape, view.strides)
        return _view_of(array, view, new, readonly)
    return restrided(array, *geometry(form, operation), readonly=readonly)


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
    dtype = dtype or form.dtype
    view = get_device(form.device).view(array._memory, dtype, shape, strides, offset)
    misalignment = 0 if form.device == "cpu" else (form.misalignment + offset) % ALIGNMENT
    new = Form(form.device, dtype, shape, strides, misalignment)
    return _view_of(array, view, new, readonly)


def _view_of(array: A, memory: Memory, form: Form, readonly: bool) -> A:
    view = array._of(memory, form, readonly=readonly or array._form.readonly)
    return view if form.shape else view._as_variable(not array._is_scalar)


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
