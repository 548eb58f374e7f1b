"""The one cache of plans: checked calls, and the plans of whole graphs."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, TypeVar

Plan = TypeVar("Plan")

_MOST_NODES, _MOST_STEPS = 2048, 16384

plans: dict[Hashable, Any] = {}
"""A key starts with the function or operation, and goes on with the forms of its operands."""

_nodes = 0

NOT_YET: Any = object()


class _Steps(dict[tuple[Any, ...], Any]):
    """Each key is a function and its arguments. `NOT_YET` gives None, and is asked for again."""

    def __missing__(self, key: tuple[Any, ...]) -> Any:
        if (found := key[0](*key[1:])) is NOT_YET:
            return None
        if len(self) >= _MOST_STEPS:
            self.clear()
        self[key] = found
        return found


steps = _Steps()
"""What small calls look up: the forms of views, and plans made into a `Step`."""


def remember(key: Hashable, plan: Plan, nodes: int = 1) -> Plan:
    """Keep the plan of a graph of so many `nodes`. A full cache starts again."""
    global _nodes
    if _nodes + nodes > _MOST_NODES:
        forget()
    _nodes += nodes
    plans[key] = plan
    return plan


def forget() -> None:
    global _nodes
    _nodes = 0
    plans.clear()
    steps.clear()
