"""Calls that are put off in a scope, with their operands as they were."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..backends import HOST
from ..forks import cached_property
from ..plan import costs
from ..plan.nodes import are_equal
from .array import Array


class Snapshot:
    """An array as it was. The copy that `take` makes is never computed unless the array changes."""

    def __init__(self, x: Array, take: Callable[[Array], Array] = Array.copy) -> None:
        self._x, self.values = x, take(x)
        self._take: Callable[[Array], Array] | None = take

    @cached_property
    def is_sparse(self) -> bool:
        """Whether a mask is nearly all false, if that can be seen with no wait. Only speed depends
        on it, so a replay need not see the same."""
        x, form = self._x, self._x._form
        if x._buffer.graph or form.device != HOST.name:
            return False
        flags = HOST.view(x, form.dtype, form.shape, form.strides)
        return bool(np.count_nonzero(flags) * costs.SPARSE < form.size)

    def release(self) -> None:
        take, self._take = self._take, None
        if take and are_alike(self.values, take(self._x)):
            self.values = self._x


class Term(NamedTuple):
    """A call that the plain program makes, on terms, snapshots and numbers."""

    function: Callable[..., Any]
    operands: Sequence[Any]


def are_alike(x: Array, y: Array) -> bool:
    """Whether two new arrays are one, or are both pending and computed alike."""
    if x is y:
        return True
    if (graph := x._buffer.graph) is None:
        return False
    with graph.lock:
        is_pending = x._buffer.graph is y._buffer.graph is graph
        return is_pending and are_equal(graph.nodes, x._buffer.value, y._buffer.value)


def release(term: Any) -> None:
    """Drop the copy of each array that has not changed."""
    if isinstance(term, Snapshot):
        term.release()
    for operand in term.operands if isinstance(term, Term) else ():
        release(operand)


def computed(term: Any, known: dict[int, Any]) -> Any:
    if not isinstance(term, Term):
        return term.values if isinstance(term, Snapshot) else term
    if id(term) not in known:
        known[id(term)] = term.function(*[computed(x, known) for x in term.operands])
    return known[id(term)]
