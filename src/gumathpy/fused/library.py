"""The built-in gufuncs, which are traced as a user's would be."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..dtypes import DType, as_dtype
from ..expr import Value
from ..graph.call import mapping
from ..maths.softmax import share, weight
from ..plan.operations import Map
from ..typetable import TypeSignature
from ..ufuncs.registry import adopt
from .decorators import Body, gufunc
from .promotion import as_floats


@cache
def _step(body: Callable[..., Value], dtype: DType, count: int, **settings: Any) -> Map:
    """`body`, which is written in primitives, as a map of `count` values of one type."""
    sig = TypeSignature((dtype,) * count, (dtype,), body)
    return Map(
        body.__name__, lambda *x: [body(*x, **settings)], sig.input_types, (dtype,), (sig, ())
    )


def pullback(rule: Callable[[Any, Any, Any], Any]) -> Callable[[Body], Body]:
    """Declare the derivative of a function of one vector: from `f` (see `maths.declare`), the
    result's cotangent and the operand, whose core axes are last, to the operand's cotangent."""

    def declare(body: Body) -> Body:
        body.pullback = rule  # type: ignore[attr-defined]
        return body

    return declare


def _softmax_pullback(f: Any, g: Any, x: Any) -> Any:
    y = softmax(x)
    return f.times(y, g - f.times(g, y).sum(-1, keepdims=True))


@adopt
@gufunc("(n)->(n)")
@pullback(_softmax_pullback)
def softmax(x: Any) -> Any:
    """exp(x) / sum(exp(x)) along `axis`, the last by default. A row of only -inf gives NaN."""
    dtype, x = as_floats("softmax", x)
    peak = x.max(initial=-np.inf)
    weights = mapping(_step(weight, dtype.working, 2), [x, peak])
    sharing = _step(share, dtype.working, 3, narrow=dtype.is_narrow)
    return mapping(sharing, [weights, weights.sum(), peak]).astype(dtype)


@adopt
@gufunc("(n)->(n)")
@pullback(lambda f, g, x: g - f.times(softmax(x), g.sum(-1, keepdims=True)))
def log_softmax(x: Any) -> Any:
    """The logarithm of `softmax`, which stays finite where that underflows."""
    dtype, x = as_floats("log_softmax", x)
    shifted = x - x.max(initial=-np.inf)
    return (shifted - _log_of_total(shifted)).astype(dtype)


@adopt
@gufunc("(n)->()")
@pullback(lambda f, g, x: f.times(g, softmax(x)))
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
