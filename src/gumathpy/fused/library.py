"""The built-in gufuncs, which are traced as a user's would be."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..dtypes import as_dtype
from ..expr import Value
from ..maths.softmax import share, weight
from ..ufuncs.registry import adopt
from .decorators import gufunc
from .promotion import as_floats


def _step(body: Callable[..., Value], x: Any, *others: Any) -> Any:
    """`body`, which is written in primitives, of traced values of one type."""
    terms = x.terms([x, *others])
    return x.like(x.recorder.record(lambda *values: [body(*values)], terms, x.term.dtype)[0])


@adopt
@gufunc("(n)->(n)")
def softmax(x: Any) -> Any:
    """exp(x) / sum(exp(x)) along `axis`, the last by default. A row of only -inf gives NaN."""
    dtype, x = as_floats("softmax", x)
    peak = x.max(initial=-np.inf)
    weights = _step(weight, x, peak)
    return _step(partial(share, narrow=dtype.is_narrow), weights, weights.sum(), peak).astype(dtype)


@adopt
@gufunc("(n)->(n)")
def log_softmax(x: Any) -> Any:
    """The logarithm of `softmax`, which stays finite where that underflows."""
    dtype, x = as_floats("log_softmax", x)
    shifted = x - x.max(initial=-np.inf)
    return (shifted - _log_of_total(shifted)).astype(dtype)


@adopt
@gufunc("(n)->()")
def logsumexp(x: Any) -> Any:
    """log(sum(exp(x))) along `axis`, the last by default, with no overflow on the way."""
    dtype, x = as_floats("logsumexp", x)
    peak = x.max(initial=-np.inf)
    return np.where(np.isfinite(peak), peak + _log_of_total(x - peak), peak).astype(dtype)


def _log_of_total(shifted: Any) -> Any:
    """log(sum(exp(shifted))), where the greatest is 0. Its term, 1, would swamp small ones."""
    is_peak = shifted == 0
    others = np.where(is_peak, 0, np.exp(shifted)).sum()
    return np.log1p(others + (is_peak.sum(dtype=shifted.dtype) - 1))


@adopt
@gufunc("(n),(n)->()")
def vecdot(a: Any, b: Any) -> Any:
    """sum(conj(a) * b) along `axis`, the last by default."""
    dtype = as_dtype(np.result_type(a, b))
    a, b = a.astype(dtype.working), b.astype(dtype.working)
    return ((a.conj() if dtype.kind == "c" else a) * b).sum(dtype=dtype.working).astype(dtype)
