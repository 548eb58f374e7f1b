"""Wraps, moves, casts and assigns whole arrays, with our own kernels."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from ..dispatch.devices import get_device
from ..dispatch.operands import Wrapper, as_memory
from ..dispatch.registry import built_in
from ..dispatch.transfers import transfer
from ..dtypes import Casting, DType, as_dtype, can_cast, check_casting
from ..plan.device import Device
from .views import viewed

A = TypeVar("A", bound=Wrapper)

_PYTHON_DATA = (int, float, complex, list, tuple, range)


def wrapped(cls: type[A], data: Any) -> A:
    if isinstance(data, cls):
        return data
    memory, form = as_memory(data)
    return cls._of(memory, form, readonly=form.readonly)


def converted(cls: type[A], data: Any, dtype: Any, device: str | None) -> A:
    """See `asarray`."""
    wanted = None if dtype is None else as_dtype(dtype)
    place = None if device is None else get_device(device)
    if isinstance(data, np.ma.MaskedArray):
        raise TypeError("an Array has no mask: pass the masked array's filled() or data")
    array = wrapped(cls, _from_python(data, wanted) if type(data) in _PYTHON_DATA else data)
    # A cast is done on the GPU, if one is involved.
    if place and place.name != "cpu":
        array = moved(array, place)
    if wanted and wanted is not array._form.dtype:
        array = cast(array, wanted)
    return moved(array, place) if place else array


def _from_python(data: Any, dtype: DType | None) -> Any:
    """Python numbers in an array that holds them well enough to be cast to `dtype`."""
    if dtype is None:
        return np.asarray(data)
    if dtype.is_integer:
        return np.asarray(data, dtype.numpy)  # exact, and an OverflowError for what does not fit
    array = np.asarray(data)
    if array.dtype == object and all(isinstance(x, int | float | complex) for x in array.flat):
        return array.astype(complex)  # there are ints of more than 64 bits
    return array


def moved(array: A, device: Device) -> A:
    if array._form.device == device.name:
        return array
    return array._of(*transfer(array._memory, array._form, device))


def cast(array: A, dtype: DType, order: str = "K") -> A:
    """A new array of `dtype`, whatever the cast may lose."""
    result: A = built_in["copy"](array, dtype=dtype, order=order)
    return result


def check_cast(source: DType, target: DType, casting: Casting) -> None:
    check_casting(casting)
    if not can_cast(source, target, casting):
        raise TypeError(f"cannot cast from {source} to {target} with casting={casting!r}")


def assign(target: Wrapper, value: Any, casting: Casting = "unsafe", where: Any = True) -> None:
    """Broadcast `value` into `target`, as `np.copyto` does."""
    dtype, signature = target._form.dtype, None
    if type(value) in (int, float, complex):
        signature = (dtype, dtype)  # the scalar is weak: it goes straight to the target's type
    else:
        if casting == "unsafe" and type(value) in _PYTHON_DATA:
            value = _from_python(value, dtype)
        value = wrapped(type(target), value)
        shape = value._form.shape
        extra = len(shape) - len(target._form.shape)
        if extra > 0 and set(shape[:extra]) == {1}:
            value = viewed(value, lambda x: x[(0,) * extra + (...,)])
    built_in["copy"](value, out=target, where=where, signature=signature, casting=casting)
