"""Checks a case, then times it in each library."""

from __future__ import annotations

import math
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from tests import floats, samples

from .cases import GPU_OPERAND_BYTES, Case, Input
from .libraries import Library

REPEATS = {"cpu": 13, "cuda": 7}
BATCH_SECONDS = 0.004
SLOW_SECONDS = 0.5
"""A GPU call that takes longer is timed only once."""
_BLOCK = 1 << 20
_SAMPLE = 1 << 14


@lru_cache(maxsize=64)
def _block(dtype: str, size: int, low: float, high: float, seed: int) -> np.ndarray:
    return samples.ordinary(np.random.default_rng(seed), dtype, size, low, high)


@lru_cache(maxsize=12)
def _array(library: Library, spec: Input, seed: int) -> Any:
    size = math.prod(spec.shape)
    while size > _BLOCK and size % 2 == 0:
        size //= 2
    return library.tiled(_block(spec.dtype, size, spec.low, spec.high, seed), spec.shape)


def bound(library: Library, case: Case) -> tuple[Callable[[], Any], list[Any]]:
    """The case as a function of no arguments, and its arrays."""
    work = (library.fuse if case.fused else library.prepare)(case.work)
    arrays = [_array(library, spec, seed) for seed, spec in enumerate(case.inputs)]
    return partial(work, *arrays), arrays


def check(case: Case, arrays: Sequence[Any], results: Sequence[Any]) -> None:
    """Compare the far end of gumathpy's results with NumPy's in float64."""
    if case.verify:
        return case.verify(*results)
    axis, ndim = case.sample_axis, max(x.ndim for x in arrays)
    if axis is not None:
        count = max(_SAMPLE * arrays[0].shape[axis] // arrays[0].size, 1)
        end = (..., slice(-count, None), *[slice(None)] * (ndim - 1 - axis))
        arrays = [x[end] if x.ndim >= ndim - axis else x for x in arrays]
        results = [y[end] if y.ndim == ndim else y[-count:] for y in results]
    with np.errstate(all="ignore"):
        wide = [floats.widen(x.to_numpy()) for x in arrays]
        truths = (case.truth or Library("cpu").prepare(case.work))(*wide)
        for result, truth in zip(results, truths if isinstance(truths, tuple) else [truths]):
            name = result.dtype.name
            truth = floats.widen(floats.narrow(truth, name))
            tolerance = 2.0 ** (
                3 - min(floats.FORMATS.get(floats.PARTS.get(name, name), [99])[0], 16)
            )
            slack = tolerance * np.median(abs(truth[np.isfinite(truth)].astype(complex)))
            got = floats.widen(result.to_numpy())
            if name == "float16":  # at the edge of overflow, a sum's last bit decides on infinity
                got, truth = (np.clip(x, -(2**16), 2**16) for x in (got, truth))
            if not np.allclose(got, truth, tolerance, slack, equal_nan=True):
                raise AssertionError(f"{case.name} is wrong")


def seconds_each(calls: dict[Library, Callable[[], Any]]) -> dict[str, float]:
    """The median time of each call. Libraries take turns, so that noise falls on all alike."""

    def batch(library: Library, count: int) -> float:
        call = calls[library]
        if count > 2:  # so that it does not pay for the caches that another library has emptied
            library.wait(call())
        start = time.perf_counter()
        for _ in range(count - 1):
            call()
        library.wait(call())
        return (time.perf_counter() - start) / count

    first = {library: batch(library, 2) for library in calls}
    times: dict[Library, list[float]] = {library: [] for library in calls}
    for repeat in range(REPEATS["cpu" if next(iter(calls)).device == "cpu" else "cuda"]):
        for library in random.Random(repeat).sample(list(calls), len(calls)):
            if library.device == "cpu" or first[library] < SLOW_SECONDS:
                times[library].append(batch(library, math.ceil(BATCH_SECONDS / first[library])))
    return {lib.name: statistics.median(times[lib] or [first[lib]]) for lib in calls}


def prepared(
    case: Case, libraries: Sequence[Library], *, checked: bool = False
) -> tuple[dict[Library, Callable[[], Any]], int]:
    """A warm call for each library that can do the case, and the bytes that it must move."""
    ours, *peers = libraries
    call, arrays = bound(ours, case)
    results = call()
    results = results if isinstance(results, tuple) else [results]
    if not checked:
        check(case, arrays, results)
    moved = sum(x.nbytes for x in (*arrays, *results))
    del results
    calls = {ours: call}
    with np.errstate(all="ignore"):
        for peer in peers:
            try:
                call, _ = bound(peer, case)
                peer.wait(call())
            except Exception:
                continue  # it lacks the function or the dtype, which each says in its own way
            calls[peer] = call
    return calls, moved


def measure(case: Case, libraries: Sequence[Library], *, checked: bool = False) -> dict[str, Any]:
    """A row of the report."""
    calls, moved = prepared(case, libraries, checked=checked)
    with np.errstate(all="ignore"):
        seconds = seconds_each(calls)
    return {"group": case.group, "name": case.name, "bytes": moved, "seconds": seconds}


def forget_arrays() -> None:
    _array.cache_clear()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


def copy_bandwidth(ours: Library) -> float:
    """Bytes read and written in a second by the driver's or C's own copy."""
    if ours.device == "cpu":
        source, target = np.ones((2, GPU_OPERAND_BYTES), np.uint8)
        copy = partial(np.copyto, target, source)
    else:
        spec = Input("uint8", (GPU_OPERAND_BYTES,), 0, 255)
        source, target = (_array(ours, spec, seed).unwrap() for seed in (0, 1))
        copy = partial(target.data.copy_from_device_async, source.data, source.nbytes)
    copy()
    return 2 * GPU_OPERAND_BYTES / seconds_each({ours: copy})[ours.name]
