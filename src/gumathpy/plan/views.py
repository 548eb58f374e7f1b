"""The geometry of views, with NumPy's rules and NumPy's errors, for memory on any device.

An operation is applied to a phantom: a NumPy array with the same shape and strides whose elements
take no bytes, so that nothing can be read through it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .form import Form
from .shapes import Shape, Strides

_NOTHING = np.empty(1, np.dtype([]))


def address(array: NDArray[Any]) -> int:
    """Where the first element is."""
    return int(array.__array_interface__["data"][0])


def phantom(form: Form) -> NDArray[Any]:
    return np.lib.stride_tricks.as_strided(_NOTHING, form.shape, form.strides)


def geometry(
    form: Form, operation: Callable[[NDArray[Any]], NDArray[Any]]
) -> tuple[Shape, Strides, int]:
    """The shape, strides and byte offset of the view that `operation` takes."""
    view = operation(phantom(form))
    return view.shape, view.strides, address(view) - address(_NOTHING) if view.size else 0
