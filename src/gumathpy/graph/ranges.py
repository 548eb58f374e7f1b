"""What is known of the values in an array of integers, so that they need no check as indices.

Whatever writes to a buffer sets its `reach` to None. Nothing is known of memory that is shared.
"""

from __future__ import annotations

from typing import TypeVar

from .scopes import graphs, thread
from .wrapper import Wrapper

A = TypeVar("A")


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
