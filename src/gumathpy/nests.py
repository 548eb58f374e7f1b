"""Values in nested lists, tuples and dictionaries."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from typing import Any


def mapped(change: Callable[[Any], Any], x: Any) -> Any:
    """`x`, with `change` applied to all that its nested lists, tuples and dictionaries hold."""
    if isinstance(x, dict):
        changed: Any = x.copy() if isinstance(x, (OrderedDict, defaultdict)) else {}
        for key, value in x.items():
            changed[key] = mapped(change, value)
        return changed
    if not isinstance(x, list | tuple):
        return change(x)
    return getattr(type(x), "_make", type(x))([mapped(change, item) for item in x])


def leaves(x: Any) -> list[Any]:
    """What `mapped` would change, in order."""
    found: list[Any] = []
    mapped(found.append, x)
    return found


def refilled(nest: Any, values: Sequence[Any]) -> Any:
    """`nest`, with `values` for its leaves."""
    remaining = iter(values)
    return mapped(lambda x: next(remaining), nest)
