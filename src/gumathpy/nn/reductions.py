"""Functions along an axis, each of which reads its operands once."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import asarray
from ..fused import gufunc
from ..fused.promotion import as_floats
from ..plan.shapes import broadcast_shape
from ..scalars import WEAK_TYPES
from .arguments import like


@gufunc("(n)->(),()")
def _max_with_index(a: Any) -> Any:
    return a.max(), a.argmax()


def max_with_index(a: Any, axis: int = -1, *, keepdims: bool = False) -> Any:
    """The maximum along `axis`, and its index. The first index wins a tie, and so does a NaN."""
    return _max_with_index(a, axis=axis, keepdims=keepdims)


@gufunc("(n),(n)->()")
def _count_equal(a: Any, ref: Any) -> Any:
    return (a == ref).sum()


@gufunc("(n),()->()")
def _count_value(a: Any, value: Any) -> Any:
    return (a == value).sum()


def count_equal(a: Any, ref: Any, axis: int = 0, *, keepdims: bool = False) -> Any:
    """(a == ref).sum(axis), with no temporary. `a` and `ref` broadcast."""
    if type(ref) in WEAK_TYPES:
        return _count_value(a, ref, axis=axis, keepdims=keepdims)
    x, y = asarray(a), asarray(ref)
    if (shape := broadcast_shape([x.shape, y.shape])) is None:
        raise ValueError(
            f"count_equal: shapes {x.shape} and {y.shape} could not be broadcast together"
        )
    both = (np.broadcast_to(operand, shape) for operand in (x, y))
    return like(_count_equal(*both, axis=axis, keepdims=keepdims), a, ref)


@gufunc("(n),()->()")
def softmax_denominator(a: Any, peak: Any) -> Any:
    """sum(exp(a - peak)) along `axis`, the last by default."""
    dtype, a, peak = as_floats("softmax_denominator", a, peak)
    return np.exp(a - peak).sum().astype(dtype)


@gufunc("(n),(),()->(n)")
def softmax_final(a: Any, peak: Any, denominator: Any) -> Any:
    """exp(a - peak) / denominator, with one peak and one denominator for each row."""
    dtype, a, peak, denominator = as_floats("softmax_final", a, peak, denominator)
    return (np.exp(a - peak) / denominator).astype(dtype)
