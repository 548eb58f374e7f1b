"""`fusion`: the scope in which calls wait, and run fused."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..graph.pending import Graph
from ..graph.scopes import recording_into, thread
from ..graph.small import Scope


@contextmanager
def fusion() -> Iterator[None]:
    """Record this thread's calls on `Array`s, and run them fused when a value is needed.

    Apart from time and memory, a program cannot tell that it was fused. Leaving the scope runs what
    is pending. Until then, memory that an `Array` shares with another library belongs to the scope.
    """
    with _scope(thread.graph or Scope()):
        yield


@contextmanager
def _scope(graph: Graph) -> Iterator[None]:
    with recording_into(graph):
        try:
            yield
            graph.count_masks()
        finally:
            graph.end_scope()


@contextmanager
def as_one() -> Iterator[None]:
    """Fuse the steps of a routine; and with its neighbours, if a scope is open."""
    if thread.graph:
        yield
    else:
        with _scope(Scope()):
            yield
