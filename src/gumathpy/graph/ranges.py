"""The range of indices: how it is found, and what is known of it so that they need no check.

Whatever writes to a buffer sets its `reach` to None. Nothing is known of memory that is shared.
"""

from __future__ import annotations

from functools import cache
from typing import TypeVar

from ..dtypes import INT64, DType
from ..expr import Value, select
from ..expr.reducer import Reducer, State
from ..plan.form import IMMEDIATE, shared_form
from .scopes import graphs, thread
from .wrapper import Wrapper

A = TypeVar("A")

CHECK = "the check of an index"
WORD = shared_form(IMMEDIATE, INT64, (), ())


def word(number: int) -> bytes:
    return number.to_bytes(8, "little", signed=True)


def position(index: Value, length: Value) -> tuple[Value, Value]:
    """Where an index points in an axis of `length`, and whether that is inside it."""
    place = index.to(INT64)
    place = select(place < 0, place + length, place) if index.dtype.kind == "i" else place
    return place, place.bits < length.bits


@cache
def greatest_code(dtype: DType, wraps: bool) -> Reducer:
    """If a negative integer `wraps`, then 0, -1, 1, -2 and so on count as 0, 1, 2, 3."""

    def leaf(x: Value) -> State:
        return ((select(x < 0, ~(x + x), x + x) if wraps and dtype.kind == "i" else x).bits,)

    def join(a: State, b: State) -> State:
        return (select(a[0] < b[0], b[0], a[0]),)

    return Reducer.of([dtype], leaf, join, list, merge=join)


def within(x: A, reach: int) -> A:
    """Note that `x`, if it is an `Array` and all of its buffer, holds `range(-reach, reach)`."""
    if isinstance(x, Wrapper):
        buffer, form = x._buffer, x._form
        whole = buffer.form
        if form is whole or (
            form.is_dense and form.dtype is whole.dtype and form.span == whole.span
        ):
            buffer.reach = reach
            if graphs and (graph := thread.graph):
                graph.vouch_for(buffer)
    return x


def is_within(x: Wrapper, length: int) -> bool:
    """Whether each element of `x` is known to be an index into an axis of `length`."""
    buffer, form = x._buffer, x._form
    reach = getattr(buffer, "reach", None)
    if reach is None or reach > length or buffer.shared:
        return False
    if graphs and (graph := thread.graph) and not graph.trusts(buffer):
        return False
    size = form.dtype.itemsize
    return form is buffer.form or (
        form.dtype is buffer.form.dtype and not any(n % size for n in (x._offset, *form.strides))
    )
