"""The one cache of plans: checked calls, and the plans of whole graphs."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, TypeVar

Plan = TypeVar("Plan")

_MOST_NODES, MOST_STEPS = 2048, 16384

plans: dict[Hashable, Any] = {}
"""A key starts with the function or operation, and goes on with the forms of its operands."""

_nodes = 0

steps: dict[Hashable, Any] = {}
"""What compiled methods look up: see `cpu.methods.keys`."""
recent_steps: list[Any] = [None] * 1024
"""Pairs of a key and its step, by a hash of the addresses of the key's parts."""


def remember(key: Hashable, plan: Plan, nodes: int = 1) -> Plan:
    """Keep the plan of a graph of so many `nodes`. A full cache starts again."""
    global _nodes
    if _nodes + nodes > _MOST_NODES:
        _nodes = 0
        plans.clear()
    _nodes += nodes
    plans[key] = plan
    return plan


def forget() -> None:
    """Drop every plan, and every step that was made from one."""
    global _nodes
    _nodes = 0
    plans.clear()
    steps.clear()
    recent_steps[:] = [None] * len(recent_steps)
