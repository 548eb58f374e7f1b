"""Norms of vectors and matrices. No step overflows or underflows unless the norm itself does."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import Array
from ..array.registry import implements
from ..dtypes import as_dtype
from ..fused import ufunc
from ..maths import norms
from ..ufuncs.axiswise import Work, repeat_key, repeated, run
from .operands import as_type, inexact, move_axes, type_of

linalg = np.linalg


@ufunc
def _size(x: Any) -> Any:
    return abs(x.astype(inexact(as_dtype(x.dtype)).working))


def _length(x: Array) -> Any:
    """The Euclidean norm along the last axis."""
    if (result := repeated(key := repeat_key(_length, x, -1, False), x)) is not None:
        return result
    reducer = norms.euclidean(dtype := type_of(x), inexact(dtype))
    return run(Work("norm", reducer, (x.ndim - 1,), resizes=True), [(x, x._form)], key=key)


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
