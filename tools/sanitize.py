"""Run every kind of GPU kernel on odd sizes and offsets, for NVIDIA's sanitizer to watch.

    compute-sanitizer --tool memcheck python -m tools.sanitize [PART ...]
    compute-sanitizer --tool racecheck python -m tools.sanitize [PART ...]

Each array is an allocation of its own, so a stray access leaves it. Results must equal the CPU's.
Parts can run at once, in a process each: `--list` names them.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import gumathpy as gm
from gumathpy.backends import get_device

Work = Callable[[Any], Any]
Shape = tuple[int, ...]


class Case(NamedTuple):
    work: Work
    shape: Shape
    dtype: str


def cases(dtypes: str, shapes: list[Shape], *works: Work) -> Iterator[Case]:
    return (Case(*each) for each in product(works, shapes, dtypes.split()))


def scatter(function: Any, cells: int, x: Any, *, has_stray: bool = False) -> Any:
    """`function.at`, or with None an assignment, of the rows of `x`. A third go to one cell."""
    picks = np.random.default_rng(0).integers(-cells, cells, len(x))
    picks[::3], picks[-1] = picks[0], cells - 1 + has_stray
    target = gm.zeros((cells, *x.shape[1:]), x.dtype, device=x.device)
    at = function.at if function else type(target).__setitem__
    with suppress(*[IndexError] * has_stray):
        at(target, gm.asarray(picks, device=x.device).copy(), x)
    return target


def stretches(length: int, axis: int, x: Any) -> Any:
    starts = np.flatnonzero(np.random.default_rng(0).random(x.shape[axis]) < 1 / length)
    return np.add.reduceat(x, np.append(0, starts[len(starts) // 9 :]), axis)


def positive_definite(x: Any) -> Any:
    return x @ x.mT + gm.numpy.eye(x.shape[-2], dtype=x.dtype, device=x.device)


@gm.jit
def stencil(u: Any) -> Any:
    u = u.copy()
    for _ in range(3):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return u


@gm.jit
def periodic_stencil(u: Any) -> Any:
    for _ in range(2):
        u = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u
    return u


@gm.jit
def standardized(x: Any) -> Any:
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(-1, keepdims=True))


@gm.jit
def shares(x: Any) -> Any:
    return x.cumsum(1) / x.sum(1, keepdims=True)


@gm.jit
def distances(x: Any) -> Any:
    return abs(x[:, None] - x[1:]).sum(-1)


@gm.gufunc("(n)->(n)")
def smoothed(x: Any) -> Any:
    out = x * 2
    for i in range(1, len(x)):
        out[i] += out[i // 2]
    return out[::-1]


@cache
def negated() -> Any:
    def on_cpu(x: Any, y: Any) -> None:
        y[:] = -x

    on_gpu = """
    template <class T> __device__ void kernel(View<const T, 1> x, View<T, 1> y) {
        for (int64_t i = 0; i < y.size(); ++i) y[i] = -x[i];
    }"""
    return gm.register("negated", "(n)->(n)", types=["float32 -> float32"], cpu=on_cpu, cuda=on_gpu)


def with_stashed_parameter(x: Any) -> Any:
    """As older drivers need for a kernel with many operands."""
    with patch.object(get_device("cuda:0")._runner, "_most_bytes", 0):
        return np.hypot(x, x[0])


def with_large_tiles(x: Any) -> Any:
    """A small GPU gets them for small products. Large ones would take minutes to check."""
    gpu = get_device("cuda:0")
    with patch.object(gpu, "hardware", replace(gpu.hardware, multiprocessors=1)):
        return x @ x.T + x @ x.T.copy()


NARROW: list[Shape] = [(1, 1), (37, 3), (3, 37), (68, 132), (1031, 33)]
WIDE: list[Shape] = [(5, 4099), (3, 8200), (2, 20_001)]
MAPS: list[Work] = [
    np.sin,
    lambda x: x.reshape(-1)[1:] + 1,
    lambda x: x[::-1, ::2] * x[0, ::2],
    lambda x: x.T.copy(),
    lambda x: x[[-1, 0]],
    lambda x: gm.random.default_rng(0, x.device).standard_normal(x.shape, x.dtype),
]
REDUCTIONS: list[Work] = [lambda x: x.sum(0), lambda x: x.argmax(1), np.subtract.reduce]
SCANS: list[Work] = [lambda x: x.cumsum(0), lambda x: x[:, x.shape[1] // 3 :].cumsum(1)]
ROWS: list[Work] = [gm.softmax, lambda x: gm.logsumexp(x, axis=0)]
PRODUCTS: list[Work] = [lambda x: x @ x.T, lambda x: x.T[1:100] @ x[:, 1:70], lambda x: x @ x[0]]
BASIC = {"maps": MAPS, "reductions": REDUCTIONS, "scans": SCANS, "rows": ROWS}

PARTS: dict[str, list[Case]] = {
    **{
        f"{name}-{dtype}": [*cases(dtype, NARROW + WIDE, *works)]
        for name, works in BASIC.items()
        for dtype in ("f4", "f2")
    },
    "clusters": [
        *cases("f4 f2", [(3, 32_768), (2, 50_257), (2, 131_071)], gm.softmax),
        *cases("f4", [(3, 301), (3, 50_257)], standardized),
        *cases("f4", [(3, 301)], shares),
    ],
    "stencils": [*cases("f4", [(515, 517), (512, 1024)], stencil, periodic_stencil)],
    "pairs": [*cases("f4", [(367, 37), (371, 3)], distances)],
    "convolutions": [*cases("f4", [(3001,)], lambda x: np.convolve(x, x[:300]))],
    "panels": [*cases("f8", [(1001, 19)], lambda x: np.linalg.qr(x, "r"))],
    "others": [
        *cases("f4", [(2**19 + 3,)], lambda x: np.stack([x, x[::-1]], 1)),
        *cases("f2", [(2**22 + 3,)], np.sin),
        *cases("f4", [(67, 37), (1, 301)], smoothed, lambda x: negated()(x[:, ::-2])),
        *cases("f4", [(2, 3)], with_stashed_parameter),
    ],
    "assignments": [
        *cases("f4", [(1,), (41,), (9001,), (1001, 8)], partial(scatter, None, 301)),
        *cases("f4", [(1001,)], partial(scatter, None, 99_999)),
        *cases("i4 i8", [(41,), (9001,)], partial(scatter, np.add, 301)),
        *cases("i4 f4", [(9001,)], partial(scatter, np.add, 301, has_stray=True)),
        *cases("f2", [(9001,)], partial(scatter, np.maximum, 301)),
        *cases("f4", [(70_001,)], lambda x: np.histogram(x, 100)[0]),
    ],
    "sums": [
        *cases("f4", [(41,), (8193,), (1001, 3), (1001, 17)], partial(scatter, np.add, 301)),
        *cases("f4 c16", [(20_001,)], partial(scatter, np.add, 70_001)),
    ],
    "masks": [
        *cases("f4 i1", [(1, 1), (67, 131), (3, 70_001)], lambda x: x[x > 0]),
        *cases("f4", [(67, 131)], lambda x: x.T[x.T > 0], lambda x: np.nonzero(x > 0)[1]),
        *cases("f4", [(3, 20_001)], partial(stretches, 9, 1), partial(stretches, 9000, 1)),
        *cases("f4", [(3001, 37)], partial(stretches, 9, 0), partial(stretches, 900, 0)),
    ],
    "sorting": [
        *cases("f4", [(701, 3), (41, 300), (3, 4095), (2, 9001)], np.sort),
        *cases("f8", [(41, 300), (2, 4001)], np.argsort),
        *cases("f4 f8", [(3, 9001)], lambda x: gm.top_k(x, 70)[1]),
    ],
    "radix": [
        *cases("f4", [(2, 20_001)], np.sort, np.argsort, lambda x: gm.top_k(x, 200)[0]),
        *cases("f8", [(9001, 2)], lambda x: np.argsort(x, 0)),
        *cases("i1", [(2**22 + 3,)], np.sort),
    ],
    **{
        f"products-{dtype}": [*cases(dtype, [(5, 3), (3, 4100), (67, 131), (260, 520)], *PRODUCTS)]
        for dtype in ("f4", "f8", "f2")
    },
    "large-products": [*cases("f4 f8", [(252, 260), (251, 131)], with_large_tiles)],
    "transforms": [
        *cases("c8", [(37, 16), (5, 1000), (3, 4096), (1, 2**15), (3, 67)], np.fft.fft),
        *cases("f8", [(9, 48)], np.fft.rfft, np.fft.irfft, lambda x: np.fft.fft(x, axis=0)),
    ],
    "elimination": [
        *cases("f8", [(7, 5, 5), (2, 37, 37), (150, 150)], lambda x: np.linalg.solve(x, x[..., :3]))
    ],
    "factors": [
        *cases("f4", [(7, 5, 5), (70, 70)], lambda x: np.linalg.cholesky(positive_definite(x))),
        *cases("f4", [(7, 5, 3), (1301, 5)], lambda x: np.linalg.qr(x, "r")),
    ],
}


def check(case: Case) -> None:
    rng = np.random.default_rng(0)
    host = gm.asarray(rng.normal(size=case.shape) * (99 if "i" in case.dtype else 1))
    host = host.astype(case.dtype)
    with gm.reproducible():
        ours, expected = (case.work(x).to_numpy() for x in (host.to_device("cuda"), host))
    np.testing.assert_array_equal(ours, expected, err_msg=str(case))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.sanitize", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all")
    parser.add_argument("--list", action="store_true", help="name the parts")
    arguments = parser.parse_args()
    if arguments.list:
        print(*PARTS, sep="\n")
        return
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(sorted(unknown))}; see --list")
    import cupy

    cupy.cuda.set_allocator(None)
    for name in arguments.parts or PARTS:
        start = time.perf_counter()
        for case in PARTS[name]:
            check(case)
        seconds = time.perf_counter() - start
        print(f"{name}: {len(PARTS[name])} calls agree with the CPU ({seconds:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
