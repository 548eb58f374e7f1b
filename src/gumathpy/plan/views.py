"""The geometry of views, with NumPy's rules and NumPy's errors, for memory on any device.

An operation is applied to a phantom: a NumPy array with the same shape and strides whose elements
take no bytes, so that nothing can be read through it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from .form import Form
from .shapes import Shape, Strides

_NOTHING = np.empty(1, np.dtype([]))


def address(array: NDArray[Any]) -> int:
    """Where the first element is."""
    return int(array.__array_interface__["data"][0])


class _Window:
    def __init__(self, owner: object, **interface: Any) -> None:
        self.owner, self.__array_interface__ = owner, {"version": 3, **interface}


def host_array(
    start: int, dtype: DType, shape: Shape, strides: Strides, readonly: bool, owner: object
) -> NDArray[Any]:
    """The NumPy array at the address `start`, which keeps `owner` alive."""
    typestr = "=c16" if dtype.itemsize == 16 else f"=u{dtype.itemsize}"  # any of that width
    window = _Window(owner, data=(start, readonly), shape=shape, strides=strides, typestr=typestr)
    return np.asarray(window).view(dtype.numpy)


def phantom(form: Form) -> NDArray[Any]:
    return np.lib.stride_tricks.as_strided(_NOTHING, form.shape, form.strides)


def geometry(
    form: Form, operation: Callable[[NDArray[Any]], NDArray[Any]]
) -> tuple[Shape, Strides, int]:
    """The shape, strides and byte offset of the view that `operation` takes."""
    view = operation(phantom(form))
    return view.shape, view.strides, address(view) - address(_NOTHING) if view.size else 0
