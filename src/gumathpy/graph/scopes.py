"""Which graph each thread is recording into, and what must run before memory is touched."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..plan.buffers import Buffer

graphs: list[Any] = []
"""The graphs of all the scopes that are open, in any thread. While there is none, nothing is
pending anywhere, and a call need ask no more."""


class _Thread(threading.local):
    graph: Any = None


thread = _Thread()


@contextmanager
def recording_into(graph: Any) -> Iterator[None]:
    """Record this thread's calls in `graph`. With None, they run at once."""
    outer, thread.graph = thread.graph, graph
    is_new = graph is not None and graph not in graphs
    graphs.extend([graph] * is_new)
    try:
        yield
    finally:
        thread.graph = outer
        if is_new:
            graphs.remove(graph)


def settle(buffer: Buffer, *, writes: bool, besides: Any = None) -> None:
    """Run every graph that writes to `buffer`'s memory; or, if the caller `writes`, reads it."""
    for graph in tuple(graphs):
        if graph is not besides and graph.conflicts(buffer, writes):
            graph.flush()


def _keep_own_graph() -> None:
    graphs[:] = [graph for graph in graphs if graph is thread.graph]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_own_graph)
