"""Repeats the launches of a plan as one CUDA graph.

A graph holds addresses and scalars, so it serves only a run that has the same ones. In a loop they
soon come round again, as the pool hands back the memory that the last steps let go. All temporaries
are cut from one allocation, which is held only during the call.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from ctypes import addressof, c_void_p, create_string_buffer
from functools import partial
from typing import Any

from ..plan.device import Memory, Run
from . import driver
from .exchange import is_capturing
from .runner import Runner

LEAST_RUNS = 3
"""With the same addresses, before they are worth a graph. That costs about as many."""
_MOST_GRAPHS, _MOST_COUNTED = 16, 256
_MOST_BYTES = 256 << 20
"""Of temporaries, none of which shares memory with another. Kernels on more hide their launches."""
_BOUNDARY = 512


_NODE = struct.Struct("P7IPP")
"""CUDA_KERNEL_NODE_PARAMS: the function, the grid, the block, shared memory and the parameters."""

Calls = list[Callable[[], object]]


class _Graph:
    """A chain of launches. It is built node by node: a stream that is being captured would make
    any other thread that waits for the whole GPU fail."""

    def __init__(self) -> None:
        self._graph, self._last, self._executable = c_void_p(), c_void_p(), c_void_p()
        driver.call("cuGraphCreate", addressof(self._graph), 0)
        driver.destroy_with(self, "cuGraphDestroy", self._graph)

    def add(self, *launch: int) -> None:
        """Takes the arguments of `cuLaunchKernel`."""
        *shape, _, parameters, extra = launch
        node, before = create_string_buffer(_NODE.pack(*shape, parameters, extra)), self._last
        self._last, edges = c_void_p(), (addressof(before), 1) if before else (0, 0)
        graph = self._graph.value or 0
        driver.call("cuGraphAddKernelNode", addressof(self._last), graph, *edges, addressof(node))

    def finished(self) -> Calls:
        if not self._last:
            return []
        executable, graph = self._executable, self._graph.value or 0
        driver.call("cuGraphInstantiateWithFlags", addressof(executable), graph, 0)
        driver.destroy_with(self, "cuGraphExecDestroy", executable)
        return [self._launch]

    def _launch(self) -> None:
        cuda = driver.cupy().cuda
        cuda.runtime.graphLaunch(self._executable.value, cuda.get_current_stream().ptr)


class _Builder:
    def __init__(self) -> None:
        self.calls: Calls = []
        self._graph = _Graph()

    def launch(self, *launch: int) -> None:
        self._graph.add(*launch)

    def end_graph(self) -> None:
        self.calls += self._graph.finished()
        self._graph = _Graph()


_builder: ContextVar[_Builder | None] = ContextVar("builder", default=None)


def outside_graphs(function: Callable[..., object], *arguments: Any) -> None:
    """Call a library, whose launches we do not see: now, or else between two graphs at each run."""
    if builder := _builder.get():
        builder.end_graph()
        builder.calls.append(partial(function, *arguments))
    else:
        function(*arguments)


class Graphs:
    """See `Device.repeating`."""

    def __init__(
        self, run: Run, allocators: Sequence[Callable[[], Memory]], runner: Runner
    ) -> None:
        self._runner = runner
        self._run, self._allocators, self._cuda = run, allocators, driver.cupy().cuda
        self._graphs: dict[Hashable, Calls] = {}
        self._counts: dict[Hashable, int] = {}
        self._bytes = 0
        """Of the temporaries."""
        self._next: Callable[[Sequence[Any]], list[Memory]] = self._first

    def __call__(self, inputs: Sequence[Any]) -> list[Memory]:
        return self._next(inputs)

    def _first(self, inputs: Sequence[Any]) -> list[Memory]:
        """It may set things up, so it is the second that is measured."""
        results = self._run(inputs)
        if self._next == self._first:
            self._next = self._measured
        return results

    def _measured(self, inputs: Sequence[Any]) -> list[Memory]:
        results, cuda = [allocate() for allocate in self._allocators], self._cuda
        allocate, size, launches = cuda.get_allocator(), 0, 0

        def new(wanted: int) -> Any:
            nonlocal size
            size += wanted + -wanted % _BOUNDARY
            return allocate(wanted)

        def launch(*arguments: int) -> None:
            nonlocal launches
            launches += 1
            cuda.driver.launchKernel(*arguments)

        with cuda.using_allocator(new), self._runner.diverted(launch):
            self._run(inputs, results)
        self._bytes = size
        self._next = self._again if launches > 1 and size <= _MOST_BYTES else self._run
        return results

    def _again(self, inputs: Sequence[Any]) -> list[Memory]:
        results, cuda = [allocate() for allocate in self._allocators], self._cuda
        scratch, stream = cuda.alloc(self._bytes), cuda.get_current_stream()
        key = scratch.ptr, *inputs, *[x.data.ptr for x in results]
        graph = self._graphs.get(key)
        if is_capturing(stream) or not (graph or self._is_due(key)):
            del scratch
            return self._run(inputs, results)
        if graph is None:
            graph = self._graphs[key] = self._built(inputs, results, scratch)
        for call in graph:
            call()
        return results

    def _is_due(self, key: Hashable) -> bool:
        """Once there are enough graphs, they are dropped only after many runs that none served."""
        if len(self._counts) >= _MOST_COUNTED:
            self._counts.clear()
            self._graphs.clear()
        count = self._counts[key] = self._counts.get(key, 0) + 1
        return count >= LEAST_RUNS and len(self._graphs) < _MOST_GRAPHS

    def _built(self, inputs: Sequence[Any], results: Sequence[Memory], scratch: Any) -> Calls:
        used, builder = 0, _Builder()

        def cut(size: int) -> Any:
            nonlocal used
            start, used = used, used + size + -size % _BOUNDARY
            assert used <= self._bytes
            return scratch + start

        token = _builder.set(builder)
        try:
            with self._runner.diverted(builder.launch), self._cuda.using_allocator(cut):
                self._run(inputs, results)
        finally:
            _builder.reset(token)
        builder.end_graph()
        return builder.calls
