"""Programs that loop over small slices and single elements, beside NumPy or CuPy.

python -m bench.loops [--device cuda] [name ...]
"""

from __future__ import annotations

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gumathpy as gm


def gauss_seidel(a: Any, b: Any) -> Any:
    x = np.zeros_like(b)
    for _ in range(8):
        for i in range(len(b)):
            x[i] = (b[i] - a[i, :i] @ x[:i] - a[i, i + 1 :] @ x[i + 1 :]) / a[i, i]
    return x


def lu(a: Any, b: Any) -> Any:
    for k in range(len(a) - 1):
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return a


def cholesky(a: Any, b: Any) -> Any:
    low = np.zeros_like(a)
    for j in range(len(a)):
        low[j, j] = np.sqrt(a[j, j] - np.dot(low[j, :j], low[j, :j]))
        low[j + 1 :, j] = (a[j + 1 :, j] - low[j + 1 :, :j] @ low[j, :j]) / low[j, j]
    return low


def recurrence(a: Any, b: Any) -> Any:
    """Chebyshev's polynomials at each point of b."""
    x = np.tanh(b)
    a[0], a[1] = 1.0, x
    for n in range(2, len(a)):
        a[n] = 2 * x * a[n - 1] - a[n - 2]
    return a


def knapsack(a: Any, b: Any) -> Any:
    best = np.zeros_like(a[:8]).ravel()
    for i in range(len(b)):
        weight = 3 + 7 * i % 101
        best[weight:] = np.maximum(best[weight:], best[:-weight] + b[i])
    return best


def shortest_paths(a: Any, b: Any) -> Any:
    a = np.abs(a)
    for k in range(len(a)):
        np.minimum(a, a[:, k, None] + a[k], out=a)
    return a


def sparse_product(a: Any, b: Any) -> Any:
    """A matrix in compressed rows, of 1 to 40 entries each, times a vector."""
    starts = np.cumsum([0, *(1 + 13 * i % 40 for i in range(len(b)))]).tolist()
    values = a.ravel()[: starts[-1]]
    columns = (np.abs(values) * 1e6).astype(np.int64) % len(b)
    y = np.empty_like(b)
    for i in range(len(b)):
        row = slice(starts[i], starts[i + 1])
        y[i] = values[row] @ b[columns[row]]
    return y


PROGRAMS = gauss_seidel, lu, cholesky, recurrence, knapsack, shortest_paths, sparse_product
_SIZE, _REPEATS = 400, 5


def timed(program: Callable[..., Any], wrap: Callable[[Any], Any]) -> tuple[float, Any]:
    """The least time in milliseconds, the download of the result included; and that result."""
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((_SIZE, _SIZE)), rng.standard_normal(_SIZE)
    a, times = a + a.T + 4 * _SIZE * np.eye(_SIZE), []
    for _ in range(_REPEATS):
        arguments = wrap(a.copy()), wrap(b.copy())
        began = time.perf_counter()
        result = gm.asarray(program(*arguments)).to_numpy()
        times.append(time.perf_counter() - began)
    return min(times) * 1e3, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    xp = np if options.device == "cpu" else importlib.import_module("cupy")
    print(f"| program | gumathpy, ms | {xp.__name__}, ms | ratio |\n|-|-|-|-|")
    ratios = []
    for program in PROGRAMS:
        if program.__name__ in (options.names or [program.__name__]):
            ours, result = timed(program, lambda x: gm.asarray(x, device=options.device))
            theirs, expected = timed(program, xp.asarray)
            np.testing.assert_allclose(result, expected, rtol=1e-9, atol=1e-9)
            ratios.append(ours / theirs)
            print(f"| {program.__name__} | {ours:.1f} | {theirs:.1f} | {ratios[-1]:.2f} |")
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
