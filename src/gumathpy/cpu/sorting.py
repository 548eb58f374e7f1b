"""A stable argsort that is built on NumPy's vectorised sort of values.

Each key goes into one uint64 with its index in the low bits, so that ties fall in index order.
Keys that are too wide for that lose their last bits, and those that then tie are sorted again.
"""

from __future__ import annotations

from typing import Any

import numpy as np

_SIZES = range(1 << 10, 1 << 32)
"""Fewer elements do not repay the extra calls. With more, a run and its lost bits may not fit."""
_SHORTEST_LINE = 16


def stable_argsort(x: Any, axis: int = -1) -> Any:
    """`np.argsort(x, axis, kind="stable")`."""
    is_wide_real = x.dtype.kind in "iuf" and x.itemsize in (4, 8)  # NumPy has a radix sort below
    if not is_wide_real or x.size not in _SIZES or x.shape[axis] < _SHORTEST_LINE:
        return np.argsort(x, axis, kind="stable")
    keys = _as_integers(np.ascontiguousarray(x.swapaxes(axis, -1)))
    length, least = keys.shape[-1], keys.min()
    index_bits, key_bits = (length - 1).bit_length(), (int(keys.max()) - int(least)).bit_length()
    index_mask, lost_bits = (1 << index_bits) - 1, key_bits + index_bits - 64

    packed = np.subtract(keys, least, dtype=np.uint64, casting="unsafe")
    if lost_bits > 0:
        packed >>= lost_bits
    packed <<= index_bits
    packed |= np.arange(length, dtype=np.uint64)
    packed.sort()
    flat = packed.reshape(-1)
    if lost_bits > 0:
        follows = np.zeros(x.size + 1, bool)
        np.less_equal(flat[1:] ^ flat[:-1], index_mask, out=follows[1:-1])
        follows[::length] = False
    flat &= index_mask
    order = packed.view(np.int64)
    if lost_bits > 0 and follows.any():
        _settle_ties(order, follows, keys, least, lost_bits)
    return np.ascontiguousarray(order.swapaxes(axis, -1))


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
    lost = np.subtract(tied, least, dtype=np.uint64, casting="unsafe") & ((1 << lost_bits) - 1)
    flat[places] = indices[np.argsort(runs << lost_bits | lost, kind="stable")]
