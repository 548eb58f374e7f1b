"""Functions that join, repeat and shift arrays."""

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
from ..dtypes import Casting, as_dtype
from .handover import (
    Function,
    as_bits,
    computing,
    from_bits,
    hand_over,
    moving,
    route,
)
from .operands import along, as_indices, deliver, setting, shared_type, together, type_of
from .padding import computed_pad, computes

route(moving, np.roll, np.tile, np.resize, np.tril, np.triu, np.diagflat)
route(moving, np.fft.fftshift, np.fft.ifftshift)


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
    common = shared_type(parts) if wanted is None else as_dtype(wanted)
    for part in parts:
        check_cast(type_of(part), common, casting)
    if axis is None:
        parts, axis = [part.ravel() for part in parts], 0
    joined = hand_over(np.concatenate, [as_bits(part, common) for part in parts], int(axis))
    return deliver("concatenate", from_bits(joined, common), out)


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
        return moving(np.repeat, [a], repeats=count, axis=axis)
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
    if "constant_values" in keywords:
        values = asarray(setting(keywords["constant_values"]), array.dtype)
        keywords["constant_values"] = values.astype(type_of(array).working).to_numpy()
    return computing(np.pad, [array], pad_width=pad_width, mode=mode, **keywords)
