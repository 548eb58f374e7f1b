"""Elementwise functions that are not ufuncs, and weighted means. They run on our kernels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import Array, asarray
from ..array.registry import implements
from ..creation import full
from ..dtypes import BOOL, FLOAT64, as_dtype, common_type
from ..fused import ufunc
from ..interop.operands import check_writeable
from ..ufuncs.registry import built_in
from .operands import as_type, inexact, shared_type, type_of, weak_or_array


@ufunc
def _close(x: Any, y: Any, rtol: Any, atol: Any, equal_nan: Any) -> Any:
    if y.dtype.kind in "biu":
        y = y + 0.0
    near = (abs(x - y) <= atol + rtol * abs(y)) & np.isfinite(y)
    return near | (x == y) | (equal_nan & np.isnan(x) & np.isnan(y))


@implements(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    return _close(*map(weak_or_array, (a, b, rtol, atol)), np.bool_(equal_nan))


@implements(np.allclose)
def allclose(*arguments: Any, **keywords: Any) -> bool:
    return bool(isclose(*arguments, **keywords).all())


@ufunc
def _equal_or_nan(x: Any, y: Any) -> Any:
    return (x == y) | (np.isnan(x) & np.isnan(y))


@implements(np.array_equal)
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    try:
        x, y = asarray(a1), asarray(a2)
    except (TypeError, ValueError):  # such as text, or a ragged list
        return False
    return x.shape == y.shape and bool((_equal_or_nan(x, y) if equal_nan else x == y).all())


@implements(np.array_equiv)
def array_equiv(a1: Any, a2: Any) -> bool:
    try:
        x, y = np.broadcast_arrays(a1, a2)
    except (TypeError, ValueError):
        return False
    return bool((x == y).all())


@ufunc
def _finite(x: Any, nan: Any, high: Any, low: Any) -> Any:
    return np.where(np.isnan(x), nan, np.where(np.isinf(x), np.where(x > 0, high, low), x))


@implements(np.nan_to_num)
def nan_to_num(
    x: Array, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    dtype = type_of(x)
    if dtype.kind not in "fc":
        return x.copy("K") if copy else x
    if not copy:
        check_writeable("nan_to_num", x)
    top = dtype.part.largest
    given = (nan, top if posinf is None else posinf, -top if neginf is None else neginf)
    values = [asarray(value, dtype.part) for value in given]
    result: Any = np.empty_like(x) if copy else x
    _finite(x.real, *values, out=result.real)
    if dtype.kind == "c":
        _finite(x.imag, *values, out=result.imag)
    return asarray(result)._as_variable(False) if copy else x


def _is_infinity(theirs: Any, infinity: float) -> None:
    @implements(theirs)
    def test(x: Any, out: Any = None) -> Any:
        if type_of(x := asarray(x)).kind == "c":
            raise TypeError(f"{theirs.__name__} is ambiguous for {x.dtype}")
        return np.equal(x, infinity, out=out)


_is_infinity(np.isposinf, math.inf)
_is_infinity(np.isneginf, -math.inf)
implements(np.iscomplex)(lambda x: x.imag != 0)
implements(np.isreal)(lambda x: x.imag == 0)
implements(np.fix)(lambda x, out=None: np.trunc(x, out=out))


@implements(np.real_if_close)
def real_if_close(a: Array, tol: float = 100) -> Array:
    if (dtype := type_of(a)).kind != "c":
        return a
    return a.real if (abs(a.imag) < (tol * dtype.epsilon if tol > 1 else tol)).all() else a


@implements(np.angle)
def angle(z: Array, deg: bool = False) -> Any:
    radians = np.arctan2(z.imag if type_of(z).kind == "c" else 0, z.real)
    return np.rad2deg(radians, out=radians) if deg else radians


@implements(np.sinc)
@ufunc
def sinc(x: Any) -> Any:
    dtype = inexact(as_dtype(x.dtype))
    y = np.pi * x.astype(dtype.working)
    ratio: Any = np.where(y == 0, 1, np.sin(y) / y)
    return ratio.astype(dtype)


@ufunc
def _horner_step(y: Any, x: Any, coefficient: Any) -> Any:
    return y * x + coefficient


@implements(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    x, p = asarray(x), asarray(p)
    y = np.zeros_like(x)
    for i in range(len(p)):
        y = _horner_step(y, x, p[i, ...])
    return y


@implements(np.average)
def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    a = asarray(a)
    axes = None if axis is None else normalize_axis_tuple(axis, a.ndim)
    if weights is None:
        mean = a.mean(axes, keepdims=keepdims)
        total = a.size / mean.size if mean.size else 0
    else:
        weights = _spread_weights(asarray(weights), a.shape, axes)
        dtype = shared_type([a, weights])
        dtype = dtype if type_of(a).kind in "fc" else common_type(dtype, FLOAT64)
        wide = dtype.working
        total = weights.sum(axes, wide, keepdims=keepdims)
        if not as_type(total, BOOL).all():
            raise ZeroDivisionError("average: the weights sum to zero")
        weighted = built_in["multiply"](a, weights, dtype=wide).sum(axes, keepdims=keepdims)
        mean = as_type(weighted / total, dtype)
    return (mean, full(mean.shape, total, mean.dtype, device=mean.device)) if returned else mean


def _spread_weights(weights: Array, shape: tuple[int, ...], axes: Any) -> Array:
    """Weights that broadcast against `shape`."""
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError("average needs axis= when the array and the weights differ in shape")
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit axes {axes} of {shape}")
    extents = [extent if axis in axes else 1 for axis, extent in enumerate(shape)]
    return weights.transpose(np.argsort(axes)).reshape(extents)
