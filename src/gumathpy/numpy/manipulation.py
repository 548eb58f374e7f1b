"""NumPy's functions that describe, view and copy arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..array.conversion import assign, wrapped
from ..array.registry import implements
from ..array.views import viewed
from ..dtypes import CASTINGS, Casting
from ..plan.views import phantom


@implements(np.broadcast_to)
def broadcast_to(array: Array, shape: Any, subok: bool = False) -> Array:
    return viewed(array, lambda x: np.broadcast_to(x, shape), readonly=True)


@implements(np.copyto)
def copyto(dst: Any, src: Any, casting: Casting = "same_kind", where: Any = True) -> None:
    is_plain = casting == "same_kind" and where is True and type(dst) is type(src) is Array
    if is_plain and dst._form.dtype is src._form.dtype:
        dst[...] = src
        return
    if not hasattr(dst, "strides") or isinstance(dst, np.generic):
        raise TypeError(f"copyto writes to an array; got {type(dst).__name__}")
    if isinstance(dst, np.ndarray) and not dst.dtype.isnative:
        raise TypeError(f"copyto writes in the machine's byte order; got {dst.dtype}")
    target = wrapped(Array, dst)
    if type(src) is int and target.dtype.kind in "iu" and casting in CASTINGS:
        casting = "unsafe"  # it takes the array's type, or is an OverflowError
    assign(target, src, casting, where)


@implements(np.copy)
def copy(a: Array, order: str = "K", subok: bool = False) -> Array:
    return a.copy(order)


@implements(np.astype)
def astype(x: Array, dtype: Any, /, *, copy: bool = True, device: str | None = None) -> Array:
    return x.astype(dtype, copy=copy).to_device(device or x.device)


@implements(np.reshape)
def reshape(a: Array, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    return a.reshape(shape, order=order, copy=copy)


@implements(np.ravel)
def ravel(a: Array, order: str = "C") -> Array:
    return a.ravel(order)


@implements(np.transpose)
def transpose(a: Array, axes: Any = None) -> Array:
    return a.transpose(axes)


@implements(np.real)
def real(val: Array) -> Array:
    return val.real


@implements(np.imag)
def imag(val: Array) -> Array:
    return val.imag


def _describes(function: Any) -> None:
    implements(function)(lambda a, *more, **keys: function(phantom(a._form), *more, **keys))


for _function in (np.shape, np.ndim, np.size):
    _describes(_function)
