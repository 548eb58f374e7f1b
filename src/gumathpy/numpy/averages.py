"""Weighted means."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..array import asarray
from ..array.registry import implements
from ..creation import full
from ..dtypes import FLOAT64, DType, common_type
from ..fused.scope import as_one
from ..graph.repeating import holds_now
from ..ufuncs.registry import built_in
from .operands import as_operand, as_type, require, shared_type, spread_weights, type_of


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
        weights = spread_weights("average", as_operand(weights), a.shape, axes)
        dtype = shared_type([a, weights])
        dtype = dtype if type_of(a).kind in "fc" else common_type(dtype, FLOAT64)
        mean, total = _weighted_mean(a, weights, axes, dtype.working)
        if not keepdims:
            mean, total = (x.squeeze(axes) for x in (mean, total))
        mean = as_type(mean, dtype)._as_variable(False)
    return (mean, full(mean.shape, total, mean.dtype, device=mean.device)) if returned else mean


def _weighted_mean(a: Any, weights: Any, axes: Any, dtype: DType) -> tuple[Any, Any]:
    """The means and the sums of the weights, both with all their axes."""

    def sums(values: Any, weights: Any) -> tuple[Any, Any]:
        products = built_in["multiply"](values, weights, dtype=dtype)
        return products.sum(axes, keepdims=True), weights.sum(axes, dtype, keepdims=True)

    def scaled(x: Any) -> tuple[Any, Any]:
        unit = power_of_two_below(x := as_type(x, dtype), axes)
        return x / unit, unit

    def rescued() -> Any:
        """For where a sum overflows or underflows. Scaling by powers of two is exact."""
        values, unit = scaled(a)
        return np.divide(*sums(values, scaled(weights)[0])) * unit

    with as_one():
        weighted, total = sums(a, weights)
        mean, least = weighted / total, dtype.part.smallest_normal / dtype.part.epsilon
        in_range = np.isfinite(weighted) & np.isfinite(total) & (abs(weighted) >= least)
        is_final = in_range & (total != 0)
    if holds_now(is_final):
        return mean, total
    with as_one():
        mean = np.where(in_range, mean, rescued())
    require(total != 0, ZeroDivisionError, "average: the weights sum to zero")
    return mean, total


def power_of_two_below(x: Any, axes: Any) -> Any:
    """At most the greatest size along `axes`, and more than half of it."""
    sizes = np.maximum(abs(x.real), abs(x.imag)) if type_of(x).kind == "c" else abs(x)
    peak = sizes.max(axes, keepdims=True, initial=0)
    return np.ldexp(np.ones_like(peak), np.frexp(peak)[1] - 1)
