"""What keeps a forked child from inheriting work that another thread has half done."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property", "fork_lock", "unlocked"]

fork_lock = threading.RLock()
"""A fork waits for it. It is held while a kernel is built or loaded, for every use of LLVM or of
Python's parser, and while a call imports a module: the child would wait for their locks in vain."""

_unlocked: set[Any] = set()
"""A held lock for each thread that is inside `unlocked`."""


@contextmanager
def unlocked() -> Iterator[None]:
    """Let other threads have `fork_lock`, which this one holds. A fork still waits for it."""
    busy = threading.Lock()
    busy.acquire()
    _unlocked.add(busy)
    held = fork_lock._release_save()  # type: ignore[attr-defined]
    try:
        yield
    finally:
        _unlocked.discard(busy)
        busy.release()
        fork_lock._acquire_restore(held)  # type: ignore[attr-defined]


def _wait_for_others() -> None:
    fork_lock.acquire()
    for busy in tuple(_unlocked):
        with busy:
            pass


@atexit.register
def _before_exit() -> None:
    """A compiler that is still running would crash when its library is torn down."""
    _wait_for_others()
    fork_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_others,
        after_in_parent=fork_lock.release,
        after_in_child=fork_lock.release,
    )

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's own holds a lock, which would stay locked in the child."""

        def __init__(self, compute: Any) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
