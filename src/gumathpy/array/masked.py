"""Indexing by a mask in a scope, which need not count it if the elements go back through it.

`y[mask] = f(x[mask])` is then `y = where(mask, f(x), y)`, which fuses and can be replayed. So it is
with the positions that `nonzero` gives in place of the mask.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from operator import getitem
from typing import Any

import numpy as np

from ..dtypes import BOOL
from ..graph.scopes import thread
from ..plan import costs
from ..plan.shapes import broadcast_shape
from ..ufuncs.gather import gather
from ..ufuncs.masks import nonzero
from ..ufuncs.registry import built_in
from .array import Array
from .conversion import assign, converted
from .selections import NUMBERS, State, new_selection, spread_state
from .snapshots import Snapshot, Term, are_alike
from .views import indexed


def selected(x: Array, key: Any) -> Array | None:
    """`x[key]`, if `key` is a mask with only integers before it and no array after it."""
    if not (found := _split(x, key)):
        return None
    view, mask = found
    flags = _beside(mask.values, view)
    # Where it is not selected an element is 1, for which no function takes a slow path.
    source = Snapshot(view, lambda x: built_in["where"](flags, x, True))
    return new_selection(State(thread.graph, mask, source.values, Term(gather, (source, mask))))


def assigned(x: Array, key: Any, value: Any) -> bool:
    """Do `x[key] = value` for such a key, if that can be done without counting the mask."""
    if isinstance(value, NUMBERS) and type(key) is Array and key.shape == x.shape:
        return False  # the plain call does not count it either
    if x._form.readonly or not (found := _split(x, key)):
        return False
    (view, mask), state = found, spread_state(value)
    row = view.shape[mask.values.ndim :]
    if state:
        values, shape = state.spread, state.spread.shape[mask.values.ndim :]
        if not are_alike(state.mask.values, mask.values) or len(shape) != len(row):
            return False
    else:
        values = converted(Array, value, x.dtype, None)
        shape = values.shape
    if broadcast_shape([shape, row]) != row or values.device not in (x.device, "cpu"):
        return False
    assign(view, values, where=_beside(mask.values, view))
    return True


def positions(mask: Array, indices: Callable[[], Any]) -> tuple[Array, ...]:
    """`np.nonzero(mask)`. `indices` gives the position of every element along each axis."""
    if not (mask.size and _can_wait() and (snapshot := _taken(mask))):
        return tuple(_nonzero(mask))
    found = Term(_nonzero, (snapshot,))
    return tuple(
        new_selection(State(thread.graph, snapshot, x, Term(getitem, (found, axis)), axis=axis))
        for axis, x in enumerate(indices())
    )


def _nonzero(mask: Array) -> list[Array]:
    return nonzero(mask, mask._form)


def _can_wait() -> bool:
    return thread.graph is not None and not thread.graph.is_traced and not thread.tape


def _taken(mask: Array) -> Snapshot | None:
    """None if the scope runs calls of this size at once."""
    snapshot = Snapshot(mask)
    return snapshot if snapshot.values._buffer.graph else None


def _split(x: Array, key: Any) -> tuple[Array, Snapshot] | None:
    """The view to whose first axes the key's mask applies, and that mask."""
    items = list(key) if type(key) is tuple else [key]
    start = next((i for i, item in enumerate(items) if not _is_integer(item)), None)
    # A copy of a sliding window or a broadcast may take far more memory than the program does.
    if start is None or not _can_wait() or x._form.overlaps_itself:
        return None
    snapshot = _behind(items[start:])
    mask = snapshot.values if snapshot else items[start]
    if not isinstance(mask, Array) or mask.dtype != BOOL.numpy or mask.device != x.device:
        return None
    rest = items[start + (mask.ndim if snapshot else 1) :]
    if not all(_is_integer(k) or k is None or k is ... or type(k) is slice for k in rest):
        return None
    with suppress(IndexError, TypeError):  # the plain call words it
        view = indexed(x, (*items[:start], *[slice(None)] * mask.ndim, *rest))
        if mask.ndim and view.size and view.shape[: mask.ndim] == mask.shape:
            snapshot, is_wide = (
                snapshot or _taken(mask),
                view.size > costs.MOST_IF_SPARSE * mask.size,
            )
            return (view, snapshot) if snapshot and not (is_wide and snapshot.is_sparse) else None
    return None


def _behind(items: list[Any]) -> Snapshot | None:
    """The mask whose positions, along each of its axes in turn, the items start with."""
    if not (first := spread_state(items[0])):
        return None
    states = list(map(spread_state, items[: first.mask.values.ndim]))
    axes = [state.axis for state in states if state and state.mask is first.mask]
    return first.mask if axes == list(range(first.mask.values.ndim)) else None


def _is_integer(item: Any) -> bool:
    return type(item) is int or isinstance(item, np.integer)


def _beside(mask: Array, x: Array) -> Array:
    return indexed(mask, (..., *[None] * (x.ndim - mask.ndim)))
