"""Which cases a run has, and their rehearsal: checking and compiling them in several processes."""

from __future__ import annotations

import multiprocessing
import os
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

from gumathpy import kernel_cache

from .cases import SUITES, SWEEPS, Case
from .libraries import Library, installed
from .measure import forget_arrays, prepared


@dataclass(frozen=True)
class Schedule:
    device: str
    suites: tuple[str, ...]
    match: str
    peers: tuple[str, ...] | None

    def __iter__(self) -> Iterator[tuple[str, Case, bool]]:
        """Each case after its suite, and whether peers take part."""
        for suite in filter(SUITES.__contains__, self.suites):
            # On a GPU sweeps are judged by bandwidth alone: peers would compile for minutes.
            with_peers = self.device == "cpu" or suite not in SWEEPS or self.peers is not None
            for case in SUITES[suite](self.device):
                if re.search(self.match, case.name):
                    yield suite, case, with_peers


def rehearse(schedule: Schedule, jobs: int) -> set[str]:
    """The names of the cases that pass their checks. What is compiled stays in caches on disk."""
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(kernel_cache.directory() / "jax"))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        names = [case.name for _, case, _ in _cases(schedule)]
        errors = list(pool.map(partial(_rehearse, schedule), range(len(names))))
    return set(names) - {name for name, error in zip(names, errors) if error}


@cache
def _cases(schedule: Schedule) -> list[tuple[str, Case, bool]]:
    return list(schedule)


@cache
def _libraries(schedule: Schedule) -> list[Library]:
    """Those that compile."""
    compiling = () if schedule.device == "cpu" else ("cupy", "cupy.fuse", "jax")
    asked = compiling if schedule.peers is None else schedule.peers
    return installed(schedule.device, [name for name in compiling if name in asked])


def _rehearse(schedule: Schedule, number: int) -> bool:
    """Whether the case failed. The timed run then checks it again, and reports why."""
    _, case, with_peers = _cases(schedule)[number]
    try:
        prepared(case, _libraries(schedule)[: None if with_peers else 1])
    except (AssertionError, MemoryError):
        return True
    finally:
        forget_arrays()
    return False
