"""Functions that join, repeat and pad arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import Array, asarray
from ..array.conversion import check_cast
from ..array.literals import from_numbers, holds_arrays, types_in
from ..array.registry import implements
from ..array.views import restrided
from ..backends import get_device
from ..creation import arange, zeros
from ..dtypes import Casting, DType, common_type, requested_dtype
from ..graph.call import Call
from ..graph.scopes import as_step, graphs
from ..plan.buffers import Buffer
from ..plan.cache import plans, remember
from ..plan.form import Form, dense_form
from ..plan.operations import copying
from ..plan.shapes import memory_order
from ..ufuncs import few
from .handover import (
    Function,
    computing,
    hand_over,
    moving,
    route,
)
from .operands import along, as_indices, deliver, together
from .padding import checked_widths, computed_pad, computes
from .shifting import COPYING_MODES, copied_pad, repeated

_LEAST_TOGETHER, _MOST_TOGETHER = 1 << 20, 4
"""Elements, which repay a plan for their shape; and parts."""

route(moving, np.resize)


@implements(np.diagflat)
def diagflat(v: Any, k: int = 0) -> Any:
    return as_step(np.diagflat, _on_diagonal, asarray(v), k=operator.index(k))


def _on_diagonal(v: Array, k: int) -> Array:
    side = v.size + abs(k)
    result = zeros((side, side), v.dtype, device=v.device)
    result.ravel()[max(k, -k * side) :: side + 1][: v.size] = v.ravel()
    return result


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
    parts = list(arrays)
    if set(map(type, parts)) != {Array} or len({part._form.device for part in parts}) > 1:
        parts = together("concatenate", *parts)
    if axis is None:
        parts, axis = [part.ravel() for part in parts], 0
    wanted = dtype if out is None else asarray(out).dtype
    is_plain = wanted is None and axis == 0 and casting == "same_kind"
    if is_plain and (joined := _few_vectors(parts)) is not None:
        return joined
    forms = tuple([part._form for part in parts])
    common = None if wanted is None else requested_dtype(wanted)
    form, places = _joining(forms, int(axis), common, casting)
    joined = Array._empty(form)
    views = [Array._at(joined._buffer, offset, place) for offset, place in places]
    if form.size >= _LEAST_TOGETHER and not graphs and (call := _copying_together(forms, views)):
        call.run_now(parts, views)
    else:
        for view, part in zip(views, parts):
            if part._form.size:
                view[...] = part
    return joined if out is None else deliver("concatenate", joined, out)


def _copying_together(forms: tuple[Form, ...], views: Sequence[Array]) -> Call | None:
    """One GPU kernel for a few parts of one shape, which may share the result's lines of memory."""
    targets = tuple([view._form for view in views])
    call: Call | None = plans.get(key := (concatenate, forms, targets))
    if call:
        return call
    kinds, device = {(x.dtype, x.shape) for x in forms + targets}, get_device(forms[0].device)
    if len(kinds) > 1 or not 1 < len(forms) <= _MOST_TOGETHER or not device.coalesces:
        return None
    return remember(key, Call(copying(forms[0].dtype, len(forms)), device, forms, targets))


def _few_vectors(parts: Sequence[Array]) -> Any:
    """Short vectors of one dtype, joined with no plan for their lengths; or else None."""
    first, memories = parts[0]._form, list(map(few.own, parts))
    for part, memory in zip(parts, memories):
        if memory is None or memory.ndim != 1 or part._form.dtype is not first.dtype:
            return None
    return few.adopted(np.concatenate(memories), first, first.dtype)


@lru_cache(maxsize=256)
def _joining(
    forms: Sequence[Form], axis: int, dtype: DType | None, casting: Casting
) -> tuple[Form, list[tuple[int, Form]]]:
    """The form of the result, and each part's view of it."""
    first, common = forms[0], dtype or common_type(*{form.dtype for form in forms})
    for form in forms:
        check_cast(form.dtype, common, casting)
    if not (ndim := len(first.shape)):
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(axis, ndim)
    if len({(*x.shape[:axis], len(x.shape), *x.shape[axis + 1 :]) for x in forms}) > 1:
        raise ValueError(
            f"concatenate: the arrays must match in every dimension but axis {axis}; got shapes "
            + " ".join(dict.fromkeys(str(form.shape) for form in forms))
        )
    *starts, length = accumulate((form.shape[axis] for form in forms), initial=0)
    shape = (*first.shape[:axis], length, *first.shape[axis + 1 :])
    order = memory_order([form.strides_for(ndim) for form in forms], ndim)
    whole = dense_form(first.device, common, shape, Array, order)
    template = Array._at(Buffer(None, whole), 0, whole)
    views = (
        restrided(
            template, form.shape, whole.strides, start * whole.strides[axis] * bool(form.size)
        )
        for form, start in zip(forms, starts)
    )
    return whole, [(view._offset, view._form) for view in views]


@implements(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0, out: Any = None, **keywords: Any) -> Any:
    parts = list(map(asarray, arrays))
    if len(shapes := {part._form.shape for part in parts}) > 1:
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

    return joined(arrays, levels) if (levels := depth(arrays)) else asarray(arrays).copy()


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
    values = keywords.get("constant_values", 0)
    if holds_arrays(types := types_in(values)):
        values = asarray(values, array.dtype)
    else:  # NumPy's scalars reach a kernel without an upload
        values = from_numbers(values, types, array._form.dtype)
    return copied_pad(array, widths, mode, np.broadcast_to(values, (array.ndim, 2)))
