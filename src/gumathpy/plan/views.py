"""The geometry of views, with NumPy's rules and NumPy's errors, for memory on any device.

An operation is applied to a phantom: a NumPy array with the same shape and strides whose elements
take no bytes, so that nothing can be read through it.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from .buffers import View
from .form import Form
from .shapes import Shape, Strides

ARRAY_DATA = object.__basicsize__
"""NumPy's ABI: an array's data pointer follows the object header. Reading it there takes a tenth of
the time of `__array_interface__`."""

_word_at = ctypes.c_size_t.from_address
_NOTHING = np.empty(1, np.dtype([]))


def address(array: NDArray[Any]) -> int:
    """Where the first element is."""
    if type(array) is not np.ndarray:
        return int(array.__array_interface__["data"][0])
    return _word_at(id(array) + ARRAY_DATA).value


def operand_address(x: Any) -> int:
    """`address`, for any `Operand` on the CPU."""
    if isinstance(x, View):
        return address(x._buffer.memory) + x._offset
    return x if type(x) is int else address(x)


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


@lru_cache(maxsize=256)
def phantom(form: Form) -> NDArray[Any]:
    nothing = _NOTHING.__array_interface__ | {"shape": form.shape, "strides": form.strides}
    return np.asarray(_Window(_NOTHING, **nothing))


def geometry(
    form: Form, operation: Callable[[NDArray[Any]], NDArray[Any]]
) -> tuple[Shape, Strides, int]:
    """The shape, strides and byte offset of the view that `operation` takes."""
    view = operation(phantom(form))
    return view.shape, view.strides, address(view) - address(_NOTHING) if view.size else 0
