"""Times each sampler beside NumPy's on one thread, or beside CuPy's on a GPU.

OMP_NUM_THREADS=1 python -m bench.samplers [--device cuda] [name ...]
"""

from __future__ import annotations

import argparse
import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import gumathpy as gm

SIZES = {"cpu": 1 << 18, "cuda": 1 << 24}
REPEATS = 7
_SAMPLE = 1 << 16

SCALAR = [
    ("standard_exponential",),
    ("standard_cauchy",),
    ("gumbel", 1, 2),
    ("laplace", 1, 2),
    ("logistic", 1, 2),
    ("lognormal", 1, 0.5),
    ("pareto", 3),
    ("power", 2.5),
    ("rayleigh", 2),
    ("weibull", 1.5),
    ("triangular", -1, 0.5, 3),
    ("standard_t", 5),
    ("wald", 2, 3),
    ("vonmises", 1, 2),
    ("gamma", 2.5, 2),
    ("gamma", 0.3, 2),
    ("beta", 2, 3),
    ("beta", 0.5, 0.5),
    ("chisquare", 4),
    ("f", 5, 8),
    ("noncentral_chisquare", 3, 2),
    ("noncentral_f", 3, 8, 2),
    ("binomial", 10, 0.3),
    ("binomial", 1000, 0.3),
    ("poisson", 4),
    ("poisson", 100),
    ("geometric", 0.1),
    ("negative_binomial", 5, 0.4),
    ("hypergeometric", 30, 70, 20),
    ("hypergeometric", 500, 300, 400),
    ("logseries", 0.6),
    ("zipf", 2),
]

Case = tuple[str, str, tuple[Any, ...], dict[str, Any]]
"""A label, and a method with its arguments. NumPy arrays among them go to each library's device."""


def cases(size: int) -> Iterator[Case]:
    for method, *given in SCALAR:
        yield f"{method}({', '.join(map(str, given))})", method, tuple(given), {"size": size}
    values = np.random.default_rng(0).uniform(0.1, 30, size)
    p, rows = values[:1000] / values[:1000].sum(), {"size": size // 8}
    cov = np.eye(8) + 0.5
    yield "gamma(array)", "gamma", (values,), {}
    yield "poisson(array)", "poisson", (values,), {}
    yield "dirichlet, 8", "dirichlet", (values[:8],), rows
    yield "multinomial, 8", "multinomial", (100, p[:8] / p[:8].sum()), rows
    yield "multivariate_normal, 8", "multivariate_normal", (values[:8], cov), rows
    yield "multivariate_hypergeometric, 8", "multivariate_hypergeometric", ([50] * 8, 100), rows
    yield "choice(1000)", "choice", (1000, size), {}
    yield "choice(1000, p=)", "choice", (1000, size), {"p": p}
    yield "choice(10**9, replace=False)", "choice", (10**9, size // 8, False), {}
    yield "permutation", "permutation", (size,), {}
    yield "permuted, rows of 1024", "permuted", (values.reshape(-1, 1024),), {"axis": 1}


def bound(owner: Any, move: Callable[[Any], Any], case: Case) -> Callable[[], Any]:
    def moved(x: Any) -> Any:
        return move(x) if isinstance(x, np.ndarray) else x

    _, method, given, keywords = case
    keywords = {name: moved(x) for name, x in keywords.items()}
    return partial(getattr(owner, method), *map(moved, given), **keywords)


def cupy_calls(case: Case) -> Iterator[Callable[[], Any]]:
    """From CuPy's generator and from its older functions, where they can do the case."""
    import cupy

    if case[1] == "choice" and case[2][0] == 10**9:
        return  # it would shuffle the whole population
    for owner in (cupy.random.default_rng(0), cupy.random):
        try:
            call = bound(owner, cupy.asarray, case)
            call()
        except (AttributeError, TypeError, NotImplementedError):
            continue
        yield call


def seconds(call: Callable[[], Any], device: str) -> float:
    """The least of several times."""
    clock, wait = time.process_time, lambda: None
    if device != "cpu":
        import cupy

        clock, wait = time.perf_counter, cupy.cuda.Device().synchronize
    least = math.inf
    for _ in range(REPEATS):
        wait()
        start = clock()
        call()
        wait()
        least = min(least, clock() - start)
    return least


def check(case: Case, result: gm.Array) -> None:
    """Compare a part of the result with a sample from NumPy."""
    truth = bound(np.random.default_rng(1), np.asarray, case)()
    ours, theirs = result[-_SAMPLE:].to_numpy(), truth[-_SAMPLE:]
    if ours.ndim > 1:
        ours, theirs = ours[:, 0], theirs[:, 0]
    if stats.ks_2samp(ours, theirs, method="asymp").pvalue < 1e-6:
        raise AssertionError(f"{case[0]} has the wrong distribution")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=list(SIZES), default="cpu")
    parser.add_argument("names", nargs="*", help="methods; by default, all")
    options = parser.parse_args()
    device, peer = options.device, "NumPy" if options.device == "cpu" else "CuPy"
    gm.set_num_threads(1)
    rng, ratios = gm.random.default_rng(0, device), []
    move = partial(gm.asarray, device=device)
    print(f"| sampler | ms | {peer}, ms | speed-up |\n|---|---|---|---|")
    for case, small in zip(cases(SIZES[device]), cases(SIZES["cpu"])):
        if options.names and case[1] not in options.names:
            continue
        check(small, bound(rng, move, small)())
        ours = seconds(bound(rng, move, case), device)
        numpy = bound(np.random.default_rng(0), np.asarray, case)
        times = [
            seconds(call, device) for call in ([numpy] if peer == "NumPy" else cupy_calls(case))
        ]
        beside = "|"
        if times:
            ratios.append(min(times) / ours)
            beside = f"{min(times) * 1e3:.3f} | {ratios[-1]:.2f}"
        print(f"| {case[0]} | {ours * 1e3:.3f} | {beside} |", flush=True)
    print(f"| geometric mean of {len(ratios)} | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
