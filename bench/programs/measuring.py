"""Whole programs, beside NumPy or CuPy, torch.compile and jax.jit. Times are in milliseconds.

python -m bench.programs [--device cuda] [--only jit,numpy] [--json FILE] [name ...]

Each program has a process of its own. `--jobs` of them compile together, and then take turns to be
timed. On the CPU a process is held to `--threads` cores, as JAX has no setting for that.
"""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import gumathpy as gm

from . import applied, classic
from .contenders import CONTENDERS, Contender

_SIZES = {"cpu": (2**23, 2048), "cuda": (2**26, 8192)}
_OURS = "jit", "fusion", "plain"
_BATCH_SECONDS, _MOST_SECONDS, _REPEATS = 0.01, 0.25, 7


def _cases(options: Any) -> dict[str, Any]:
    named, (n, side) = {}, _SIZES[options.device]
    sizes = n // options.shrink**2, side // options.shrink
    for program, dtype, shapes in (*classic.cases(*sizes), *applied.cases(*sizes)):
        name = f"{program.__name__}_{dtype}" if program.__name__ in named else program.__name__
        named[name] = program, dtype, [tuple(extent or 1 for extent in x) for x in shapes]
    return named


def _samples(contender: Contender, results: Any) -> list[Any]:
    results = results if isinstance(results, tuple | list) else [results]
    flat = [x.reshape(-1) for x in results]
    return [np.array(contender.to_numpy(x[:: max(len(x) >> 16, 1)])) for x in flat]


def _check(library: str, ours: list[Any], theirs: list[Any]) -> None:
    """A comparison may come out another way in another library, in one element of a thousand."""
    for x, y in zip(ours, theirs):
        close = np.isclose(x, y, 2e-3, 2e-3 * np.median(abs(x)))
        if x.tobytes() != y.tobytes() if library in _OURS else close.mean() < 0.999:
            raise AssertionError(f"gumathpy's result is not that of {library}")


def _milliseconds(contender: Contender) -> float:
    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count - 1):
            contender.call()
        contender.wait(contender.call())
        return (time.perf_counter() - start) / count

    once = batch(1)
    repeats = min(_REPEATS, math.ceil(_MOST_SECONDS / once))
    return 1e3 * statistics.median(batch(math.ceil(_BATCH_SECONDS / once)) for _ in range(repeats))


def _measure(name: str, seat: int, options: Any, ready: Any, turn: Any, rows: Any) -> None:
    row, contenders, expected = {}, {}, []
    try:
        if options.device == "cpu":
            cores = sorted(os.sched_getaffinity(0)) * options.jobs
            os.sched_setaffinity(0, cores[seat * options.threads :][: options.threads])
            gm.set_num_threads(options.threads)
        program, dtype, shapes = _cases(options)[name]
        hosts = classic.operands(dtype, shapes)
        for library in options.only.split(","):
            try:
                contender = CONTENDERS[library](program, hosts, options.device)
                start = time.perf_counter()
                contender.wait(results := contender.call())
                row[f"first {library}"] = 1e3 * (time.perf_counter() - start)
                samples = _samples(contender, results)
                _check(library, expected := expected or samples, samples)
                contenders[library] = contender
            except Exception as error:
                print(f"{name}, {library}: {error!r:.300}", file=sys.stderr, flush=True)
            _free_memory(options.device)
    finally:
        ready.wait()
    with turn:
        row |= {library: _milliseconds(each) for library, each in contenders.items()}
        rows[name] = row
        _free_memory(options.device)
    ready.wait()  # a process that ends disturbs the next one's timing


def _free_memory(device: str) -> None:
    if device != "cpu":
        sys.modules["cupy"].get_default_memory_pool().free_all_blocks()


def _summarise(rows: dict[str, Any], libraries: list[str]) -> None:
    for suite in (classic, applied):
        chosen = [row for name, row in rows.items() if hasattr(suite, name.split("_float")[0])]
        for library in libraries[1:]:
            pairs = [(row.get(library), row.get(libraries[0])) for row in chosen]
            if ratios := [theirs / ours for theirs, ours in pairs if theirs and ours]:
                mean, ends = statistics.geometric_mean(ratios), (min(ratios), max(ratios))
                print(
                    f"{suite.__name__}, {len(ratios)} programs: {library} over {libraries[0]}",
                    end="",
                )
                print(f" {mean:.2f} ({ends[0]:.2f} to {ends[1]:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=_SIZES)
    parser.add_argument("--only", default=",".join(CONTENDERS))
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--shrink", type=int, default=1, help="divide each grid's side by this")
    parser.add_argument("--json", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    names, libraries = options.names or list(_cases(options)), options.only.split(",")
    columns = [*libraries, f"first {libraries[0]}"]
    print("| program |", " | ".join(columns), "|\n|-" + "|-" * len(columns) + "|")
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, tempfile.TemporaryDirectory() as folder:
        rows, turn = manager.dict(), context.Lock()
        for start in range(0, len(names), options.jobs):
            batch = names[start : start + options.jobs]
            ready, processes = context.Barrier(len(batch)), []
            for seat, name in enumerate(batch):
                threads = dict.fromkeys(
                    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(options.threads)
                )
                os.environ.update(threads, GUMATHPY_CACHE_DIR=f"{folder}/{name}")
                arguments = name, seat, options, ready, turn, rows
                processes.append(context.Process(target=_measure, args=arguments))
                processes[-1].start()
            for name, process in zip(batch, processes):
                process.join()
                cells = (f"{rows[name][x]:.4g}" if x in rows.get(name, ()) else "" for x in columns)
                print(f"| {name} |", " | ".join(cells), "|", flush=True)
            if options.json:
                options.json.write_text(
                    json.dumps({x: rows[x] for x in names if x in rows}, indent=1)
                )
        _summarise(dict(rows), libraries)
