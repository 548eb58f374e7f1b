"""What keeps a forked child from inheriting work that another thread has half done."""

from __future__ import annotations

import os
import sys
import threading
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property", "fork_lock"]

fork_lock = threading.RLock()
"""A fork waits for it. It is held while a kernel is built or loaded, for every use of LLVM, and
while a call imports a module: the child would wait for their locks in vain."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=fork_lock.acquire,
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
