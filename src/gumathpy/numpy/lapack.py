"""The linear algebra that NumPy and CuPy compute, outside `gm.reproducible()`."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import implements
from .handover import Function, computing, route

linalg = np.linalg
_in_floats = partial(computing, floats=True)


def _factoring(function: Function, operands: Any, /, **settings: Any) -> Any:
    """CuPy gives a plain tuple where NumPy's has names."""
    factors = _in_floats(function, operands, **settings)
    if type(factors) is tuple and settings.get("mode") != "raw":
        return named_tuple(function)(*factors)
    return factors


@cache
def named_tuple(function: Function) -> Any:
    return type(function(np.eye(1)))


route(_in_floats, linalg.cond, linalg.det, linalg.inv)
route(_in_floats, linalg.eigvals, linalg.eigvalsh)
route(_in_floats, linalg.lstsq, operands=2)
route(_factoring, linalg.eig, linalg.eigh, linalg.qr, linalg.slogdet, linalg.svd)
implements(linalg.svdvals)(lambda x, /: linalg.svd(x, compute_uv=False))


@implements(linalg.solve)
def solve(a: Any, b: Any) -> Any:
    a, b = asarray(a), asarray(b)
    if min(a.ndim, b.ndim) > 1:  # CuPy does not broadcast stacks
        stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        a, b = (np.broadcast_to(x, stack + x.shape[-2:]) for x in (a, b))
    return _in_floats(linalg.solve, [a, b])


@implements(linalg.cholesky)
def cholesky(a: Array, /, *, upper: bool = False) -> Any:
    # The transpose is the conjugate, and has the upper triangle as its lower.
    lower = _in_floats(linalg.cholesky, [a.mT if upper else a])
    return lower.mT if upper else lower
