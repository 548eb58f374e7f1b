"""Which routine stands for which of NumPy's functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from ..forks import fork_lock

Function = Callable[..., Any]

ROUTINES: dict[Function, Function] = {}
TAKES_LIKE: set[Function] = set()


def implements(*theirs: Function, like: bool = False) -> Callable[[Function], Function]:
    """Register a routine for some of NumPy's functions.

    With `like`, they make a new array, and the routine gets the device of `like=` as `device=`.
    """

    def register(ours: Function) -> Function:
        ROUTINES.update(dict.fromkeys(theirs, ours))
        TAKES_LIKE.update(theirs if like else ())
        return ours

    return register


def routine_for(function: Function) -> Function:
    """What runs in place of NumPy's `function`. One with no routine is left to NumPy itself."""
    if ours := ROUTINES.get(function):
        return ours
    routines = load_routines()
    return ROUTINES.get(function) or partial(routines.in_numpy, function)


@cache
def load_routines() -> Any:
    """Import the routines. That waits for the first call, to keep `import gumathpy` quick."""
    with fork_lock:
        return import_module("gumathpy.numpy.routines")
