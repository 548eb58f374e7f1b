"""Differences, derivatives and integrals of samples along an axis. They run on our kernels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..array import Array, asarray
from ..array.registry import implements
from ..creation import empty
from ..fused import ufunc
from .operands import as_type, inexact, place_of, type_of, weak_or_array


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
        parts = [asarray(x) for x in (prepend, a, append) if x is not None]
        a = np.concatenate([x if x.ndim else np.broadcast_to(x, edge) for x in parts], axis)
    step = np.not_equal if a.dtype == bool else np.subtract
    for _ in range(n):
        a = step(_cut(a, axis, 1), _cut(a, axis, None, -1))
    return a


@implements(np.ediff1d)
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    x = asarray(ary).ravel()
    parts = [asarray(part) for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None]
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=None, dtype=x.dtype)


@ufunc
def _trapezium(width: Any, right: Any, left: Any) -> Any:
    return width * (right + left) / 2.0


@implements(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    y, width = asarray(y), weak_or_array(dx)
    if x is not None:
        x = asarray(x)
        width = _on_axis(diff(x), axis, y.ndim) if x.ndim == 1 else diff(x, axis=axis)
    return _trapezium(width, _cut(y, axis, 1), _cut(y, axis, None, -1)).sum(axis)


def _on_axis(vector: Array, axis: int, ndim: int) -> Array:
    return vector.reshape(len(vector), *[1] * (ndim - 1 - normalize_axis_index(axis, ndim)))


@ufunc
def _slope(right: Any, left: Any, width: Any) -> Any:
    return (right - left) / width


@ufunc
def _parabola_slope(f0: Any, f1: Any, f2: Any, h0: Any, h1: Any, lever: Any) -> Any:
    # Newton's form of the parabola through three points has the derivative
    # f[x0, x1] + f[x0, x1, x2] * lever, where lever = (x - x0) + (x - x1).
    first, second = (f1 - f0) / h0, (f2 - f1) / h1
    return first + (second - first) / (h0 + h1) * lever


@implements(np.gradient)
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    f = asarray(f)
    axes = tuple(range(f.ndim)) if axis is None else normalize_axis_tuple(axis, f.ndim)
    spacings = list(map(weak_or_array, varargs or [1.0]))
    if len(spacings) == 1 and not np.ndim(spacings[0]):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient takes one spacing, or one for each of the {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order is 1 or 2; got {edge_order}")
    f = as_type(f, inexact(type_of(f)))
    slopes = tuple(_derivative(f, i, step, edge_order) for i, step in zip(axes, spacings))
    return slopes[0] if len(slopes) == 1 else slopes


def _derivative(values: Array, axis: int, spacing: Any, edge_order: int) -> Array:
    if (length := values.shape[axis]) <= edge_order:
        raise ValueError(f"gradient needs at least {edge_order + 1} samples along each axis")
    result = empty(values.shape, values.dtype, device=place_of("gradient", values, spacing))
    f, out = values.swapaxes(axis, -1), result.swapaxes(axis, -1)
    if np.ndim(spacing):
        if spacing.shape != (length,):
            raise ValueError(f"gradient needs {length} coordinates; got shape {spacing.shape}")
        h = diff(as_type(spacing, inexact(type_of(spacing))))
        samples, inner = (f[..., :-2], f[..., 1:-1], f[..., 2:]), out[..., 1:-1]
        _parabola_slope(*samples, h[:-1], h[1:], h[:-1], out=inner)
        # With even steps the middle sample has no weight, so a NaN there does not spread.
        _slope(samples[2], samples[0], 2.0 * h[0], out=inner, where=(h == h[0]).all())
    else:
        h = [spacing] * 2
        _slope(f[..., 2:], f[..., :-2], 2.0 * spacing, out=out[..., 1:-1])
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
    steps = diff(p, axis=axis)
    dtype = np.result_type(steps, period)
    half = period // 2 if dtype.kind in "iu" else period / 2
    wrapped = (steps + half) % period - half
    if dtype.kind not in "iu" or period % 2 == 0:  # half a turn keeps its direction
        wrapped = np.where((wrapped == -half) & (steps > 0), half, wrapped)
    limit = period / 2 if discont is None else discont
    result = p.astype(dtype)
    later = _cut(result, axis, 1)
    later[...] = later + np.where(abs(steps) < limit, 0, wrapped - steps).cumsum(axis)
    return result
