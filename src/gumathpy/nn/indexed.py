"""Functions of labels and row numbers: a vector, a row or a column, of any whole numbers.

Checking numbers that live on a GPU waits for it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array, asarray
from ..backends import device_for
from ..creation import arange, empty
from ..dtypes import can_cast, requested_dtype
from ..fused import ufunc
from ..fused.promotion import widened
from ..interop.operands import check_writeable
from ..plan.shapes import broadcast_shape
from ..ufuncs.registry import built_in
from .arguments import at_least, like


def one_hot(labels: Any, classes: int, dtype: Any = None) -> Any:
    """A matrix with a 1 in column `labels[i]` of row i, and 0 elsewhere. It is float64 by default.

    A label below 0, or from `classes` up, is an `IndexError`.
    """
    classes, dtype = at_least("one_hot", "classes", classes, 0), requested_dtype(dtype)
    numbers = _whole("one_hot", "labels", _vector("one_hot", "labels", labels))
    for label in (int(numbers.min()), int(numbers.max())) if numbers.size else ():
        if not 0 <= label < classes:
            raise IndexError(f"one_hot: label {label} is out of range for {classes} classes")
    result = empty((len(numbers), classes), dtype, device=numbers.device)
    built_in["equal"](numbers[:, None], arange(classes, device=numbers.device), out=result)
    return like(result, labels)


def take_rows(a: Any, index: Any, begin: int = 0, count: int | None = None) -> Any:
    """a[index[begin : begin + count]]. By default it takes the rest of `index`."""
    rows, begin = _rows("take_rows", a), at_least("take_rows", "begin", begin, 0)
    end = None if count is None else begin + at_least("take_rows", "count", count, 0)
    numbers = _whole("take_rows", "index", _vector("take_rows", "index", index)[begin:end])
    device = device_for("take_rows", [rows._form, numbers._form])
    return like(rows.to_device(device.name)[numbers], a, index)


@ufunc
def _change(old: Any, a: Any, alpha: Any, beta: Any) -> Any:
    _, old, a, alpha, beta = widened(old, a, alpha, beta)
    return alpha * (a - beta * old)


def update_rows(c: Any, a: Any, index: Any, alpha: Any, beta: Any) -> None:
    """Add alpha * (a[i] - beta * c[index[i]]) to row index[i] of `c`, for each i in order.

    Every change is worked out from `c` as it was before the call.
    """
    check_writeable("update_rows", c)
    rows, a = _rows("update_rows", c), asarray(a)
    numbers = _whole("update_rows", "index", _vector("update_rows", "index", index))
    device_for("update_rows", [a._form, numbers._form], [rows._form])
    shape = (len(numbers), *rows.shape[1:])
    if broadcast_shape([shape, a.shape]) != shape:
        raise ValueError(f"update_rows: a has shape {a.shape}, but the rows have {shape}")
    change = _change(rows[numbers], a, alpha, beta)
    if not can_cast(change._form.dtype, rows._form.dtype, "same_kind"):
        raise TypeError(f"update_rows: cannot add {change.dtype} to an array of {rows.dtype}")
    built_in["add"].at(rows, numbers, change)


def _rows(name: str, a: Any) -> Array:
    rows = asarray(a)
    if not rows.ndim:
        raise ValueError(f"{name} takes an array with rows; got a 0-d one")
    return rows


def _vector(name: str, what: str, numbers: Any) -> Array:
    array = asarray(numbers)
    if array.ndim != 1 and not (array.ndim == 2 and 1 in array.shape):
        raise ValueError(
            f"{name}: {what} must be a vector, a row or a column; got shape {array.shape}"
        )
    return array.reshape(array.size)


@ufunc
def _is_whole(x: Any) -> Any:
    return x - np.trunc(x) == 0  # false for infinities too


def _whole(name: str, what: str, numbers: Array) -> Array:
    """`numbers` as integers."""
    dtype = numbers._form.dtype
    if dtype.is_integer:
        return numbers
    if dtype.kind != "f":
        raise TypeError(f"{name}: {what} must hold integers or whole floats; got {dtype}")
    whole = _is_whole(numbers)
    if not whole.all():
        value = float(numbers[int(whole.argmin())])
        raise ValueError(f"{name}: {what} must hold whole numbers; got {value}")
    return numbers.astype("int64")
