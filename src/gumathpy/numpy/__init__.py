"""The rest of NumPy's functions on an `Array`. They load when the first one is called.

A routine is built from views, copies and our kernels, or else goes through `handover` to NumPy or
CuPy. One that is not registered runs on the CPU only.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from ..array import Array
from ..forks import fork_lock

_FAMILIES = (
    "arithmetic",
    "counting",
    "describing",
    "differences",
    "joining",
    "making",
    "ordering",
    "picking",
    "products",
    "quantiles",
    "solving",
    "viewing",
)


@cache
def _runner() -> Any:
    with fork_lock:
        for family in _FAMILIES:
            import_module(f"{__name__}.{family}")
    return import_module(f"{__name__}.registry").run


def _run(array: Array, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    return _runner()(array, function, arguments, keywords)


Array._run_routine = _run
