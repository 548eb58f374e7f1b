"""A stable argsort that is built on NumPy's vectorised sort of values.

Each key goes into one uint64 with its index in the low bits, so that ties fall in index order.
Keys that are too wide for that lose their last bits, and those that then tie are sorted again.
"""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

_SIZES = range(1 << 10, 1 << 32)
"""Fewer elements do not repay the extra calls. With more, a run and its lost bits may not fit."""
_SHORTEST_LINE = 16
_TILE = 1 << 14
"""The passes before and after the sort take this many elements at a time, in the cache."""


def stable_argsort(x: Any, axis: int = -1) -> Any:
    """`np.argsort(x, axis, kind="stable")`."""
    is_wide_real = x.dtype.kind in "iuf" and x.itemsize in (4, 8)  # NumPy has a radix sort below
    if not is_wide_real or x.size not in _SIZES or x.shape[axis] < _SHORTEST_LINE:
        return np.argsort(x, axis, kind="stable")
    lines = x.swapaxes(axis, -1)
    length = lines.shape[-1]
    keys = _as_integers(lines.reshape(-1, length))
    least, index_bits = keys.min(), (length - 1).bit_length()
    lost_bits = max((int(keys.max()) - int(least)).bit_length() + index_bits - 64, 0)

    packed = np.empty(keys.shape, np.uint64)
    ramp, height = np.arange(min(length, _TILE), dtype=np.uint64), -(-_TILE // length)
    for row, column in product(range(0, len(keys), height), range(0, length, _TILE)):
        where = slice(row, row + height), slice(column, column + _TILE)
        tile = _distances(keys[where], least, packed[where])
        tile >>= lost_bits
        tile <<= index_bits
        tile += ramp[: tile.shape[1]]
        if column:
            tile += column
    packed.sort()

    flat, index_mask = packed.reshape(-1), (1 << index_bits) - 1
    follows = np.zeros(x.size + 1, bool)
    for start in range(0, x.size, _TILE):
        if lost_bits:
            tile = flat[start : start + _TILE + 1]
            np.less_equal(
                tile[1:] ^ tile[:-1], index_mask, out=follows[start + 1 :][: len(tile) - 1]
            )
        flat[start : start + _TILE] &= index_mask
    follows[::length] = False
    order = packed.view(np.int64)
    if follows.any():
        _settle_ties(order, follows, keys, least, lost_bits)
    return np.ascontiguousarray(order.reshape(lines.shape).swapaxes(axis, -1))


def _distances(keys: Any, least: Any, out: Any = None) -> Any:
    return np.subtract(keys, least, out, dtype=np.uint64, casting="unsafe")


def _as_integers(x: Any) -> Any:
    """Integers in the same order. The two zeros are equal, and all NaNs are equal and last."""
    if x.dtype.kind != "f":
        return x
    bits = x.view(f"i{x.itemsize}")
    sign, keys = bits >> (8 * x.itemsize - 1), bits & np.iinfo(bits.dtype).max
    infinity = np.array(np.inf, x.dtype).view(bits.dtype)
    is_nan = keys > infinity
    keys ^= sign
    keys -= sign
    keys[is_nan] = infinity + 1
    return keys


def _settle_ties(order: Any, follows: Any, keys: Any, least: Any, lost_bits: int) -> None:
    """Sort each run of `order` by the bits that were lost. `follows` is false where one starts."""
    places, flat = np.flatnonzero(follows[:-1] | follows[1:]), order.reshape(-1)
    indices, runs = flat[places], np.cumsum(~follows[places], dtype=np.uint64)
    tied = keys.reshape(-1)[places - places % keys.shape[-1] + indices]
    lost = _distances(tied, least) & ((1 << lost_bits) - 1)
    flat[places] = indices[np.argsort(runs << lost_bits | lost, kind="stable")]
