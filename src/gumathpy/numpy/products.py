"""Small products. They run on our kernels."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import implements
from ..creation import empty
from ..dtypes import FLOAT32, FLOAT64, as_dtype
from ..fused import ufunc
from ..ufuncs import few
from ..ufuncs.registry import built_in
from .operands import move_axes, place_of, shared_type

linalg = np.linalg

implements(linalg.matmul)(built_in["matmul"])
implements(linalg.vecdot)(built_in["vecdot"])


@implements(np.outer)
def outer(a: Any, b: Any, out: Any = None) -> Any:
    a, b = (x if x.ndim == 1 else x.reshape(-1) for x in (asarray(a), asarray(b)))
    return a[:, None] * b if out is None else np.multiply(a[:, None], b, out=out)


@implements(linalg.outer)
def outer_of_vectors(x1: Any, x2: Any, /) -> Any:
    if np.ndim(x1) != 1 or np.ndim(x2) != 1:
        raise ValueError("linalg.outer takes two vectors")
    return outer(x1, x2)


@implements(np.vdot)
def vdot(a: Any, b: Any, /) -> Any:
    a, b = (x if x.ndim == 1 else x.reshape(-1) for x in (asarray(a), asarray(b)))
    is_alike = a.shape == b.shape and a._form.dtype is b._form.dtype in (FLOAT32, FLOAT64)
    if is_alike and few.suits(a._form) and few.suits(b._form):
        return (a * b).sum()  # the steps of `vecdot`, which is traced for each length
    return built_in["vecdot"](a, b)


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
    usual = a * b - c * d
    if (dtype := as_dtype(usual.dtype)).kind not in "fc":
        return usual
    # Where a product overflows, that of the scaled factors does not.
    unit = 2.0 ** (dtype.part.max_exponent // 2 + 2)
    a, b, c, d = (x.astype(dtype.working) * (1 / unit) for x in (a, b, c, d))
    rescued = ((a * b - c * d) * unit * unit).astype(dtype)
    return np.where(np.isfinite(usual) | ~np.isfinite(rescued), usual, rescued)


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
