"""Runs a compiler on a thread of its own, where neither Ctrl-C nor a small stack can reach it.

Ctrl-C ends only the caller's wait. The compile goes on, and leaves its result in the caches.
"""

from __future__ import annotations

import _thread
import mmap
import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from .float_mode import default_mode
from .forks import fork_lock

Result = TypeVar("Result")

_STACK_BYTES = 64 << 20
_SPARE_MAPPINGS = 16
_MOST_COMPILES = 8


_turns: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_turns.clear)


def on_own_thread(work: Callable[[], Result], key: Hashable = None) -> Result:
    """What `work` gives or raises. It runs with `fork_lock` held; see `forks.unlocked`.

    Callers with one `key` take turns, so that the later ones find the first one's result.
    """
    if fork_lock._is_owned():  # type: ignore[attr-defined]
        return work()  # another thread would wait for the lock in vain
    with fork_lock:
        turn = _turns.setdefault(key, threading.RLock())
    with turn:
        return _run(work)


def side_by_side(works: Sequence[Callable[[], Result]]) -> list[Result]:
    """What each of `works` gives. They run on several threads, in the caller's context."""
    waiting, results = deque(enumerate(works)), dict[int, Result]()

    def take_turns(running: Any) -> None:
        with (
            suppress(Exception),
            default_mode(),
        ):  # what fails is done again below, and raises there
            while waiting:
                number, work = waiting.popleft()
                results[number] = work()
        running.release()

    is_alone = len(works) < 2 or fork_lock._is_owned()  # type: ignore[attr-defined]
    count = 0 if is_alone else min(os.cpu_count() or 1, _MOST_COMPILES, len(works))
    locks = [_thread.allocate_lock() for _ in range(count)]
    for running in locks:
        running.acquire()
        if not _started(partial(copy_context().run, take_turns, running)):
            running.release()
    for running in locks:
        running.acquire()
    return [results[number] if number in results else work() for number, work in enumerate(works)]


def _run(work: Callable[[], Result]) -> Result:
    results: list[Result] = []
    errors: list[BaseException] = []
    running = _thread.allocate_lock()
    running.acquire()

    def run() -> None:
        try:
            with fork_lock, default_mode():
                results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            running.release()

    if not _started(run):
        run()
    running.acquire()
    if errors:
        raise errors.pop()
    return results.pop()


def _started(run: Callable[[], None]) -> bool:
    # Not `threading.Thread`, whose `start` and `join` are left half done by Ctrl-C.
    with fork_lock:
        usual = _thread.stack_size(_STACK_BYTES)
        try:
            _thread.start_new_thread(run, ())
        except RuntimeError:  # no more threads, or Python is shutting down
            return False
        finally:
            _thread.stack_size(usual)
    return True


def require_memory(size: int, purpose: str) -> None:
    """Raise `MemoryError` unless the system would map `size` more bytes, and a few more regions.

    LLVM and NVRTC abort the process when an allocation fails, so this is asked beforehand.
    """
    try:
        pieces = [mmap.mmap(-1, 1) for _ in range(_SPARE_MAPPINGS)]  # shared, so never merged
        pieces.append(mmap.mmap(-1, size, access=mmap.ACCESS_COPY))
    except OSError:
        raise MemoryError(
            f"{purpose} may take {(size >> 20) + 1} MiB, and the process is out of memory or of "
            "memory mappings"
        ) from None
