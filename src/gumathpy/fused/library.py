"""The built-in gufuncs, which are written as a user's would be."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..dispatch.registry import adopt
from ..dtypes import as_dtype
from ..typetable import TABLE
from .decorators import gufunc


def _widened(x: Any) -> tuple[Any, Any]:
    """`x` in the type to compute in, and the type of the result: that of `exp(x)`."""
    (result,) = TABLE["exp"].resolve((as_dtype(x.dtype),)).output_types
    if result.kind == "c":
        raise TypeError(f"softmax, log_softmax and logsumexp take real numbers; got {x.dtype}")
    return x.astype(result.working), result


@adopt
@gufunc("(n)->(n)")
def softmax(x: Any) -> Any:
    """exp(x) / sum(exp(x)) along `axis`, the last by default. A row of only -inf gives NaN."""
    x, dtype = _widened(x)
    weights = np.exp(x - x.max(initial=-np.inf))
    return (weights * (1 / weights.sum())).astype(dtype)


@adopt
@gufunc("(n)->(n)")
def log_softmax(x: Any) -> Any:
    """The logarithm of `softmax`, which stays finite where that underflows."""
    x, dtype = _widened(x)
    shifted = x - x.max(initial=-np.inf)
    return (shifted - np.log(np.exp(shifted).sum())).astype(dtype)


@adopt
@gufunc("(n)->()")
def logsumexp(x: Any) -> Any:
    """log(sum(exp(x))) along `axis`, the last by default, with no overflow on the way."""
    x, dtype = _widened(x)
    peak = x.max(initial=-np.inf)
    peak = np.where(np.isfinite(peak), peak, 0)
    return (peak + np.log(np.exp(x - peak).sum())).astype(dtype)


@adopt
@gufunc("(n),(n)->()")
def vecdot(a: Any, b: Any) -> Any:
    """sum(conj(a) * b) along `axis`, the last by default."""
    dtype = as_dtype(np.result_type(a, b))
    a, b = a.astype(dtype.working), b.astype(dtype.working)
    return ((a.conj() if dtype.kind == "c" else a) * b).sum(dtype=dtype.working).astype(dtype)
