"""The pickle of an array: a call of `restore` or `restore_scalar`.

Stored pickles name this module and those functions, and hold their arguments. None of them may
change; another format needs another function.
"""

from __future__ import annotations

import pickle
from typing import Any

import numpy as np

from ..backends import HOST, get_device, nearest_device
from ..dtypes import as_dtype
from ..interop.operands import Wrapper
from ..plan.shapes import Shape
from .conversion import A, moved, wrapped


def reduced(array: Wrapper, protocol: int) -> tuple[Any, ...]:
    """What `__reduce_ex__` gives. From protocol 5, a dense CPU array is not copied."""
    form = array._form
    order = tuple(form.axis_order)
    host = np.ascontiguousarray(moved(array, HOST)._memory.transpose(order))
    raw = host.reshape(-1).view(np.uint8)
    data = pickle.PickleBuffer(raw.data) if protocol >= 5 else raw.tobytes()
    function = restore_scalar if array._is_scalar else restore
    return function, (type(array), form.dtype.name, form.shape, order, form.device, data)


def restore(cls: type[A], dtype: str, shape: Shape, order: Shape, device: str, data: Any) -> A:
    """The array whose little-endian elements are `data`, with its axes in `order`, slowest first.

    If this machine lacks the GPU `device`, the array goes to the current GPU, or else to the CPU.
    """
    raw = np.frombuffer(data, np.uint8)
    raw = raw if raw.flags.writeable else raw.copy()
    host = raw.view(as_dtype(dtype).numpy).reshape([shape[axis] for axis in order])
    place = get_device(nearest_device(device, "array"))
    return moved(wrapped(cls, host.transpose(np.argsort(order))), place)


def restore_scalar(cls: type[A], *arguments: Any) -> A:
    """`restore`, for a 0-d array that stands for a scalar, and so may be the key of a dict."""
    return restore(cls, *arguments)._as_variable(False)
