"""Differences, derivatives and integrals of samples along an axis. They run on our kernels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..array import Array, asarray
from ..array.literals import PYTHON_DATA, types_in
from ..array.registry import implements
from ..creation import empty
from ..dtypes import INT64, as_dtype
from ..fused import ufunc
from .integers import difference, float_parts, is_long
from .operands import as_operand, as_type, inexact, place_of, type_of, weak_or_array


def _cut(x: Array, axis: int, start: int | None, stop: int | None = None) -> Array:
    return x[(slice(None),) * normalize_axis_index(axis, x.ndim) + (slice(start, stop),)]


@implements(np.diff)
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    a = asarray(a)
    if n == 0:
        return a
    if n < 0 or not a.ndim:
        raise ValueError(f"diff takes n >= 0 and at least one dimension; got {n} and {a.ndim}")
    axis = normalize_axis_index(axis, a.ndim)
    if prepend is not None or append is not None:
        edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        parts: Any = [as_operand(x) for x in (prepend, a, append) if x is not None]
        parts = [x if x.ndim else np.broadcast_to(x, edge) for x in parts]
        a = np.concatenate(parts, axis)
        if a.dtype == np.float64 and any(map(is_long, parts)):  # as with uint64 and a Python int
            pairs = [float_parts(x) for x in parts]
            high = np.concatenate([x for x, _ in pairs], axis)
            low = np.concatenate([np.zeros_like(x) + y for x, y in pairs], axis)
            return diff(high, n, axis) + diff(low, n, axis)
    step = np.not_equal if a.dtype == bool else np.subtract
    for _ in range(n):
        a = step(_cut(a, axis, 1), _cut(a, axis, None, -1))
    return a


@implements(np.ediff1d)
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    x = asarray(ary).ravel()
    given = (to_begin, x[1:] - x[:-1], to_end)
    parts = [_ints_as(part, x.dtype) for part in given if part is not None]
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=None, dtype=x.dtype)


def _ints_as(x: Any, dtype: Any) -> Array:
    """An array. Python ints take an unsigned `dtype`, to which int64 would not be cast."""
    are_ints = type(x) in PYTHON_DATA and types_in(x) == {int}
    return asarray(x, dtype if are_ints and dtype.kind == "u" else None)


@ufunc
def _trapezium(x1: Any, x0: Any, y1: Any, y0: Any) -> Any:
    dtype = inexact(as_dtype(np.result_type(x1, y1))).working
    y1, y0 = y1.astype(dtype), y0.astype(dtype)
    area = difference(x1, x0, dtype) * (y1 + y0) / 2
    of_halves = (x1.astype(dtype) / 2 - x0.astype(dtype) / 2) * (y1 / 2 + y0 / 2) * 2
    return np.where(np.isfinite(area), area, of_halves)


@implements(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    y = asarray(y)
    if x is None:
        x1 = _spacing(dx)
        x0: Any = np.False_
    else:
        x = asarray(x)
        x = _on_axis(x, axis, y.ndim) if x.ndim == 1 else x
        x1, x0 = _cut(x, axis, 1), _cut(x, axis, None, -1)
    area = _trapezium(x1, x0, _cut(y, axis, 1), _cut(y, axis, None, -1)).sum(axis)
    return as_type(area, inexact(as_dtype(np.result_type(x1, y))))


def _spacing(x: Any) -> Any:
    return float(x) if type(x) is int else weak_or_array(x)


def _on_axis(vector: Array, axis: int, ndim: int) -> Array:
    return vector.reshape([-1 if i == normalize_axis_index(axis, ndim) else 1 for i in range(ndim)])


def _quotient(right: Any, left: Any, width: Any, steps: int = 1) -> Any:
    """(right - left) / (steps * width), with no overflow on the way."""
    dtype = inexact(as_dtype(right.dtype)).working
    rise, run = difference(right, left, dtype), float(steps) * width
    of_halves = (right.astype(dtype) / 2 - left.astype(dtype) / 2) / (steps / 2 * width)
    return np.where(np.isfinite(rise) & np.isfinite(run), rise / run, of_halves)


@ufunc
def _slope(right: Any, left: Any, width: Any) -> Any:
    return _quotient(right, left, width)


@ufunc
def _central_slope(right: Any, left: Any, width: Any) -> Any:
    return _quotient(right, left, width, 2)


@ufunc
def _parabola_slope(f0: Any, f1: Any, f2: Any, h0: Any, h1: Any, lever: Any) -> Any:
    # Newton's form of the parabola through three points has the derivative
    # f[x0, x1] + f[x0, x1, x2] * lever, where lever = (x - x0) + (x - x1).
    first, second = _quotient(f1, f0, h0), _quotient(f2, f1, h1)
    share = lever / (h0 + h1)
    slope = first + (second - first) * share
    slope = np.where(np.isfinite(slope), slope, first * (1 - share) + second * share)
    # An infinite middle sample is in both quotients, so it goes by its own weight.
    left, right = (1 - share) / h0, share / h1
    return np.where(np.isinf(f1), f1 * (left - right) - f0 * left + f2 * right, slope)


@implements(np.gradient)
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    f = asarray(f)
    axes = tuple(range(f.ndim)) if axis is None else normalize_axis_tuple(axis, f.ndim)
    spacings = list(map(_spacing, varargs or [1.0]))
    if len(spacings) == 1 and not np.ndim(spacings[0]):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient takes one spacing, or one for each of the {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order is 1 or 2; got {edge_order}")
    slopes = tuple(_derivative(f, i, step, edge_order) for i, step in zip(axes, spacings))
    return slopes[0] if len(slopes) == 1 else slopes


def _derivative(values: Array, axis: int, spacing: Any, edge_order: int) -> Array:
    if (length := values.shape[axis]) <= edge_order:
        raise ValueError(f"gradient needs at least {edge_order + 1} samples along each axis")
    place = place_of("gradient", values, spacing)
    result = empty(values.shape, inexact(type_of(values)), device=place)
    f, out = values.swapaxes(axis, -1), result.swapaxes(axis, -1)
    if np.ndim(spacing):
        if spacing.shape != (length,):
            raise ValueError(f"gradient needs {length} coordinates; got shape {spacing.shape}")
        h = difference(spacing[1:], spacing[:-1], inexact(type_of(spacing)).working)
        samples, inner = (f[..., :-2], f[..., 1:-1], f[..., 2:]), out[..., 1:-1]
        _parabola_slope(*samples, h[:-1], h[1:], h[:-1], out=inner)
        # With even steps the middle sample has no weight, so a NaN there does not spread.
        _central_slope(samples[2], samples[0], h[0], out=inner, where=(h == h[0]).all())
    else:
        if isinstance(spacing, Array):
            spacing = as_type(spacing, inexact(type_of(spacing)).working)
        h = [spacing] * 2
        _central_slope(f[..., 2:], f[..., :-2], spacing, out=out[..., 1:-1])
    if edge_order == 1:
        _slope(f[..., 1], f[..., 0], h[0], out=out[..., 0])
        _slope(f[..., -1], f[..., -2], h[-1], out=out[..., -1])
    else:
        _parabola_slope(f[..., 0], f[..., 1], f[..., 2], h[0], h[1], -h[0], out=out[..., 0])
        lever = h[-2] + 2 * h[-1]
        _parabola_slope(f[..., -3], f[..., -2], f[..., -1], h[-2], h[-1], lever, out=out[..., -1])
    return result


@implements(np.unwrap)
def unwrap(p: Array, discont: Any = None, axis: int = -1, *, period: Any = 2 * np.pi) -> Any:
    dtype = np.result_type(p, period)
    if dtype.kind in "iu":
        dtype.type(period)  # an OverflowError if it does not fit
        steps = diff(as_type(p, INT64), axis=axis)
    else:
        steps = difference(_cut(p, axis, 1), _cut(p, axis, None, -1), as_dtype(dtype).working)
    half = period // 2 if dtype.kind in "iu" else period / 2
    wrapped = (steps + half) % period - half
    if dtype.kind not in "iu" or period % 2 == 0:  # half a turn keeps its direction
        wrapped = np.where((wrapped == -half) & (steps > 0), half, wrapped)
    limit = period / 2 if discont is None else discont
    result = p.astype(dtype)
    later = _cut(result, axis, 1)
    turns = np.where(abs(steps) < limit, 0, wrapped - steps).cumsum(axis)
    later[...] = later.astype(turns.dtype) + turns
    return result
