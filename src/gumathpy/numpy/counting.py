"""Counts and packed bits."""

from __future__ import annotations

import operator
from contextlib import suppress
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.conversion import check_cast
from ..array.registry import implements
from ..creation import arange, zeros
from ..dtypes import BOOL, FLOAT64, INT32, INT64, UINT64, DType
from ..fused.scope import as_one
from ..graph.ranges import within
from ..graph.recording import guarding, not_replayable
from ..graph.scopes import graphs, thread
from ..ufuncs import few
from ..ufuncs.bounds import check_bounds, greatest
from ..ufuncs.registry import built_in
from .handover import hand_over
from .operands import along, as_indices, as_type, move_axes, place_of, type_of

_LEAST_BLOCK = 4096
_BY_VALUES = "the length of np.bincount's result depends on values"


@implements(np.bincount)
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    bins, minlength = asarray(x), operator.index(minlength)
    bins = bins if type_of(bins).kind == "i" else as_indices("bincount", bins)
    if weights is not None:
        check_cast(type_of(weights := asarray(weights)), FLOAT64, "safe")
    shapes = [each.shape for each in (bins, weights) if each is not None]
    if bins.ndim != 1 or len(set(shapes)) > 1:
        raise ValueError(f"bincount takes vectors of one length; got shapes {shapes}")
    if weights is None and (small := few.own(bins)) is not None:
        with suppress(ValueError):
            return few.adopted(np.bincount(small, None, minlength), bins._form, INT64)
    count = minlength if _surely_fit(bins, minlength) else _length(bins, minlength)
    if weights is None:
        return binned_counts(bins, count)
    return binned_sums(bins, weights, count, FLOAT64)


def _length(bins: Array, minlength: int) -> int:
    needed = greatest(bins, bins._form) + 1 if bins.size else 0
    if minlength < 0 or needed > type_of(bins).max + 1:
        raise ValueError("bincount: neither the values nor minlength may be negative")
    not_replayable(_BY_VALUES)
    within(bins, needed)
    return max(needed, minlength)


def _surely_fit(bins: Array, count: int) -> bool:
    """Whether `jit` is recording, and its replays may take it that all are in `range(count)`."""
    graph = thread.graph if graphs and not thread.tape else None
    if not (graph and graph.is_replayed and 0 < count <= INT64.max):
        return False
    with suppress(IndexError), guarding(_BY_VALUES):
        unsigned = as_type(bins, UINT64)
        check_bounds((unsigned, unsigned._form, count, 0))
        within(bins, count)
        return True
    return False


def binned_counts(bins: Array, count: int) -> Any:
    counts = zeros(count, INT64, device=bins.device)
    built_in["add"].at(counts, bins, 1)
    return counts


def binned_sums(bins: Array, weights: Array, count: int, dtype: DType) -> Any:
    """The sum, in `dtype`, of the weights in each of `count` bins.

    Each block of weights is added in order, and the blocks' sums are then a reduction. The blocks
    depend on the sizes alone, so the bits are the same everywhere, and a GPU has work to share.
    """
    block, place = max(_LEAST_BLOCK, 16 * count), place_of("bincount", bins, weights)
    sums = zeros((-(-len(bins) // block), count), dtype, device=place)
    if len(sums) > 1:
        word = INT32 if max(len(bins), sums.size) <= INT32.max else INT64
        with as_one():
            bins = (
                as_type(bins, word) + arange(len(bins), dtype=word, device=place) // block * count
            )
        within(bins, sums.size)
    built_in["add"].at(sums.reshape(-1), bins, as_type(weights, dtype))
    return sums.sum(0)


@implements(np.packbits)
def packbits(a: Array, /, axis: int | None = None, bitorder: str = "big") -> Any:
    if type_of(a).kind not in "biu":
        raise TypeError(f"packbits takes integers or bools; got {a.dtype}")
    a, axis = along(a, axis)
    bits = move_axes(as_type(a, BOOL), axis, -1)
    length = -(-bits.shape[-1] // 8)
    flat = _with_length(bits, 8 * length).reshape(-1)
    packed = hand_over(np.packbits, flat, bitorder=bitorder).reshape(*bits.shape[:-1], length)
    return move_axes(packed, -1, axis).astype(packed.dtype, "C", copy=False)


@implements(np.unpackbits)
def unpackbits(a: Array, /, axis: Any = None, count: Any = None, bitorder: str = "big") -> Any:
    a, axis = along(a, axis)
    packed = move_axes(a, axis, -1)
    length = 8 * packed.shape[-1]
    bits = hand_over(np.unpackbits, packed.reshape(-1), bitorder=bitorder)
    bits = bits.reshape(*packed.shape[:-1], length)
    if count is not None:
        if (count := operator.index(count)) < -length:
            raise ValueError(f"unpackbits: count {count} drops more than the {length} bits")
        bits = _with_length(bits, length + count if count < 0 else count)
    return move_axes(bits, -1, axis).astype(bits.dtype, "C", copy=False)


def _with_length(x: Any, length: int) -> Any:
    """`x` with its last axis cut, or filled with zeros, to `length`."""
    if length <= x.shape[-1]:
        return x[..., :length]
    return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, length - x.shape[-1])])
