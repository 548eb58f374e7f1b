"""The modes of `pad` that compute their values. Each axis is padded in turn, as in NumPy."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..creation import linspace
from ..dtypes import INT64, UINT64
from .operands import as_type, move_axes, setting, type_of

# From an array and one side's width and option: what goes before its first axis.
_Side = Callable[[Any, int, Any], Any]


def computes(mode: Any, keywords: dict[str, Any]) -> bool:
    """Whether these arguments of `pad` call for arithmetic, and not just for copies."""
    odd = mode in ("reflect", "symmetric") and keywords.get("reflect_type") == "odd"
    return odd or mode in _MODES


def checked_widths(array: Array, pad_width: Any, mode: str, unknown: set[str]) -> Any:
    """A pair of widths for each axis. `unknown` are the keywords that the mode does not take."""
    if unknown:
        raise ValueError(f"pad: unsupported keyword arguments for mode {mode!r}: {unknown}")
    if np.asarray(pad_width := setting(pad_width)).dtype.kind not in "iu":
        raise TypeError("pad: pad_width must hold integers")
    widths = _pairs(pad_width, array.ndim)
    if any(width < 0 for pair in widths for width in pair):
        raise ValueError(f"pad: the widths must not be negative; got {pad_width}")
    empty = [i for i, n in enumerate(array.shape) if not n and any(widths[i])]
    if empty and mode not in ("constant", "empty"):
        raise ValueError(f"pad: mode {mode!r} cannot extend the empty axis {empty[0]}")
    return widths


def computed_pad(array: Array, pad_width: Any, mode: str, **keywords: Any) -> Any:
    side, option, default = _MODES.get(mode, (None, "reflect_type", None))
    widths = checked_widths(array, pad_width, mode, keywords.keys() - {option})
    options = _pairs(keywords.get(option, default), array.ndim)
    result: Any = array
    for axis, ((before, after), (first, last)) in enumerate(zip(widths, options)):
        if not before and not after:
            continue
        x = move_axes(result, axis, 0)
        if side is None:
            parts = [_odd_reflection(x, before, after, skip=mode == "reflect")]
        else:
            parts = [side(x, before, first), x, side(x[::-1], after, last)[::-1]]
        result = np.concatenate([move_axes(part, 0, axis) for part in parts], axis)
    return result.astype(array.dtype, array._index_order("A"), copy=result is array)


def _pairs(given: Any, ndim: int) -> Any:
    """A (before, after) for each axis, with Python's ints left whole."""
    return np.broadcast_to(np.array(setting(given), object), (ndim, 2)).tolist()


def _ramp(x: Any, width: int, end: Any) -> Any:
    return linspace(end, x[0, ...], width, endpoint=False, dtype=x.dtype)


def _statistic(of: Callable[[Any], Any], x: Any, width: int, length: Any) -> Any:
    if length is not None and (length := round(length)) < 0:
        raise ValueError(f"pad: stat_length must not be negative; got {length}")
    value: Any = as_type(of(x[:length]), type_of(x))
    return np.broadcast_to(value, (width, *value.shape))


def _mean(x: Any) -> Any:
    """That of integers is rounded to the nearest, halves to even, and has no error before that."""
    dtype, count = type_of(x), len(x)
    if not dtype.is_integer or not count:
        return x.mean(0)
    wholes, rests = np.divmod(as_type(x, UINT64 if dtype is UINT64 else INT64), count)
    carry, rest = np.divmod(rests.sum(0), count)
    floor = wholes.sum(0) + carry
    return floor + ((2 * rest > count) | ((2 * rest == count) & (floor & 1 == 1)))


def _median(x: Any) -> Any:
    if not type_of(x).is_integer:
        return np.median(x, 0)
    return _mean(np.sort(x, 0)[(len(x) - 1) // 2 : len(x) // 2 + 1])


def _odd_reflection(x: Any, before: int, after: int, *, skip: bool) -> Any:
    """`x`, with its images through each end point. `skip` leaves out the end point's own."""
    period = len(x) - skip
    if len(x) == 1:
        return x.repeat(before + 1 + after, 0)
    while before or after:
        most = (len(x) - skip) // period * period
        left, right = min(before, most), min(after, most)
        ends = _mirrored(x, skip, left)[::-1], _mirrored(x[::-1], skip, right)
        x, before, after = np.concatenate([ends[0], x, ends[1]]), before - left, after - right
    return x


def _mirrored(x: Any, start: int, count: int) -> Array:
    dtype = type_of(x)
    edge, inner = (as_type(part, dtype.working) for part in (x[:1], x[start : start + count]))
    image = 2 * edge - inner
    if dtype.kind in "fc":
        image = np.where(np.isfinite(image), image, edge + (edge - inner))
    return asarray(image, dtype)


_MODES: dict[str, tuple[_Side | None, str, Any]] = {
    "linear_ramp": (_ramp, "end_values", 0),
    "maximum": (partial(_statistic, lambda x: x.max(0)), "stat_length", None),
    "minimum": (partial(_statistic, lambda x: x.min(0)), "stat_length", None),
    "mean": (partial(_statistic, _mean), "stat_length", None),
    "median": (partial(_statistic, _median), "stat_length", None),
}
