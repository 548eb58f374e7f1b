"""Functions that join, repeat and pad arrays."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import Array, asarray
from ..array.conversion import check_cast
from ..array.registry import implements
from ..creation import arange
from ..dtypes import Casting, requested_dtype
from ..interop.operands import new_form
from ..plan.shapes import memory_order
from .handover import (
    Function,
    computing,
    hand_over,
    moving,
    route,
)
from .operands import along, as_indices, deliver, shared_type, together, type_of
from .padding import checked_widths, computed_pad, computes
from .shifting import COPYING_MODES, copied_pad, repeated

route(moving, np.resize, np.diagflat)


def _triangle(upper: bool, m: Any, k: int = 0) -> Any:
    m = asarray(m)
    if not m.ndim:
        raise TypeError("a triangle is that of a matrix or of a vector; got a 0-d array")
    rows, columns = (arange(n, device=m.device) for n in (m.shape[-2:] * 2)[:2])
    offsets = columns - rows[:, None]
    return np.where(offsets >= k if upper else offsets <= k, m, np.zeros((), m.dtype))


implements(np.tril)(partial(_triangle, False))
implements(np.triu)(partial(_triangle, True))


@implements(np.concatenate)
def concatenate(
    arrays: Sequence[Any],
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: Casting = "same_kind",
) -> Any:
    if out is not None and dtype is not None:
        raise TypeError("concatenate takes out= or dtype=, not both")
    parts = together("concatenate", *arrays)
    wanted = dtype if out is None else asarray(out).dtype
    common = shared_type(parts) if wanted is None else requested_dtype(wanted)
    for part in parts:
        check_cast(type_of(part), common, casting)
    if axis is None:
        parts, axis = [part.ravel() for part in parts], 0
    first = parts[0]
    if not first.ndim:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(int(axis), first.ndim)
    if len({(*x.shape[:axis], x.ndim, *x.shape[axis + 1 :]) for x in parts}) > 1:
        raise ValueError(
            f"concatenate: the arrays must match in every dimension but axis {axis}; got shapes "
            + " ".join(dict.fromkeys(str(part.shape) for part in parts))
        )
    shape = (*first.shape[:axis], sum(x.shape[axis] for x in parts), *first.shape[axis + 1 :])
    order = memory_order([x._form.strides_for(x.ndim) for x in parts], first.ndim)
    joined, stop = Array._empty(new_form(first.device, common, shape, order)), 0
    for part in parts:
        start, stop = stop, stop + part.shape[axis]
        joined[(slice(None),) * axis + (slice(start, stop),)] = part
    return deliver("concatenate", joined, out)


@implements(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0, out: Any = None, **keywords: Any) -> Any:
    parts = list(map(asarray, arrays))
    if len(shapes := {part.shape for part in parts}) > 1:
        raise ValueError(f"stack: all input arrays must have the same shape; got {sorted(shapes)}")
    new = (slice(None),) * normalize_axis_index(axis, parts[0].ndim + 1) + (None,)
    return concatenate([part[new] for part in parts], axis, out, **keywords)


def _stacked(shaped: Function, axis: int, tup: Sequence[Any], **keywords: Any) -> Any:
    parts = [shaped(asarray(part)) for part in tup]
    return concatenate(parts, min(axis, parts[0].ndim - 1), **keywords)


def _as_column(x: Array) -> Array:
    return x.reshape(x.size, 1) if x.ndim < 2 else x


implements(np.vstack)(partial(_stacked, np.atleast_2d, 0))
implements(np.hstack)(partial(_stacked, np.atleast_1d, 1))
implements(np.dstack)(partial(_stacked, np.atleast_3d, 2))
implements(np.column_stack)(partial(_stacked, _as_column, 1))


@implements(np.append)
def append(arr: Any, values: Any, axis: int | None = None) -> Any:
    return concatenate([arr, values], axis)


@implements(np.block)
def block(arrays: Any) -> Any:
    def depth(x: Any) -> int:
        if isinstance(x, tuple):
            raise TypeError("block arranges lists, not tuples")
        if not isinstance(x, list):
            return 0
        if len(depths := set(map(depth, x))) != 1:
            raise ValueError("block: the lists must be nested to one depth, and none be empty")
        return 1 + depths.pop()

    def joined(x: Any, level: int) -> Any:
        if not level:
            return asarray(x)
        parts = [joined(item, level - 1) for item in x]
        ndim = max(level, *(part.ndim for part in parts))
        return concatenate([part[(None,) * (ndim - part.ndim) + (...,)] for part in parts], -level)

    return joined(arrays, levels) if (levels := depth(arrays)) else arrays.copy()


@implements(np.repeat)
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    (a, axis), counts = along(a, axis), as_indices("repeat", repeats)
    if counts.ndim > 1 or counts.size not in (1, a.shape[axis]):
        raise ValueError(f"repeat: counts of shape {counts.shape} do not fit {a.shape[axis]} items")
    if counts.size == 1 and (count := counts.item()) >= 0:
        return repeated(a, [count if i == axis else 1 for i in range(a.ndim)], each=True)
    if counts.min(initial=0) < 0:
        raise ValueError("repeat: the counts must not be negative")
    places = arange(counts.size, device=counts.device)
    return a.take(hand_over(np.repeat, places, counts.reshape(-1)), axis)


@implements(np.pad)
def pad(array: Array, pad_width: Any, mode: Any = "constant", **keywords: Any) -> Any:
    if isinstance(pad_width, dict):
        by_axis = {normalize_axis_index(i, array.ndim): width for i, width in pad_width.items()}
        pad_width = [np.broadcast_to(by_axis.get(i, 0), 2).tolist() for i in range(array.ndim)]
    if computes(mode, keywords):
        return computed_pad(array, pad_width, mode, **keywords)
    if callable(mode) or mode not in COPYING_MODES:
        return computing(np.pad, [array], pad_width=pad_width, mode=mode, **keywords)
    widths = checked_widths(array, pad_width, mode, keywords.keys() - COPYING_MODES[mode])
    values = asarray(keywords.get("constant_values", 0), array.dtype)
    return copied_pad(array, widths, mode, np.broadcast_to(values, (array.ndim, 2)))
