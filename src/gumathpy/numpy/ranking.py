"""Sorts inside a ufunc or gufunc. Each element is compared with every other, with no branch."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..creation import arange
from ..fused.errors import OUTSIDE, untraceable
from .operands import move_axes, type_of

MOST_RANKED = 256
"""The time is quadratic in the length."""


def sort(a: Array, axis: int, *, descending: bool) -> Any:
    if not a.size:
        return a.copy()
    x, dtype = move_axes(a, axis, -1), type_of(a)
    least = -np.inf if dtype.kind == "f" else np.array(dtype.min, dtype.numpy)[()]
    return move_axes(np.where(_placed(x, descending), x[..., None, :], least).max(-1), -1, axis)


def argsort(a: Array, axis: int, *, descending: bool) -> Any:
    if not a.size:
        return a.astype("int64")
    x = move_axes(a, axis, -1)
    return move_axes(_placed(x, descending).argmax(-1), -1, axis)


def _placed(x: Any, descending: bool) -> Any:
    """At [k, i], whether a stable sort puts element i in place k. NaNs come last."""
    if (length := x.shape[-1]) > MOST_RANKED:
        raise untraceable(f"a sort of more than {MOST_RANKED} elements", OUTSIDE)
    index: Any = arange(length, dtype="int32", device=x.device)
    own, other = x[..., None], x[..., None, :]

    def precedes(a: Any, b: Any) -> Any:
        return (a > b if descending else a < b) | ((a == a) & (b != b))

    is_ahead = precedes(other, own) | ((index < index[:, None]) & ~precedes(own, other))
    return is_ahead.sum(-1, "int32")[..., None, :] == index[:, None]
