"""A graph that is run only once has no use for small calls: they take less to run than to plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..backends import HOST
from ..plan.buffers import Buffer
from ..plan.form import Form
from .pending import Graph
from .scopes import graphs
from .wrapper import Wrapper, arrays_among

SMALL = 1 << 16
"""The most elements in any operand of a small call on the CPU. Such arrays stay in a cache."""
_MOST_WAITING = 128
"""Nodes that small calls may add in a row for the sake of what is pending, before that is run."""


class Scope(Graph):
    """The graph of `fusion`."""

    def __init__(self) -> None:
        super().__init__()
        self.small = SMALL

    def _clear(self) -> None:
        super()._clear()
        self._last_large = 0

    def skips(self, size: float, inputs: Sequence[Any], outputs: Sequence[Any]) -> bool:
        if size > self.small or len(graphs) > 1:
            self._last_large = len(self.nodes)
            return False
        if self.nodes and (self._touches(inputs, False) or self._touches(outputs, True)):
            if len(self.nodes) <= self._last_large + _MOST_WAITING:
                return False
            self.flush()
        return True

    def empty(self, form: Form) -> Wrapper:
        if form.size > self.small or form.device != HOST.name:
            return super().empty(form)
        cls: Any = form.container
        array: Wrapper = cls._at(Buffer(HOST.allocate(form), form), 0, form)
        return array

    def _touches(self, operands: Sequence[Any], writes: bool) -> bool:
        with self.lock:
            return any(self.conflicts(x._buffer, writes) for x in arrays_among(operands))
