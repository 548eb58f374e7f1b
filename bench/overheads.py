"""Start-up, memory, temporaries and scaling."""

from __future__ import annotations

import statistics
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import gumathpy as gm
from tests import processes

from .libraries import Library
from .measure import seconds_each

_START = """
import time, numpy
def timed(work):
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
timed(lambda: __import__("gumathpy"))
import gumathpy as gm
x = gm.asarray(numpy.ones(1000, "float32"), device={device!r})
for function in (gm.exp, gm.sin):
    timed(lambda: function(x).to_numpy())
"""


def overheads(ours: Library) -> Iterator[tuple[str, float]]:
    yield from _start_up(ours.device)
    x = gm.random.default_rng(0, ours.device).random((1 << 13, 1 << 12), "float32")
    half, fused = x.astype("float16"), gm.ufunc(lambda a, b: np.exp(a) * b + 1)
    calls = [lambda: x + half, lambda: fused(x, half)]
    yield "extra memory, elementwise or fused (%)", max(_extra(call, x) for call in calls)
    calls = [partial(method, axis) for method in (x.sum, x.argmax) for axis in (None, 0, 1)]
    yield "extra memory, reductions (%)", max(_extra(call, x) for call in calls)

    def exp_of(size: int) -> Callable[[], Any]:
        source = gm.random.default_rng(0, ours.device).random(size, "float32")
        return partial(np.exp, source, out=source.copy())

    def on_threads(count: int) -> Any:
        gm.set_num_threads(count)
        return np.exp(x[: 1 << 12])

    yield "time for ten times the elements", _ratio(ours, exp_of(10 << 25), exp_of(1 << 25))
    if ours.device == "cpu":
        threads = gm.get_num_threads()
        speed = _ratio(ours, partial(on_threads, 1), partial(on_threads, 2))
        gm.set_num_threads(1)
        large = np.random.default_rng(0).random(9_000_000)
        time = _ratio(ours, *(partial(_expression, y) for y in (gm.asarray(large), large)))
        gm.set_num_threads(threads)
        yield "speed of exp on two threads", speed
        yield "time of a large plain expression, over NumPy's", time


def _expression(x: Any) -> Any:
    return (x * 2 + x * 3 + 1) / (x - 7)


def _ratio(ours: Library, first: Callable[[], Any], second: Callable[[], Any]) -> float:
    """Of two calls' times. They take turns, as two libraries would."""
    twin = type(ours)(ours.device)
    twin.name = "twin"
    seconds = seconds_each({ours: first, twin: second})
    return seconds[ours.name] / seconds[twin.name]


def _start_up(device: str) -> Iterator[tuple[str, float]]:
    runs, code = [], _START.format(device=device)
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            # With bytecode, as an installed package has it, and without NVRTC's own cache.
            run = partial(
                processes.run,
                code,
                GUMATHPY_CACHE_DIR=folder,
                PYTHONDONTWRITEBYTECODE="",
                CUDA_CACHE_DISABLE=1,
            )
            cold, warm = ([*map(float, run().split())] for _ in range(2))
            runs.append([warm[0], *cold[1:], warm[-1]])
    names = ["import", "a process's first kernel", "a later kernel", "a kernel from the disk cache"]
    for name, times in zip(names, zip(*runs)):
        yield f"{name} (ms)", 1000 * statistics.median(times)


def _extra(call: Callable[[], Any], x: gm.Array) -> float:
    """The peak of memory beyond the result, as a percentage of `x`."""
    call()
    if x.device == "cpu":
        tracemalloc.start()
        result, peak = call(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    else:
        import cupy

        pool = cupy.cuda.MemoryPool()
        with cupy.cuda.using_allocator(pool.malloc):
            result, peak = call(), pool.total_bytes()
    return round(100 * (peak - result.nbytes) / x.nbytes, 2)
