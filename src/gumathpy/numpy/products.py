"""Small products and norms. They run on our kernels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import Array, asarray
from ..array.registry import implements
from ..creation import empty
from ..dtypes import as_dtype
from ..fused import gufunc, ufunc
from ..ufuncs.registry import built_in
from .operands import as_type, inexact, move_axes, place_of, shared_type, type_of

linalg = np.linalg

implements(linalg.matmul)(built_in["matmul"])
implements(linalg.vecdot)(built_in["vecdot"])


@implements(np.outer)
def outer(a: Any, b: Any, out: Any = None) -> Any:
    return np.multiply(asarray(a).reshape(-1)[:, None], asarray(b).reshape(-1), out=out)


@implements(linalg.outer)
def outer_of_vectors(x1: Any, x2: Any, /) -> Any:
    if np.ndim(x1) != 1 or np.ndim(x2) != 1:
        raise ValueError("linalg.outer takes two vectors")
    return outer(x1, x2)


@implements(np.vdot)
def vdot(a: Any, b: Any, /) -> Any:
    return built_in["vecdot"](asarray(a).reshape(-1), asarray(b).reshape(-1))


@implements(np.inner)
def inner(a: Any, b: Any, /) -> Any:
    a, b = asarray(a), asarray(b)
    return a.dot(b.mT if a.ndim and b.ndim > 1 else b)


@implements(np.kron)
def kron(a: Any, b: Any) -> Any:
    a, b = asarray(a), asarray(b)
    ndim = max(a.ndim, b.ndim)
    blocks, sizes = ((1,) * (ndim - x.ndim) + x.shape for x in (a, b))
    a = a.reshape([extent for n in blocks for extent in (n, 1)])
    b = b.reshape([extent for n in sizes for extent in (1, n)])
    return np.multiply(a, b, order="C").reshape([m * n for m, n in zip(blocks, sizes)])


@ufunc
def _minor(a: Any, b: Any, c: Any, d: Any) -> Any:
    return a * b - c * d


@implements(np.cross)
def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    if axis is not None:
        axisa = axisb = axisc = axis
    u, v = move_axes(asarray(a), axisa, -1), move_axes(asarray(b), axisb, -1)
    if (u.shape[-1], v.shape[-1]) != (3, 3):
        raise ValueError(f"cross takes vectors of 3; got {u.shape[-1]} and {v.shape[-1]}")
    shape = np.broadcast_shapes(u.shape, v.shape)
    result = empty(shape, shared_type([u, v]), device=place_of("cross", u, v))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        _minor(u[..., j], v[..., k], u[..., k], v[..., j], out=result[..., i])
    return move_axes(result, -1, axisc)


implements(linalg.cross)(lambda x1, x2, /, *, axis=-1: cross(x1, x2, axis=axis))


@implements(np.trace)
def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> Any:
    return asarray(a).diagonal(offset, axis1, axis2).sum(-1, dtype, out)


implements(linalg.trace)(lambda x, /, *, offset=0, dtype=None: trace(x, offset, -2, -1, dtype))


@implements(np.vander)
def vander(x: Array, N: int | None = None, increasing: bool = False) -> Any:
    if x.ndim != 1:
        raise ValueError(f"vander takes a vector; got shape {x.shape}")
    powers = np.arange(len(x) if N is None else N)
    return x[:, None] ** (powers if increasing else powers[::-1])


@ufunc
def _size(x: Any) -> Any:
    return abs(x.astype(inexact(as_dtype(x.dtype)).working))


@gufunc("(n)->()")
def _length(x: Any) -> Any:
    dtype = inexact(as_dtype(x.dtype))
    x = x.astype(dtype.working)
    squares = x.real * x.real + x.imag * x.imag if dtype.kind == "c" else x * x
    return np.sqrt(squares.sum()).astype(dtype.part)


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
        result = (_size(x) ** ord).sum(axes) ** (1 / ord)
    result = as_type(result, inexact(type_of(x)).part)
    return np.expand_dims(result, axes) if keepdims else result


@implements(linalg.norm)
def norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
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
