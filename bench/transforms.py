"""Time FFTs and solvers under `gm.reproducible()` beside NumPy and LAPACK, or CuPy.

Each result is first compared with the other library's. Times are the least of several batches,
with the two libraries taking turns.
"""

from __future__ import annotations

import argparse
import math
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import gumathpy as gm

from .__main__ import hardware

ELEMENTS = {"cpu": 1 << 20, "cuda": 1 << 24}
"""In a batch of transforms."""
REPEATS = 15
BATCH_SECONDS = 0.001


class Case(NamedTuple):
    function: str
    shape: tuple[int, ...]
    dtype: str

    def __str__(self) -> str:
        return f"{self.function.partition('.')[2]} {self.dtype} {'x'.join(map(str, self.shape))}"


def cases(device: str) -> Iterator[Case]:
    total = ELEMENTS[device]
    lengths = [1 << bits for bits in (2, 4, 6, 8, 10, 12, 13, 14, 16, 18, 20, 22, 24)]
    for real, complex_ in (("float32", "complex64"), ("float64", "complex128")):
        for n in (n for n in lengths if n <= total):
            yield Case("fft.fft", (total // n, n), complex_)
            yield Case("fft.rfft", (total // n, n), real)
            yield Case("fft.irfft", (total // n, n // 2 + 1), complex_)
        for n in (64, 1024, 16384):
            yield Case("fft.fft", (n,), complex_)
            yield Case("fft.rfft", (n,), real)
        yield Case("fft.fft2", (math.isqrt(total),) * 2, complex_)
        yield Case("fft.fftn", (1 << (total.bit_length() // 3),) * 3, complex_)
        for n in (1000, 97, 10007):
            yield Case("fft.fft", (total // n, n), complex_)
    for name in ("solve", "inv", "slogdet", "cholesky", "qr"):
        size = 1 << 16 if (name, device) == ("qr", "cuda") else total  # CuPy takes them one by one
        for shape in ((size // 64, 4, 4), (size >> 12, 32, 32), (128, 128), (1024, 1024)):
            yield Case(f"linalg.{name}", shape, "float64")


def operands(case: Case, xp: Any) -> list[Any]:
    rng = xp.random.default_rng(0)
    x = rng.standard_normal(case.shape)
    if case.dtype.startswith("complex"):
        x = x + 1j * rng.standard_normal(case.shape)
    if case.function == "fft.irfft":  # cuFFT's result is undefined unless the ends are real
        x.imag[..., 0] = x.imag[..., -1] = 0
    if case.function.startswith("linalg"):
        x = x @ x.swapaxes(-1, -2) + xp.eye(case.shape[-1])
    x = x.astype(case.dtype)
    return [x, x[..., :1] + 1] if case.function == "linalg.solve" else [x]


def least_seconds(calls: list[Callable[[], Any]], wait: Callable[[], object]) -> list[float]:
    def batch(call: Callable[[], Any], count: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - start) / count

    counts = [math.ceil(BATCH_SECONDS / batch(call, 1)) for call in calls]
    rounds = [list(map(batch, calls, counts)) for _ in range(REPEATS)]
    return list(map(min, zip(*rounds)))


def measure(case: Case, xp: Any) -> list[float]:
    """Our seconds and the other library's."""
    module, name = case.function.split(".")
    given = operands(case, xp)
    ours = partial(getattr(getattr(np, module), name), *map(gm.asarray, given))
    theirs = partial(getattr(getattr(xp, module), name), *given)
    with gm.reproducible():
        got, expected = (y if isinstance(y, tuple) else [y] for y in (ours(), theirs()))
        slack = np.finfo(case.dtype).eps * (20 if module == "fft" else 1e5)
        for y, truth in zip(got, expected, strict=True):
            if not abs(y.unwrap() - truth).max() <= slack * abs(truth).max():
                raise AssertionError(f"{case} is wrong")
        return least_seconds([ours, theirs], xp.cuda.Device().synchronize if xp != np else int)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.transforms", description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--match", default="", help="only cases whose name has this pattern")
    parser.add_argument("--threads", type=int, default=1, help="set LAPACK's by OMP_NUM_THREADS")
    options = parser.parse_args()
    gm.set_num_threads(options.threads)
    xp = import_module("numpy" if options.device == "cpu" else "cupy")
    print(f"{hardware(options.device)}; {xp.__name__} {xp.__version__}")
    print(f"{'microseconds':36} {'ours':>10} {xp.__name__:>10} {'ratio':>6}")
    for case in cases(options.device):
        if re.search(options.match, str(case)):
            ours, theirs = measure(case, xp)
            times = f"{ours * 1e6:10.1f} {theirs * 1e6:10.1f}"
            print(f"{case!s:36} {times} {ours / theirs:6.2f}", flush=True)


if __name__ == "__main__":
    main()
