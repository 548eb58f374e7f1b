"""Functions with branches and loops, against Numba on one thread and CUDA C++ on a GPU."""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import gumathpy as gm
from examples import implied_volatility, mandelbrot, tridiagonal

_REPEATS = {"cpu": 11, "cuda": 40}
_NVCC_OPTIONS = {"RawKernel": (), "with --fmad=false": ("--fmad=false",)}
"""By default it fuses a * b + c, which is quicker and gives other bits than a CPU."""
_THREADS = 128
_ELEMENTS = {"cpu": 1 << 17, "cuda": 1 << 22}
_ROWS = {"cpu": 2000, "cuda": 100_000}
_LENGTH = 250


def collatz(n: Any) -> Any:
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n & 1 else n >> 1
        steps += 1
    return steps


def average(x: Any, alpha: Any, out: Any) -> None:
    level = x[0]
    for i in range(len(x)):
        level = alpha * x[i] + (1 - alpha) * level
        out[i] = level


def kalman(z: Any, noise: Any, out: Any) -> None:
    position, speed, pp, ps, ss = z[0], 0.0, 1.0, 0.0, 1.0
    for t in range(len(z)):
        position += speed
        pp, ps, ss = pp + 2 * ps + ss + 0.01, ps + ss, ss + 0.01
        first, second, surprise = pp / (pp + noise), ps / (pp + noise), z[t] - position
        position, speed = position + first * surprise, speed + second * surprise
        pp, ps, ss = pp - first * pp, ps - first * ps, ss - second * ps
        out[t] = position


class Case(NamedTuple):
    function: gm.Ufunc
    inputs: tuple[Any, ...]
    numba_types: str
    scratch: int = 0
    """Arrays like the result that the C++ kernel needs."""


def cases(device: str) -> dict[str, Case]:
    rng, size, shape = np.random.default_rng(0), _ELEMENTS[device], (_ROWS[device], _LENGTH)
    strike, years, volatility = rng.uniform([80, 0.25, 0.15], [120, 2, 0.6], (size, 3)).T.copy()
    price = gm.ufunc(implied_volatility.price_and_vega)(100.0, strike, years, volatility)[0]
    plane = np.linspace(-2, 0.6, size // 256) + 1j * np.linspace(-1.2, 1.2, 256)[:, None]
    below, above, rows = rng.normal(size=(3, *shape))
    along = gm.gufunc("(n),()->(n)")
    return {
        "volatility": Case(
            implied_volatility.implied_volatility,
            (price, 100.0, strike, years, 1e-10),
            "f8(f8, f8, f8, f8, f8)",
        ),
        "mandelbrot": Case(mandelbrot.escape_time, (plane, 256), "i8(c16, i8)"),
        "collatz": Case(gm.ufunc(collatz), (np.arange(1, size + 1),), "i8(i8)"),
        "average": Case(along(average), (rows, 0.1), "void(f8[::1], f8, f8[::1])"),
        "kalman": Case(along(kalman), (rows, 0.5), "void(f8[::1], f8, f8[::1])"),
        "tridiagonal": Case(
            tridiagonal.solve_tridiagonal,
            (below, 1 + abs(below) + abs(above), above, rows),
            f"void({', '.join(['f8[::1]'] * 5)})",
            scratch=1,
        ),
    }


def in_numba(case: Case) -> Callable[..., Any]:
    """The same body. Numba needs its helpers marked."""
    import numba.extending

    for helper in (implied_volatility.normal_cdf, implied_volatility.price_and_vega):
        numba.extending.register_jitable(helper)
    body, signature = case.function.__wrapped__, case.function.signature  # type: ignore[attr-defined]
    if signature:
        return numba.guvectorize([case.numba_types], signature)(body).ufunc  # type: ignore[no-any-return]
    return numba.vectorize([case.numba_types])(body)  # type: ignore[no-any-return]


def in_cuda(name: str, case: Case, like: Any, options: tuple[str, ...]) -> Callable[..., Any]:
    """A `RawKernel` with a thread for each element or row."""
    import cupy

    kernel = cupy.RawKernel(Path(__file__).with_suffix(".cu").read_text(), name, options)
    sizes = like.shape if case.function.signature else (like.size,)

    def call(*inputs: Any) -> Any:
        outputs = [cupy.empty(like.shape, like.dtype) for _ in range(1 + case.scratch)]
        kernel((-(-sizes[0] // _THREADS),), (_THREADS,), (*inputs, *outputs, *sizes))
        return outputs[0]

    return call


def measure(name: str, case: Case, device: str) -> dict[str, float]:
    """The least time of each, in turns, once the results agree."""
    ours = [gm.asarray(x, device=device) if np.ndim(x) else x for x in case.inputs]
    theirs = [x.unwrap() if np.ndim(x) else x for x in ours]
    calls, result = {"gumathpy": partial(case.function, *ours)}, case.function(*ours)
    if device == "cpu":
        calls["Numba"] = partial(in_numba(case), *theirs)
    for peer, options in _NVCC_OPTIONS.items() if device == "cuda" else ():
        calls[peer] = partial(in_cuda(name, case, result, options), *theirs)
    for call in calls.values():
        agrees = np.isclose(result.to_numpy(), gm.asarray(call()).to_numpy(), 1e-7, 1e-9)
        if agrees.mean() < 0.9999:  # a fused a * b + c may move a point's escape
            raise AssertionError(f"{name} is wrong")
    timer = _host_seconds if device == "cpu" else _gpu_seconds
    times = [list(map(timer, calls.values())) for _ in range(_REPEATS[device])]
    return dict(zip(calls, map(min, zip(*times))))


def _host_seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _gpu_seconds(call: Callable[[], Any]) -> float:
    """The first call keeps the GPU busy while the timed one is launched."""
    import cupy

    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    call()
    start.record()
    call()
    stop.record()
    stop.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, stop)) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=list(_ELEMENTS), default="cpu")
    device = parser.parse_args().device
    gm.set_num_threads(1)
    ratios: dict[str, list[float]] = {}
    for name, case in cases(device).items():
        seconds = measure(name, case, device)
        ours = seconds.pop("gumathpy")
        for peer, theirs in seconds.items():
            ratios.setdefault(peer, []).append(theirs / ours)
        found = "".join(f" {each[-1]:6.2f}x {peer}" for peer, each in ratios.items())
        print(f"{name:<12} {ours * 1e3:8.3f} ms{found}", flush=True)
    for peer, each in ratios.items():
        print(f"{statistics.geometric_mean(each):.2f}x {peer}, the geometric mean")


if __name__ == "__main__":
    main()
