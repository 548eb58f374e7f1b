"""Which routine stands for which of NumPy's functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from ..dtypes import UnsupportedDType
from ..forks import fork_lock
from .warming import count_call

Function = Callable[..., Any]

ROUTINES: dict[Function, Function] = {}
TAKES_LIKE: set[Function] = set()


def implements(*theirs: Function, like: bool = False) -> Callable[[Function], Function]:
    """Register a routine for some of NumPy's functions.

    With `like`, they make a new array from no other, and the routine is given `device=`: that of
    `like=`, or the default one.
    """

    def register(ours: Function) -> Function:
        TAKES_LIKE.update(theirs if like else ())  # first, as another thread may be looking
        ROUTINES.update(dict.fromkeys(theirs, ours))
        return ours

    return register


def takes_like(function: Function) -> bool:
    if function not in ROUTINES:
        load_routines()
    return function in TAKES_LIKE


def routine_for(function: Function) -> Function:
    """What runs in place of NumPy's `function`."""
    return partial(run_routine, function)


def run_routine(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    count_call()
    if function not in ROUTINES:
        load_routines()
    if (ours := ROUTINES.get(function)) is None:
        return load_routines().in_library(function, *arguments, **keywords)
    try:
        return ours(*arguments, **keywords)
    except TypeError as error:
        if not any(isinstance(x, UnsupportedDType) for x in (error, error.__context__)):
            raise
    return load_routines().in_numpy(function, *arguments, **keywords)


@cache
def load_routines() -> Any:
    """Import the routines. That waits for the first call, to keep `import gumathpy` quick."""
    with fork_lock:
        return import_module("gumathpy.numpy.entries")
