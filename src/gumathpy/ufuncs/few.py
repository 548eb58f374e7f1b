"""Indexing and ordering of a few elements, where a device's own arrays do it by NumPy's rules.

That takes less time than a check and a launch, and needs no plan for a new shape. Whatever these
functions decline, or find wrong, is left to the general path.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache, partial
from operator import setitem
from typing import Any

import numpy as np

from ..backends import get_device, opened
from ..dtypes import FLOAT32, FLOAT64, INT32, INT64, UINT64, DType
from ..float_mode import default_mode
from ..graph.scopes import graphs
from ..interop.operands import Wrapper
from ..plan.buffers import Buffer
from ..plan.form import Form, dense_form
from ..plan.indexing import FEW

Store = Callable[[Any, Any, Any], None]

_MOST_TRANSPOSED = 1 << 15
_SUMMED = FLOAT64, FLOAT32, INT64, INT32
_new, _ndarray = object.__new__, np.ndarray


def suits(form: Form) -> bool:
    """Whether an array is small, and its device's own arrays may be used for it at once."""
    if graphs or form.size > FEW:
        return False
    return (opened(form.device) or get_device(form.device)).indexes_itself


def own(x: Wrapper) -> Any:
    """The device's own array, to read at once; or None, unless it `suits`."""
    return _memory(x) if suits(x._form) else None


def adopted(memory: Any, like: Form, dtype: DType) -> Any:
    """An `Array` of new memory in C order."""
    result: Any = _new(like.container)  # type: ignore[arg-type]
    result._buffer = buffer = _new(Buffer)
    result._offset = 0
    result._form = buffer.form = _result_form(like.device, dtype, memory.shape, like.container)
    buffer.memory = memory
    buffer.shared = buffer.graph = None
    return result


def taken(array: Wrapper, key: Any) -> Any:
    """`array[key]`, or None."""
    form = array._form
    if type(key) is type(array):
        given = key._form
        is_usual = given.shape and given.dtype is not UINT64 and given.device == form.device
        index = own(key) if is_usual else None
    else:
        index = None if graphs else _as_own(key, form.device, None)
    if index is None or (form.size > _MOST_TRANSPOSED and _picks_columns(index)):
        return None
    try:
        memory = _memory(array)[index]
    except IndexError:
        return None
    return adopted(memory if memory.ndim == 1 else np.ascontiguousarray(memory), form, form.dtype)


def _picks_columns(index: Any) -> bool:
    """NumPy lays those out one after another, and many are slow to transpose."""
    is_pair = type(index) is tuple and len(index) == 2 and type(index[1]) is _ndarray
    return is_pair and index[1].size >= 16 and type(index[0]) is slice and index[0] == slice(None)


def updated(ufunc: np.ufunc | None, array: Any, key: Any, value: Any) -> bool:
    """Whether `ufunc.at(array, key, value)` has been done: a sum into a vector."""
    if ufunc not in _SUMS or not isinstance(array, Wrapper) or type(key) is not type(array):
        return False
    is_usual = len(array._form.shape) == 1 and array._form.dtype in _SUMMED
    return is_usual and getattr(value, "ndim", 0) < 2 and assigned(array, key, value, _SUMS[ufunc])


@np.errstate(all="ignore")
def _at(ufunc: np.ufunc, memory: Any, index: Any, value: Any) -> None:
    with default_mode() if memory.dtype.kind == "f" else nullcontext():
        ufunc.at(memory, index, np.asarray(value, memory.dtype))


_SUMS: dict[Any, Store] = {ufunc: partial(_at, ufunc) for ufunc in (np.add, np.subtract)}


def assigned(array: Wrapper, key: Any, value: Any, store: Store = setitem) -> bool:
    """Whether `array[key] = value` has been done, or another way to `store`."""
    form, buffer, kind = array._form, array._buffer, type(value)
    if graphs or form.readonly or form.overlaps_itself:
        return False
    if kind is type(array):
        given, theirs = value._form, value._buffer
        if given.dtype is not form.dtype or given.device != form.device or theirs is buffer:
            return False
        if buffer.shared and buffer.is_alias(theirs):
            return False
        value = _memory(value)
    elif kind not in ((int, float) if form.dtype is FLOAT64 else (int,) * form.dtype.is_integer):
        return False
    if (index := _as_own(key, form.device, buffer)) is None:
        return False
    buffer.reach = None
    try:
        store(_memory(array), index, value)
    except (IndexError, OverflowError, TypeError, ValueError):
        return False
    return True


def _as_own(key: Any, device: str, written: Buffer | None) -> Any:
    """`key` as the device's arrays take it, if it has a small array and they do as we do.

    An assignment goes through indices of several axes in any order, so it may have only vectors.
    """
    if isinstance(key, Wrapper):
        form, buffer = key._form, key._buffer
        if not form.shape or form.dtype is UINT64 or form.device != device:
            return None
        if written and (
            len(form.shape) > 1 or buffer is written or (buffer.shared and buffer.is_alias(written))
        ):
            return None
        return own(key)
    if not get_device(device).indexes_itself:
        return None
    if type(key) is list and 0 < len(key) <= FEW:
        numbers = key if set(map(type, key)) == {int} else list(map(_as_int, key))
        key = key if None in numbers else np.array(numbers)
    if type(key) is _ndarray:
        is_small = key.ndim > 0 and key.size <= FEW and key.dtype.kind in "ib"
        is_unsafe = written and (key.ndim > 1 or np.may_share_memory(key, written.memory))
        return key if is_small and not is_unsafe else None
    if type(key) is not tuple:
        return None
    items, has_array = list(key), False
    for place, item in enumerate(key):
        if not (type(item) is int or item is ... or item is None or type(item) is slice):
            items[place], has_array = _as_own(item, device, written), True
            if type(items[place]) is not _ndarray:
                return None
    return tuple(items) if has_array else None


def _as_int(x: Any) -> int | None:
    """An int, or a 0-d array of integers that can be read at once."""
    if not isinstance(x, Wrapper):
        return x if type(x) is int else None
    return int(x) if not x._form.shape and x._form.dtype.is_integer and suits(x._form) else None  # type: ignore[call-overload]


def _memory(x: Wrapper) -> Any:
    form, buffer = x._form, x._buffer
    if form is buffer.form and not x._offset:
        return buffer.memory
    return get_device(form.device).view(x, form.dtype, form.shape, form.strides)


_result_form = lru_cache(maxsize=4096)(dense_form)
