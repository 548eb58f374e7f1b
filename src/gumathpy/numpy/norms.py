"""Norms of vectors and matrices. No step overflows or underflows unless the norm itself does."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import Array
from ..array.registry import implements
from ..dtypes import as_dtype
from ..fused import gufunc, ufunc
from .operands import as_type, inexact, move_axes, type_of

linalg = np.linalg


@ufunc
def _size(x: Any) -> Any:
    return abs(x.astype(inexact(as_dtype(x.dtype)).working))


@gufunc("(n)->()")
def _length(x: Any) -> Any:
    """Blue's method: large and small elements are scaled, and have sums of their own."""
    dtype = inexact(as_dtype(x.dtype))
    x, real = x.astype(dtype.working), dtype.working.part
    # A middling square is normal, and 2**40 of them have a finite sum. So have the scaled ones.
    least, most = 2.0 ** (real.min_exponent // 2), 2.0 ** (real.max_exponent // 2 - 20)
    up, down = 2.0**real.precision / least, 2.0**-42 / most
    parts = [x.real, x.imag] if dtype.kind == "c" else [x]
    size = np.maximum(*map(abs, parts)) if dtype.kind == "c" else abs(x)
    is_large, is_small = size > most, size < least
    scale = np.where(is_large, down, np.where(is_small, up, np.ones_like(size)))
    parts = [y * scale for y in parts]
    squares = parts[0] * parts[0] + parts[1] * parts[1] if dtype.kind == "c" else parts[0] ** 2
    large, small = (np.where(mask, squares, 0).sum() for mask in (is_large, is_small))
    middling = np.where(is_large | is_small, 0, squares).sum()
    rest = np.where(middling == 0, np.sqrt(small) / up, np.sqrt(middling + small / up / up))
    length: Any = np.where(large > 0, np.sqrt(large + middling * down * down) / down, rest)
    return length.astype(dtype.part)


def _power_norm(sizes: Any, axes: tuple[int, ...], power: float) -> Any:
    """The element that counts most is taken out as a factor, if its power is extreme."""
    if power > 0:
        leader = sizes.max(axes, keepdims=True, initial=0)
    else:
        leader = sizes.min(axes, keepdims=True, initial=math.inf)
    exponent = abs(np.log2(leader) * power)
    is_extreme = np.isfinite(exponent) & (exponent > type_of(sizes).max_exponent / 2)
    unit = np.where(is_extreme, leader, 1)
    return ((sizes / unit) ** power).sum(axes) ** (1 / power) * unit.squeeze(axes)


@implements(linalg.vector_norm)
def vector_norm(x: Array, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if isinstance(ord, str):
        raise ValueError(f"a vector has no norm of order {ord!r}")
    if ord == 2:
        rest = [i for i in range(x.ndim) if i not in axes]
        length = math.prod(x.shape[i] for i in axes)
        result = _length(x.transpose([*rest, *axes]).reshape(*(x.shape[i] for i in rest), length))
    elif ord == 0:
        result = np.count_nonzero(x, axes)
    elif math.isinf(ord):
        result = _size(x).max(axes, initial=0) if ord > 0 else _size(x).min(axes)
    elif ord == 1:
        result = _size(x).sum(axes)
    else:
        result = _power_norm(_size(x), axes, ord)
    result = as_type(result, inexact(type_of(x)).part)
    return np.expand_dims(result, axes) if keepdims else result


@implements(linalg.norm)
def norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is None and axis is None and not keepdims:
        return _length(x if x.ndim == 1 else x.reshape(-1))
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if len(axes) == 1 or (ord is None and axis is None):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError(f"norm works over one axis or two; got {len(axes)}")
    if ord in (None, "fro", "f"):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    dtype = inexact(type_of(x))
    matrices = move_axes(x, axes, (-2, -1))
    if ord in (2, -2, "nuc"):
        values = linalg.svdvals(as_type(matrices, dtype.working))
    elif ord in (1, -1, math.inf, -math.inf):
        values = _size(matrices).sum(-2 if abs(ord) == 1 else -1)
    else:
        raise ValueError(f"a matrix has no norm of order {ord!r}")
    if ord == "nuc":
        result = as_type(values.sum(-1), dtype.part)
    else:
        result = as_type(values.max(-1, initial=0) if ord > 0 else values.min(-1), dtype.part)
    return np.expand_dims(result, axes) if keepdims else result


implements(linalg.matrix_norm)(
    lambda x, /, *, keepdims=False, ord="fro": norm(x, ord, (-2, -1), keepdims)
)
