"""Elementwise functions that are not ufuncs. They run on our kernels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import implements
from ..dtypes import as_dtype
from ..fused import ufunc
from ..graph.scopes import as_step
from ..interop.operands import check_writeable
from .integers import difference
from .operands import as_operand, inexact, type_of, weak_or_array


@ufunc
def _close(x: Any, y: Any, rtol: Any, atol: Any, equal_nan: Any) -> Any:
    dtype = as_dtype(np.result_type(x, y))
    if y.dtype.kind in "biu" and x.dtype.kind in "biu":
        gap, size = abs(difference(x, y)), abs(y + 0.0)
    else:
        y = y + 0.0 if y.dtype.kind in "biu" else y
        gap, size = abs(x - y), abs(y)
    near = gap <= atol + rtol * size
    if dtype.kind in "fc":  # where a step overflows, the same test of quarters does not
        quarters = abs(x * 0.25 - y * 0.25) <= atol * 0.25 + rtol * abs(y * 0.25)
        near = np.where(np.isinf(gap) | np.isinf(size), quarters, near)
    return (near & np.isfinite(y)) | (x == y) | (equal_nan & np.isnan(x) & np.isnan(y))


@implements(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    a, b, rtol, atol = map(weak_or_array, (a, b, rtol, atol))
    tolerances = (float(x) if type(x) is int else x for x in (rtol, atol))
    return _close(_int_beside(a, b), _int_beside(b, a), *tolerances, np.bool_(equal_nan))


def _int_beside(x: Any, other: Any) -> Any:
    """A Python int stays whole beside integers, if 64 bits hold it, and is otherwise a float."""
    if type(x) is not int:
        return x
    whole = type(other) is int or (isinstance(other, Array) and type_of(other).kind in "biu")
    return as_operand(x) if whole else float(x)


@implements(np.allclose)
def allclose(*arguments: Any, **keywords: Any) -> bool:
    return bool(isclose(*arguments, **keywords).all())


@ufunc
def _equal_or_nan(x: Any, y: Any) -> Any:
    return (x == y) | (np.isnan(x) & np.isnan(y))


@implements(np.array_equal)
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    try:
        x, y = as_operand(a1), as_operand(a2)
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


@ufunc
def sinc(x: Any) -> Any:
    dtype = inexact(as_dtype(x.dtype))
    y = x.astype(dtype.working)
    # sin(pi x) = +-sin(pi (x - n)) for the nearest whole n, and x - n is exact.
    whole = np.rint(y.real)
    sine = np.sin(np.pi * (y - whole))
    sine = np.where(np.rint(whole / 2) * 2 == whole, sine, -sine)
    ratio = np.where(abs(y) < 1, sine / (np.pi * y), sine / np.pi / y)
    vanishes = (y == whole) | (np.isinf(whole) & np.isfinite(y.imag))
    result: Any = np.where(y == 0, 1, np.where(vanishes, 0, ratio))
    return result.astype(dtype)


implements(np.sinc)(lambda x: as_step(np.sinc, sinc, x))
