"""The solvers of `np.linalg` under `gm.reproducible()`, and the functions that follow from them.

As in NumPy, narrower types are computed in double precision, and rounded at the end.
"""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from .. import factorizations
from ..array import Array, asarray
from ..array.registry import ROUTINES, implements
from ..creation import arange
from ..dtypes import FLOAT64, DType, common_type
from ..graph.deferring import at_once
from ..graph.repeating import warn
from . import lapack
from .handover import in_scope
from .operands import as_type, deliver, inexact, together, type_of

linalg = np.linalg
_usual_cond = ROUTINES[linalg.cond]


def _in_double(name: str, *operands: Any) -> tuple[list[Array], DType]:
    """The operands, aligned, and the type of the results."""
    arrays = together(name, *operands)
    dtype = common_type(*(inexact(type_of(x)) for x in arrays))
    wide = [as_type(x, common_type(dtype, FLOAT64)) for x in arrays]
    return [x if x.flags.aligned else x.copy() for x in wide], dtype


def _matrices(name: str, a: Array, *, square: bool = True) -> Array:
    if a.ndim < 2 or (square and a.shape[-1] != a.shape[-2]):
        kind = "square matrices" if square else "matrices"
        raise linalg.LinAlgError(f"{name} takes {kind} in the last two axes; got shape {a.shape}")
    return a


def _rounded(name: str, result: Any, dtype: DType) -> Any:
    return deliver(name, asarray(result).astype(dtype, "C", copy=False), None)


def _identity(a: Array) -> Array:
    rows = arange(a.shape[-1], device=a.device)
    return as_type(rows[:, None] == rows, type_of(a))


def _refuse(failed: Any, problem: str) -> None:
    """A step that `jit` repeats at each replay."""
    at_once("the check of the pivots", _raise_if, failed.any(), problem, checks=True)


def _raise_if(failed: Array, problem: str) -> None:
    if failed:
        raise linalg.LinAlgError(problem)


def _solved(name: str, a: Array, b: Array) -> Array:
    factored = factorizations.lu(a)
    x = factored.solve(b)
    _refuse(factored.pivots == 0, f"{name}: Singular matrix")
    return x


@in_scope(linalg.solve)
def solve(a: Any, b: Any) -> Any:
    (a, b), dtype = _in_double("solve", a, b)
    columns = b[:, None] if b.ndim == 1 else b
    if columns.shape[-2:-1] != _matrices("solve", a).shape[-1:]:
        raise ValueError(f"solve: b must have as many rows as a; got {a.shape} and {b.shape}")
    np.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    x = _solved("solve", a, columns)
    return _rounded("solve", x[..., 0] if b.ndim == 1 else x, dtype)


@in_scope(linalg.inv)
def inv(a: Any) -> Any:
    (a,), dtype = _in_double("inv", a)
    return _rounded("inv", _solved("inv", _matrices("inv", a), _identity(a)), dtype)


@in_scope(linalg.det)
def det(a: Any) -> Any:
    (a,), dtype = _in_double("det", a)
    factored = factorizations.lu(_matrices("det", a))
    return _rounded("det", factorizations.determinant(factored), dtype)


@in_scope(linalg.slogdet)
def slogdet(a: Any) -> Any:
    (a,), dtype = _in_double("slogdet", a)
    sign, logarithm = factorizations.log_determinant(factorizations.lu(_matrices("slogdet", a)))
    parts = _rounded("slogdet", sign, dtype), _rounded("slogdet", logarithm, dtype.part)
    return lapack.named_tuple(linalg.slogdet)(*parts)


@in_scope(linalg.cholesky)
def cholesky(a: Any, /, *, upper: bool = False) -> Any:
    (a,), dtype = _in_double("cholesky", a)
    _matrices("cholesky", a)
    lower, pivots = factorizations.cholesky(a.mT if upper else a)
    _refuse(pivots.real <= 0, "cholesky: Matrix is not positive definite")
    return _rounded("cholesky", lower.mT if upper else lower, dtype)


@in_scope(linalg.qr)
def qr(a: Any, mode: str = "reduced") -> Any:
    if mode in ("f", "full", "e", "economic"):
        warn(f"qr: NumPy deprecates mode={mode!r}", DeprecationWarning, stacklevel=4)
    elif mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f'qr: mode is "reduced", "complete", "r" or "raw"; got {mode!r}')
    (a,), dtype = _in_double("qr", a)
    m, n = _matrices("qr", a, square=False).shape[-2:]
    count = m if mode == "complete" else min(m, n)
    has_q = mode not in ("raw", "e", "economic", "r")
    factors, tau, q = factorizations.householder(a, count if has_q else None)
    if mode == "raw":
        return _rounded("qr", factors, dtype).mT, _rounded("qr", tau, dtype)
    if mode in ("e", "economic"):
        return _rounded("qr", factors, dtype)
    r = _rounded("qr", np.triu(factors[..., :count, :]), dtype)
    if mode == "r":
        return r
    return lapack.named_tuple(linalg.qr)(_rounded("qr", q, dtype), r)


@in_scope(linalg.cond)
def cond(x: Any, p: Any = None) -> Any:
    if p in (None, 2, -2):
        return _usual_cond(x, p)
    (a,), dtype = _in_double("cond", x)
    if 0 in _matrices("cond", a).shape[-2:]:
        raise linalg.LinAlgError(f"cond takes matrices that have elements; got shape {a.shape}")
    factored = factorizations.lu(a)
    ratio = linalg.norm(a, p, (-2, -1)) * linalg.norm(factored.solve(_identity(a)), p, (-2, -1))
    failed = np.isnan(ratio) | (factored.pivots == 0).any(-1)
    is_infinite = failed & ~np.isnan(a).any((-2, -1))
    return _rounded("cond", np.where(is_infinite, np.inf, ratio), dtype.part)


@implements(linalg.matrix_power)
def matrix_power(a: Any, n: int) -> Any:
    """By squaring. 16-bit types are computed in float32, and rounded once."""
    a, n = _matrices("matrix_power", asarray(a)), operator.index(n)
    if n == 0:
        return np.broadcast_to(_identity(a), a.shape).copy()
    dtype = inexact(type_of(a)) if n < 0 else type_of(a)
    square, result = as_type(a, dtype.working), None
    if n < 0:
        square, n = asarray(linalg.inv(square)), -n
    while n:
        if n & 1:
            result = square if result is None else square @ result
        if n := n >> 1:
            square = square @ square
    return as_type(result, dtype)


@implements(linalg.tensorinv)
def tensorinv(a: Any, ind: int = 2) -> Any:
    if ind < 1:
        raise ValueError(f"tensorinv: ind must be positive; got {ind}")
    rows, columns = (a := asarray(a)).shape[:ind], a.shape[ind:]
    return linalg.inv(a.reshape(math.prod(rows), math.prod(columns))).reshape(columns + rows)


@implements(linalg.tensorsolve)
def tensorsolve(a: Any, b: Any, axes: Any = None) -> Any:
    a, b = asarray(a), asarray(b)
    if axes is not None:
        a = np.moveaxis(a, tuple(axes), tuple(range(-len(axes), 0)))
    shape = a.shape[b.ndim - a.ndim :]
    if a.size != (n := math.prod(shape)) ** 2:
        raise linalg.LinAlgError(
            f"tensorsolve needs as many equations as unknowns; got shapes {a.shape} and {b.shape}"
        )
    return linalg.solve(a.reshape(n, n), b.reshape(-1)).reshape(shape)
