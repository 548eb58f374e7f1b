"""Times indexing and ordering against NumPy on one CPU thread, or CuPy and PyTorch on a GPU."""

from __future__ import annotations

import argparse
import re
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import gumathpy as gm

from .__main__ import hardware

CASES = (
    # What we and NumPy or CuPy run, and what PyTorch does. A statement changes `out`.
    ("x[index]", "x[index]"),
    ("x[checked]", "x[checked]"),
    ("table[few]", "table[few]"),
    ("rows[lines]", "rows[lines]"),
    ("rows[:1000, :50][few[:99999]]", "rows[:1000, :50][few[:99999]]"),
    ("rows[:, lines]", "rows[:, lines]"),
    ("out[index] = x", "out[index] = x"),
    ("out[index[:99999]] = x[:99999]", "out[index[:99999]] = x[:99999]"),
    ("np.add.at(out, index, x)", "out.index_add_(0, index, x)"),
    ("np.add.at(out, some, x)", "out.index_add_(0, some, x)"),
    ("np.add.at(out[:1000], few, x)", "out.index_add_(0, few, x)"),
    ("np.maximum.at(out, index, x)", "out.scatter_reduce_(0, index, x, 'amax')"),
    ("np.maximum.at(out, some, x)", "out.scatter_reduce_(0, some, x, 'amax')"),
    ("np.add.at(counts, index, whole)", "counts.index_add_(0, index, whole)"),
    ("np.add.at(counts, some, whole)", "counts.index_add_(0, some, whole)"),
    ("np.add.at(counts[:1000], few, whole)", "counts.index_add_(0, few, whole)"),
    ("np.add.reduceat(x, starts)", ""),
    ("np.add.reduceat(x, starts[::500])", ""),
    ("x[mask]", "x[mask]"),
    ("np.nonzero(mask)[0]", "mask.nonzero()"),
    ("np.sort(rows)", "rows.sort()"),
    ("np.sort(rows.reshape(-1, 32))", "rows.reshape(-1, 32).sort()"),
    ("np.argsort(rows)", "rows.argsort(stable=True)"),
    ("top_k(rows, 10)[0]", "rows.topk(10)"),
    ("top_k(rows, 500)[0]", "rows.topk(500)"),
    ("top_k(x, 100)[0]", "x.topk(100)"),
    ("np.sort(x)", "x.sort()"),
    ("np.argsort(x)", "x.argsort(stable=True)"),
    ("np.argsort(wide)", "wide.argsort(stable=True)"),
    ("np.histogram(x, 100)[0]", "x.histc(100)"),
    ("np.bincount(few)", "few.bincount()"),
    ("np.roll(x, 12345)", "x.roll(12345)"),
    ("np.concatenate([x, x])", "np.cat([x, x])"),
)
SMALL = ("x + x", "x[index]", "x[checked]", "x[mask]", "out[index] = x", "np.add.at(out, index, x)")


def operands(size: int) -> dict[str, Any]:
    """No two elements of `x` are equal, so that every library's order is the same."""
    rng, side = np.random.default_rng(0), int(size**0.5)
    x = (rng.permutation(size) / size).astype("f4")
    return {
        "x": x,
        "wide": rng.normal(size=size),
        "rows": x[: side * side].reshape(side, side),
        "table": x[:1000],
        "whole": rng.integers(100, size=size, dtype="i4"),
        "index": (index := rng.integers(size, size=size)),
        "checked": index,
        "some": rng.integers(size // 16, size=size),
        "few": rng.integers(1000, size=size),
        "lines": rng.integers(side, size=side),
        "starts": np.flatnonzero(rng.random(size) < 0.1),
        "mask": rng.random(size) < 0.5,
        "out": np.zeros(size, "f4"),
        "counts": np.zeros(size, "i4"),
    }


def least_seconds(call: Callable[[], object], wait: Callable[[], object], number: int) -> float:
    clock = time.thread_time if wait is int else time.perf_counter

    def once() -> float:
        wait()
        start = clock()
        for _ in range(number):
            call()
        wait()
        return (clock() - start) / number

    times = [once(), once()]
    return min(*times, *(once() for _ in range(min(int(0.15 / times[1]), 25) + 1)))


def as_function(text: str, names: dict[str, Any]) -> Callable[[], Any]:
    exec(f"def call(): {'' if ' = ' in text else 'return '}{text}", names)
    return names["call"]


def sorted_top(xp: Any, x: Any, k: int) -> Any:
    return (xp.sort(xp.partition(x, -k)[..., -k:] if xp is np else x)[..., : -k - 1 : -1],)


def check(text: str, ours: dict[str, Any], host: dict[str, Any]) -> None:
    """Against NumPy: CuPy's scatters have no order, and its `reduceat` subtracts running sums."""
    name = "counts" if "counts" in text else "out"
    host = host | {"np": np, "top_k": partial(sorted_top, np), name: ours[name].to_numpy().copy()}
    results = [as_function(text, names)() for names in (ours, host)]
    found, expected = (ours[name], host[name]) if name in text else results
    same = np.allclose if "reduceat" in text else np.array_equal
    if not same(found.to_numpy(), expected):
        raise AssertionError(f"{text} is wrong")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.indexing", description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument(
        "--only", default="", help="time the cases that match this regular expression"
    )
    arguments = parser.parse_args()
    on_gpu = arguments.device == "cuda"
    gm.set_num_threads(1)
    xp = import_module("cupy" if on_gpu else "numpy")
    wait = xp.cuda.Device().synchronize if on_gpu else int
    print(f"{hardware(arguments.device)}; {xp.__name__} {xp.__version__}; microseconds")
    for size, cases in ((2 ** (24 if on_gpu else 20), CASES), (36, [(t, t * 0) for t in SMALL])):
        host = operands(size)
        theirs = {name: xp.asarray(x) for name, x in host.items()}
        # Nothing is remembered of memory that another library holds: every call checks its indices.
        ours = {name: gm.asarray(x.copy()) for name, x in theirs.items()}
        ours |= {"np": np, "top_k": gm.top_k, "checked": ours["checked"].copy()}
        peers = [theirs | {"np": xp, "top_k": partial(sorted_top, xp)}]
        if on_gpu:
            torch = import_module("torch")
            peers.append({name: torch.from_dlpack(x) for name, x in theirs.items()} | {"np": torch})
        print(
            f"{f'{size:,} elements':40} {'ours':>9} {xp.__name__:>9} {'torch' * on_gpu:>9}  ratio"
        )
        for texts in (texts for texts in cases if re.search(arguments.only, texts[0])):
            check(texts[0], ours, host)
            mine, *others = (
                least_seconds(as_function(text, names), wait, 3 if size > 99 else 200) * 1e6
                for text, names in zip((texts[0], *texts), (ours, *peers))
                if text
            )
            figures = " ".join(f"{figure:9.{2 * (size < 99)}f}" for figure in (mine, *others))
            print(f"{texts[0]:40} {figures:29} {mine / min(others):6.2f}", flush=True)


if __name__ == "__main__":
    main()
