"""`*_like`, and the functions that take `like=`."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Any

import numpy as np

from .. import creation
from ..array import Array, asarray
from ..array.conversion import assign
from ..array.registry import implements
from ..dtypes import requested_dtype
from ..interop.overrides import is_subclassed
from ..plan.form import Form, dense_form
from ..ufuncs.keywords import read_order

for _name in ("empty", "zeros", "ones", "full", "arange"):
    implements(getattr(np, _name), like=True)(getattr(creation, _name))


@implements(np.empty_like)
def empty_like(
    prototype: Array,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: str | None = None,
) -> Array:
    if dtype is shape is device is None and order == "K" and prototype._form.is_c_order:
        return Array._empty(_dense_like(prototype._form))._as_variable()
    form, order = prototype._form, prototype._index_order(read_order(order))
    shape = form.shape if shape is None else creation.read_shape(shape)
    make = partial(
        creation.empty, dtype=form.dtype if dtype is None else dtype, device=device or form.device
    )
    if order != "K" or len(shape) != len(form.shape) or form.is_contiguous("C"):
        return make(shape, order="F" if order == "F" else "C")
    axes = form.axis_order
    return make([shape[axis] for axis in axes]).transpose(np.argsort(axes))


@lru_cache(maxsize=256)
def _dense_like(form: Form) -> Form:
    return dense_form(form.device, form.dtype, form.shape, Array)


@implements(np.full_like)
def full_like(a: Array, fill_value: Any, *arguments: Any, **keywords: Any) -> Any:
    result = empty_like(a, *arguments, **keywords)
    if type(fill_value) is int:
        result[...] = fill_value
    else:
        assign(result, fill_value, "unsafe")
    return result


@implements(np.zeros_like)
def zeros_like(a: Array, *arguments: Any, **keywords: Any) -> Any:
    return full_like(a, 0, *arguments, **keywords)


@implements(np.ones_like)
def ones_like(a: Array, *arguments: Any, **keywords: Any) -> Any:
    return full_like(a, 1, *arguments, **keywords)


@implements(np.array, like=True)
def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    device: str,
) -> Array:
    result = asarray(np.asarray(object) if is_subclassed(object) else object, dtype, device)
    if copy or order not in (None, "K"):
        result = result.astype(result.dtype, order or "K", copy=bool(copy))
    result = result.copy()._as_variable() if result._is_scalar and copy is not False else result
    if copy is False and result.size and not np.may_share_memory(result, object):
        raise ValueError("copy=False, but this array cannot be made without a copy")
    return result[(None,) * (ndmin - result.ndim) + (...,)] if ndmin > result.ndim else result


@implements(np.asarray, np.asanyarray, like=True)
def as_array(
    a: Any, dtype: Any = None, order: Any = None, *, copy: bool | None = None, device: str
) -> Any:
    return array(a, dtype, copy=copy, order=order, device=device)


def _in_order(order: str, a: Any, dtype: Any = None, *, device: str) -> Any:
    return array(a, dtype, copy=None, order=order, ndmin=1, device=device)


implements(np.ascontiguousarray, like=True)(partial(_in_order, "C"))
implements(np.asfortranarray, like=True)(partial(_in_order, "F"))


@implements(np.eye, like=True)
def eye(
    N: int, M: Any = None, k: int = 0, dtype: Any = float, order: str = "C", *, device: str
) -> Array:
    result = creation.zeros((N, N if M is None else M), dtype, order, device=device)
    diagonal = result.diagonal(min(max(int(k), -len(result)), result.shape[1]))
    diagonal.setflags(write=True)
    diagonal.fill(1)
    return result


@implements(np.identity, like=True)
def identity(n: int, dtype: Any = None, *, device: str) -> Any:
    return eye(n, dtype=dtype, device=device)


@implements(np.tri, like=True)
def tri(N: int, M: Any = None, k: int = 0, dtype: Any = float, *, device: str) -> Any:
    rows, columns = (creation.arange(n, device=device) for n in (N, N if M is None else M))
    return (columns - rows[:, None] <= k).astype(requested_dtype(dtype), copy=False)


@implements(np.asarray_chkfinite, like=True)
def asarray_chkfinite(a: Any, dtype: Any = None, order: Any = None, *, device: str) -> Any:
    if not np.isfinite(result := as_array(a, dtype, order, device=device)).all():
        raise ValueError("the array must not contain infinities or NaNs")
    return result


@implements(np.require, like=True)
def require(a: Any, dtype: Any = None, requirements: Any = None, *, device: str) -> Any:
    letters = {name[0].upper() for name in requirements or ()}
    if {"C", "F"} <= letters or not letters <= set("CFAWOE"):
        raise ValueError(f"require takes one of C and F, and A, W, O or E; got {requirements!r}")
    order = next((letter for letter in "CF" if letter in letters), "K")
    result = as_array(a, dtype, order, device=device)
    falls_short = "O" in letters or not all(result.flags[key] for key in letters & {"A", "W"})
    return result.copy(order) if falls_short else result


@implements(np.from_dlpack, like=True)
def from_dlpack(x: Any, /, *, device: str, copy: bool | None = None) -> Any:
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"from_dlpack: {type(x).__name__} has no __dlpack__")
    return array(x, copy=copy, device=device)
