"""Repeats the launches of a plan as one CUDA graph.

A graph holds addresses and scalars, so it serves only a run that has the same ones. In a loop they
soon come round again, as the pool hands back the memory that the last steps let go. All temporaries
are cut from one allocation, which is held only during the call.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from ..plan.device import Memory, Run
from . import driver
from .exchange import is_capturing

LEAST_RUNS = 3
"""With the same addresses, before they are worth a graph. That costs about as many."""
_MOST_GRAPHS, _MOST_COUNTED = 16, 256
_MOST_BYTES = 256 << 20
"""Of temporaries, none of which shares memory with another. Kernels on more hide their launches."""
_BOUNDARY = 512


Calls = list[Callable[[], object]]
_capture: ContextVar[tuple[Any, Calls] | None] = ContextVar("capture", default=None)
"""The stream that is being captured, and what will repeat the launches before that began."""


def outside_graphs(function: Callable[..., object], *arguments: Any) -> None:
    """Call a library that cannot be captured: now, or else between two graphs at each run."""
    if (capture := _capture.get()) is None:
        function(*arguments)
        return
    stream, calls = capture
    calls += stream.end_capture().launch, partial(function, *arguments)
    stream.begin_capture()


class Graphs:
    """See `Device.repeating`."""

    def __init__(self, run: Run, allocators: Sequence[Callable[[], Memory]]) -> None:
        self._run, self._allocators, self._cuda = run, allocators, driver.cupy().cuda
        self._graphs: dict[bytes, Calls] = {}
        self._counts: dict[bytes, int] = {}
        self._has_run = False
        self._bytes: int | None = None
        """Of the temporaries. The second run counts them, as the first may set things up."""

    def __call__(self, inputs: Sequence[Any]) -> list[Memory]:
        if not self._has_run or (self._bytes or 0) > _MOST_BYTES:
            results = self._run(inputs)
            self._has_run = True
            return results
        if self._bytes is None:
            return self._counting_bytes(inputs)
        results, cuda = [allocate() for allocate in self._allocators], self._cuda
        scratch, stream = cuda.alloc(self._bytes), cuda.get_current_stream()
        key = pickle.dumps((scratch.ptr, inputs, [x.data.ptr for x in results]))  # 0.0 is not -0.0
        graph = self._graphs.get(key)
        if is_capturing(stream) or not (graph or self._is_due(key)):
            del scratch
            return self._run(inputs, results)
        if graph is None:
            graph = self._graphs[key] = self._captured(inputs, results, scratch)
        for call in graph:
            call()
        return results

    def _counting_bytes(self, inputs: Sequence[Any]) -> list[Memory]:
        results = [allocate() for allocate in self._allocators]
        allocate, sizes = self._cuda.get_allocator(), list[int]()

        def counted(size: int) -> Any:
            sizes.append(size + -size % _BOUNDARY)
            return allocate(size)

        with self._cuda.using_allocator(counted):
            self._run(inputs, results)
        self._bytes = sum(sizes)
        return results

    def _is_due(self, key: bytes) -> bool:
        """Once there are enough graphs, they are dropped only after many runs that none served."""
        if len(self._counts) >= _MOST_COUNTED:
            self._counts.clear()
            self._graphs.clear()
        count = self._counts[key] = self._counts.get(key, 0) + 1
        return count >= LEAST_RUNS and len(self._graphs) < _MOST_GRAPHS

    def _captured(self, inputs: Sequence[Any], results: Sequence[Memory], scratch: Any) -> Calls:
        used, calls = 0, Calls()

        def cut(size: int) -> Any:
            nonlocal used
            start, used = used, used + size + -size % _BOUNDARY
            assert used <= (self._bytes or 0)
            return scratch + start

        with self._cuda.Stream(non_blocking=True) as stream, self._cuda.using_allocator(cut):
            stream.begin_capture()
            token = _capture.set((stream, calls))
            try:
                self._run(inputs, results)
            finally:
                _capture.reset(token)
                calls.append(stream.end_capture().launch)
        return calls
