"""Conversions between a flat index and an index for each axis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..array.registry import implements
from .operands import as_indices, require, setting
from .picking import in_mode


@implements(np.unravel_index)
def unravel_index(indices: Any, shape: Any, order: str = "C") -> Any:
    rest, extents = as_indices("unravel_index", indices), _extents(shape, order)
    require(
        (rest >= 0) & (rest < math.prod(extents)),
        ValueError,
        f"unravel_index: an index is out of bounds for shape {shape}",
    )
    digits = []
    for extent in extents[::-1]:
        rest, digit = divmod(rest, extent)
        digits.append(digit)
    return tuple(digits[:: -1 if order == "C" else 1])


@implements(np.ravel_multi_index)
def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C") -> Any:
    extents, step = _extents(dims, order), 1 if order == "C" else -1
    modes = [mode] * len(extents) if isinstance(mode, str) else mode
    flat: Any = 0
    for indices, extent, own in zip(list(multi_index)[::step], extents, modes[::step], strict=True):
        digit = in_mode("ravel_multi_index", indices, extent, own)
        require(
            (digit >= 0) & (digit < extent),
            ValueError,
            f"ravel_multi_index: an index is out of bounds for shape {dims}",
        )
        flat = flat * extent + digit
    return flat


def _extents(shape: Any, order: str) -> list[int]:
    """From the slowest axis to the fastest."""
    if order not in ("C", "F"):
        raise ValueError(f"order is 'C' or 'F'; got {order!r}")
    extents: list[int] = np.atleast_1d(setting(shape)).tolist()
    if math.prod(extents) >= 2**63:
        raise ValueError(f"an array of shape {shape} is too big")
    return extents[:: 1 if order == "C" else -1]
