"""Counts calls, so that only a program that makes many waits for `shortcuts` to compile."""

from __future__ import annotations

from itertools import count

from ..forks import fork_lock

_WORTH_COMPILING = 2000
_calls = count()


def count_call() -> None:
    if next(_calls) == _WORTH_COMPILING:
        with fork_lock:
            from .shortcuts import install
        install()
