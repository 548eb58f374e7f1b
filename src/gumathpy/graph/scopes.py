"""Which graph each thread is recording into, and what must run before memory is touched."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..plan.buffers import Buffer

graphs: list[Any] = []
"""The graphs of all the scopes that are open, in any thread. While there is none, nothing is
pending anywhere, and a call need ask no more."""


class _Thread(threading.local):
    graph: Any = None
    tape: Any = None
    """What is told of each call while a gradient is taken: see `gradients.tape`."""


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


def as_step(key: Any, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call `function`. A gradient passes it by the rule for `key`, and not through its calls."""
    if graphs and (tape := thread.tape):
        return tape.step(key, function, arguments, keywords)
    return function(*arguments, **keywords)


def skips(size: float, inputs: Sequence[Any], *outputs: Any) -> bool:
    """Whether this thread's scope lets a call of this `Call.size` run at once."""
    graph = thread.graph
    return bool(graph and not thread.tape and graph.skips(size, inputs, outputs))


def settle(buffer: Buffer, *, writes: bool, besides: Any = None) -> None:
    """Run every graph that writes to `buffer`'s memory; or, if the caller `writes`, reads it."""
    for graph in tuple(graphs):
        if graph is not besides and graph.conflicts(buffer, writes):
            graph.flush()


def _keep_own_graph() -> None:
    graphs[:] = [graph for graph in graphs if graph in (thread.graph, thread.tape)]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_own_graph)
