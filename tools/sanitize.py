"""Run every kind of GPU loop on odd sizes and offsets, for NVIDIA's sanitizer to watch.

    compute-sanitizer --tool memcheck python -m tools.sanitize
    compute-sanitizer --tool racecheck python -m tools.sanitize

Each array is an allocation of its own, so a stray access leaves it. Results must equal the CPU's.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import gumathpy as gm

SHAPES = [(1, 1), (37, 3), (3, 37), (68, 132), (5, 4099), (3, 8200), (2, 20_001), (1031, 33)]
WORK: list[Callable[[Any], Any]] = [
    lambda x: np.sin(x),
    lambda x: x.reshape(-1)[1:] + 1,
    lambda x: x[::-1, ::2] * x[0, ::2],
    lambda x: x.T.copy(),
    lambda x: x.sum(0),
    lambda x: x.argmax(1),
    lambda x: x.cumsum(0),
    lambda x: x[:, x.shape[1] // 3 :].cumsum(1),
    lambda x: np.subtract.reduce(x),
    lambda x: np.add.reduceat(x, [0, x.shape[1] // 2], axis=1),
    lambda x: np.add.at(y := x.copy(), [0, -1, 0], x[0]) or y,
    lambda x: gm.softmax(x),
    lambda x: gm.logsumexp(x, axis=0),
    lambda x: x[[-1, 0]],
    lambda x: gm.random.default_rng(0, x.device).standard_normal(x.shape, x.dtype),
]


def main() -> None:
    import cupy

    cupy.cuda.set_allocator(None)
    rng, calls = np.random.default_rng(0), 0
    cases = [(shape, dtype, WORK) for shape in SHAPES for dtype in ("float32", "float16")]
    for shape, dtype, works in [*cases, ((1, 2**22 + 3), "float16", WORK[:1])]:
        host = gm.asarray(rng.normal(size=shape), dtype)
        for work in works:
            ours, expected = work(host.to_device("cuda")).to_numpy(), work(host).to_numpy()
            np.testing.assert_array_equal(ours, expected)
            calls += 1
    print(f"{calls} calls agree with the CPU")


if __name__ == "__main__":
    main()
