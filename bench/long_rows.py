"""Softmax and layer normalisation of long rows on a GPU, as a share of copy bandwidth.

python -m bench.long_rows
"""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np
from cupyx.profiler import benchmark

import gumathpy as gm

_BYTES = 1 << 29


@gm.jit
def layernorm(x: Any) -> Any:
    c = (wide := x.astype("float32")) - wide.mean(1, keepdims=True)
    return (c * (1 / np.sqrt((c * c).mean(1, keepdims=True) + 1e-5))).astype(x.dtype)


def copied(x: Any) -> None:
    np.empty_like(x).unwrap().data.copy_from_device_async(x.unwrap().data, x.nbytes)


def seconds(function: Any, x: Any) -> float:
    def ten_times() -> None:
        for _ in range(10):
            function(x)

    return float(np.median(benchmark(ten_times, n_repeat=5, n_warmup=1).gpu_times))


def main() -> None:
    print("| dtype | columns | softmax | layernorm |\n|-|-|-|-|")
    for dtype, length in product(("float32", "bfloat16"), (32768, 50257, 131072)):
        rows = _BYTES // (length * np.dtype(dtype).itemsize)
        x = gm.random.default_rng(0, device="cuda").normal(size=(rows, length)).astype(dtype)
        copy, shares = seconds(copied, x), []
        for function in (gm.softmax, layernorm):
            if function(x)[-2:].tobytes() != function(x[-2:].to_device("cpu")).tobytes():
                raise AssertionError(f"{function.__name__} differs from the CPU's")
            shares.append(f"{copy / seconds(function, x):.2f}")
        print(f"| {dtype} | {length} |", " | ".join(shares), "|", flush=True)


if __name__ == "__main__":
    main()
