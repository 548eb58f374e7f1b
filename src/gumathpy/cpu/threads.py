"""A pool of threads that survives `fork` and concurrent callers.

A caller always works on its own call, and idle workers join in, so no call waits for another.
"""

from __future__ import annotations

import operator
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

WORTH_SHARING_NANOSECONDS = 300_000
_SHARE_NANOSECONDS = WORTH_SHARING_NANOSECONDS // 2
_PIECE_NANOSECONDS = 4_000_000
"""The longest piece of a call. Ctrl-C is noticed between pieces."""

_chosen: int | None = None


def get_num_threads() -> int:
    """The most threads that one call on the CPU may use.

    By default, `GUMATHPY_NUM_THREADS`, or else the number of processors this process may use.
    """
    global _chosen
    if _chosen is None:
        setting = os.environ.get("GUMATHPY_NUM_THREADS", "").strip()
        if setting and not (setting.isdecimal() and int(setting) > 0):
            raise ValueError(f"GUMATHPY_NUM_THREADS must be a positive integer; got {setting!r}")
        _chosen = int(setting) if setting else _usable_processors()
    return _chosen


def set_num_threads(count: int) -> None:
    """Set the most threads that one call on the CPU may use. Results do not depend on it."""
    global _chosen
    if operator.index(count) < 1:
        raise ValueError(f"set_num_threads takes a positive integer; got {count}")
    _chosen = operator.index(count)


def _usable_processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Job:
    """Pieces of one call, which each thread takes until none is left."""

    def __init__(self, run: Callable[[int, int], None], units: int, pieces: int) -> None:
        self._run: Callable[[int, int], None] | None = run
        self._units, self._pieces = units, pieces
        self._untaken = list(reversed(range(pieces)))
        self._failure: BaseException | None = None

    def work(self) -> None:
        while self._run is not None:
            try:
                piece = self._untaken.pop()
            except IndexError:
                return
            self._run(*(self._units * end // self._pieces for end in (piece, piece + 1)))

    def help(self) -> None:
        """`work`, on a worker. An error goes to the caller."""
        try:
            self.work()
        except Exception as error:
            self._failure = error
            self._untaken.clear()

    def close(self, tickets: list[threading.RLock], abandon: Callable[[], object]) -> None:
        """Wait for the workers that have joined, even through Ctrl-C, and turn away the rest."""
        self._untaken.clear()
        while tickets:
            try:
                tickets[-1].acquire()  # re-entrant, so a second try after Ctrl-C is safe
                tickets.pop()
            except KeyboardInterrupt as error:
                self._failure = error
                abandon()
        self._run = None  # a ticket still in the queue must not keep the operands alive
        if self._failure:
            raise self._failure


class _Pool:
    def __init__(self) -> None:
        self._invitations: SimpleQueue[tuple[_Job, threading.RLock]] = SimpleQueue()
        self._workers = 0

    def invite(self, job: _Job, tickets: list[threading.RLock]) -> None:
        """Offer `job` to one worker for each ticket. A worker holds its ticket while it works."""
        while self._workers < len(tickets):
            try:
                threading.Thread(target=self._serve, name="gumathpy", daemon=True).start()
            except RuntimeError:  # no more threads, or Python is shutting down
                break
            self._workers += 1
        for ticket in tickets[: self._workers]:
            self._invitations.put((job, ticket))

    def _serve(self) -> None:
        while True:
            job, ticket = self._invitations.get()
            if ticket.acquire(blocking=False):
                try:
                    job.help()
                finally:
                    ticket.release()


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Pool.__init__(_pool))


def share(
    run: Callable[[int, int], None],
    units: int,
    nanoseconds: float,
    *,
    alone: bool = False,
    abandon: Callable[[], object] = lambda: None,
) -> None:
    """Call `run(start, stop)` over `range(units)`, which would take one thread `nanoseconds`.

    After an error or Ctrl-C, `abandon` is called, to hurry the pieces that have begun.
    """
    threads = (
        1
        if alone
        else max(min(get_num_threads(), units, int(nanoseconds // _SHARE_NANOSECONDS)), 1)
    )
    rounds = int(nanoseconds // (threads * _PIECE_NANOSECONDS)) + 1
    job = _Job(run, units, min(units, threads * rounds))
    tickets = [threading.RLock() for _ in range(threads - 1)]
    try:
        _pool.invite(job, tickets)
        job.work()
    except BaseException:
        abandon()
        raise
    finally:
        job.close(tickets, abandon)
