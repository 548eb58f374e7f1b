"""The scope in which no arithmetic is left to another library."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .errors import NotReproducibleError


def _default() -> bool:
    setting = os.environ.get("GUMATHPY_REPRODUCIBLE", "").strip()
    if setting not in ("", "0", "1"):
        raise ValueError(f"GUMATHPY_REPRODUCIBLE must be 0 or 1; got {setting!r}")
    return setting == "1"


_scope = ContextVar("reproducible", default=_default())  # noqa: B039 (a bool)

is_reproducible: Callable[[], bool] = _scope.get
"""Whether this thread is inside the scope. Whatever keeps a plan must key it on this."""


@contextmanager
def reproducible() -> Iterator[None]:
    """Inside this scope, every result depends on its operands' values and shapes alone.

    Matrix products, convolutions, FFTs and solvers then give the same bits on every device, at any
    thread count and in any memory layout. A function that would hand its arithmetic to another
    library raises `NotReproducibleError`. The scope holds for the current thread, and it nests.
    `GUMATHPY_REPRODUCIBLE=1` puts a whole process inside it.
    """
    token = _scope.set(True)
    try:
        yield
    finally:
        _scope.reset(token)


def check_may_hand_over(name: str) -> None:
    """Refuse, inside the scope, to let another library do the arithmetic of the function `name`."""
    if is_reproducible():
        raise NotReproducibleError(
            f"{name} is computed by another library, whose bits depend on the device and the "
            "machine, so it cannot run under gm.reproducible() or GUMATHPY_REPRODUCIBLE=1"
        )
