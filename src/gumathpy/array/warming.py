"""Counts calls, so that only a program that makes many waits for `shortcuts` to compile."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any

from ..forks import fork_lock

_WORTH_COMPILING = 2000
_calls = count()


def count_call() -> None:
    if next(_calls) == _WORTH_COMPILING:
        with fork_lock:
            from .shortcuts import install
        install()


def _call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    count_call()
    return function(*arguments, **keywords)


pure: Callable[..., Any] = _call
"""Calls a function that depends on its arguments alone. `shortcuts` replaces it."""
shaped: Callable[..., Any] = _call
"""As `pure`, if the function's second argument is its result's shape, and decides nothing else."""
