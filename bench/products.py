"""Time products under `gm.reproducible()` beside NumPy's BLAS, or cuBLAS.

Each result is first compared with the other library's. Times are the least of several batches,
with the two taking turns. 16-bit types, which NumPy's BLAS lacks, are timed beside PyTorch.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import gumathpy as gm

from .__main__ import hardware
from .libraries import Gumathpy
from .measure import copy_bandwidth
from .transforms import least_seconds

SIDE = {"cpu": 1024, "cuda": 4096}


class Case(NamedTuple):
    dtype: str
    first: tuple[int, ...]
    second: tuple[int, ...]
    call: str = "a @ b"

    def __str__(self) -> str:
        shapes = " ".join("x".join(map(str, shape)) for shape in (self.first, self.second))
        return f"{self.call} {self.dtype} {shapes}"


def cases(device: str) -> Iterator[Case]:
    n = SIDE[device]
    square, wide, many = (n, n), 4 * n, n * n
    for dtype in ("float32", "float64"):
        yield from (Case(dtype, square, square, call) for call in ("a @ b", "a.T @ b", "a @ b.T"))
        yield from (Case(dtype, (side, side), (side, side)) for side in (n - 1, n // 4))
    for dtype in ("complex64", "complex128", "bfloat16", "float16", "int32"):
        side = n // 4 if dtype == "int32" else n // 2
        yield Case(dtype, (side, side), (side, side))
    for dtype in ("float32", "float64", "bfloat16"):
        yield Case(dtype, (wide, wide), (wide,))
        yield Case(dtype, (wide,), (wide, wide))
    for thin in (4, 16):
        yield Case("float32", (wide, wide), (wide, thin))
        yield Case("float32", (thin, wide), (wide, wide))
    yield from (Case("float64", (many // 8, 3), second) for second in ((3,), (3, 3)))
    yield Case("float32", (n, 32), (32, n))
    yield Case("float32", (many // 8, 32), (many // 8, 32), "a.T @ b")
    yield Case("float32", (8 * many,), (8 * many,))
    for side in (3, 16, 64):
        yield Case("float32", *[(many // side**2, side, side)] * 2)
    for taps in (5, 100, 3000):
        yield Case("float64", (many // 4,), (taps,), "np.convolve(a, b)")
    yield Case("float64", (8 * n,), (8 * n,), "np.convolve(a, b)")
    yield Case("float64", (n, n), (n, n), "np.einsum('ij,ij->i', a, b)")
    yield Case("float64", (n // 4, wide), (1,), "np.cov(a)")


def operand(shape: tuple[int, ...], dtype: str, seed: int, device: str) -> Any:
    rng = gm.random.default_rng(seed, device=device)
    x = 4 * rng.standard_normal(shape, "float64" if dtype[-2:] in ("64", "28") else "float32")
    return (x + 1j * x[::-1] if dtype.startswith("complex") else x).astype(dtype)


def measure(case: Case, device: str, xp: Any) -> tuple[list[float], int]:
    """Our seconds and the other library's, and the bytes of the operands and the result."""
    given = [operand(shape, case.dtype, i, device) for i, shape in enumerate(case[1:3])]
    lend = import_module("torch").from_dlpack if "float16" in case.dtype else gm.Array.unwrap
    call = eval(f"lambda np, a, b: {case.call}")
    ours, theirs = partial(call, np, *given), partial(call, xp, *map(lend, given))
    with gm.reproducible():
        got, expected = ours(), gm.asarray(theirs())
        slack = 2e-2 if "float16" in case.dtype else 1e-3 if got.real.itemsize == 4 else 1e-11
        if not abs(got - expected).max() <= slack * (got.dtype.kind != "i") * abs(expected).max():
            raise AssertionError(f"{case} is wrong")
        times = least_seconds([ours, theirs], xp.cuda.Device().synchronize if xp != np else int)
    return times, sum(x.nbytes for x in (*given, got))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.products", description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--match", default="", help="only cases whose name has this pattern")
    parser.add_argument("--threads", type=int, default=1, help="set BLAS's by OMP_NUM_THREADS")
    options = parser.parse_args()
    gm.set_num_threads(options.threads)
    xp = import_module("numpy" if options.device == "cpu" else "cupy")
    bandwidth = copy_bandwidth(Gumathpy(options.device))
    print(f"{hardware(options.device)}; {xp.__name__} {xp.__version__}")
    print(f"{'microseconds':56} {'ours':>9} {'theirs':>9} {'speed':>6} {'of a copy':>9}")
    for case in cases(options.device):
        if re.search(options.match, str(case)):
            (ours, theirs), moved = measure(case, options.device, xp)
            figures = f"{ours * 1e6:9.0f} {theirs * 1e6:9.0f} {theirs / ours:6.2f}"
            print(f"{case!s:56} {figures} {moved / ours / bandwidth:9.2f}", flush=True)


if __name__ == "__main__":
    main()
