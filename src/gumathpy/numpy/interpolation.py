"""Linear interpolation: a search, and then one kernel."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array.registry import implements
from ..creation import empty
from ..dtypes import COMPLEX128, FLOAT64
from ..fused import ufunc
from ..fused.scope import as_one
from ..graph.ranges import within
from .integers import difference, is_long
from .operands import as_type, deliver, together, type_of


@ufunc
def _on_segment(x: Any, x0: Any, x1: Any, f0: Any, f1: Any, left: Any, right: Any) -> Any:
    run, width = difference(x, x0), difference(x1, x0)
    slope = (f1 - f0) / width
    usual = slope * run + f0
    # A weighted mean of the ends serves where the slope overflows or underflows.
    t = np.where(np.isinf(width), (x / 2 - x0 / 2) / (x1 / 2 - x0 / 2), run / width)
    is_level = np.isinf(x0) & np.isfinite(x1) & np.isfinite(f0) & np.isfinite(f1)
    mean = np.where(is_level, f1, f0 * (1 - t) + f1 * t)
    value = np.where(np.isfinite(usual) & (abs(slope) >= FLOAT64.smallest_normal), usual, mean)
    value = np.where(x == x1, f1, np.where((x == x0) | (f0 == f1), f0, value))
    return np.where(x < x0, left, np.where(x > x1, right, np.where(np.isnan(x), x, value)))


@implements(np.interp)
def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    x, xp, fp = together("interp", x, xp, fp)
    if "c" in (type_of(x).kind, type_of(xp).kind):
        raise TypeError(f"interp takes real coordinates; got {x.dtype} and {xp.dtype}")
    if xp.ndim != 1 or xp.shape != fp.shape or not xp.size:
        raise ValueError(
            f"interp: xp and fp must be vectors of one length, not 0; got {xp.shape} and {fp.shape}"
        )
    x, xp = (y if is_long(y) else as_type(y, FLOAT64) for y in (x, xp))
    dtype = COMPLEX128 if type_of(fp).kind == "c" else FLOAT64
    fp = as_type(fp, dtype)
    if period is not None:
        x, xp, fp = _one_period(x, xp, fp, abs(period))
        left = right = None
    with as_one():
        return _interpolated(x, xp, fp, left, right)


def _interpolated(x: Any, xp: Any, fp: Any, left: Any, right: Any) -> Any:
    dtype, later = type_of(fp), slice(len(xp) > 1, None)
    segment = within(np.searchsorted(xp[1:-1], x, "right"), len(xp[later]))
    points = x, xp.take(segment), xp[later].take(segment)
    values = [fp.take(segment), fp[later].take(segment)]
    values += [fp[i, ...] if y is None else as_type(y, dtype) for i, y in ((0, left), (-1, right))]
    if dtype is FLOAT64:
        return _on_segment(*points, *values)
    result = empty(x.shape, dtype, device=x.device)
    _on_segment(*points, *(y.real for y in values), out=result.real)
    _on_segment(*points, *(y.imag for y in values), out=result.imag)
    return deliver("interp", result, None)


def _one_period(x: Any, xp: Any, fp: Any, period: Any) -> tuple[Any, Any, Any]:
    """The points within [0, period), in order, with one more sample beyond each end."""
    if period == 0:
        raise ValueError("interp: the period must not be 0")
    x, xp = (as_type(y % period, FLOAT64) for y in (x, xp))
    order = xp.argsort()
    xp, fp = xp[order], fp[order]
    xp = np.concatenate([xp[-1:] - period, xp, xp[:1] + period])
    return x, xp, np.concatenate([fp[-1:], fp, fp[:1]])
