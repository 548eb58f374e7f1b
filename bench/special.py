"""Times `gm.special` beside SciPy on one thread, or beside CuPy and PyTorch on a GPU.

python -m bench.special [--device cuda] [NAME ...]
"""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy.special

import gumathpy as gm

from .libraries import CuPy, Gumathpy, Library, Torch
from .measure import seconds_each

_REAL, _POSITIVE, _UNIT = (-10, 10), (0.01, 20), (0.0001, 0.9999)
_GROUPS = {
    "erf erfc ndtr log_ndtr": [(-5, 5)],
    "erfcx": [(-3, 10)],
    "dawsn expit log_expit exprel i0 i0e i1 i1e expi": [_REAL],
    "ndtri erfinv erfcinv logit entr ellipk ellipe": [_UNIT],
    "gamma gammaln rgamma digamma j0 j1 y0 y1 k0 k0e k1 k1e exp1": [_POSITIVE],
    "gammasgn": [(-10.5, 10.4)],
    "xlogy xlog1py rel_entr kl_div": [_UNIT, _UNIT],
    "boxcox": [_POSITIVE, (-2, 2)],
    "beta betaln gammainc gammaincc": [_POSITIVE, _POSITIVE],
    "betainc": [_POSITIVE, _POSITIVE, _UNIT],
    "zeta": [(1.5, 10), _POSITIVE],
    "polygamma": [2, _POSITIVE],
}
CASES = {name: operands for names, operands in _GROUPS.items() for name in names.split()}
"""The interval that each operand is drawn from, or a scalar."""

_IN_TORCH = {
    "j0": "bessel_j0",
    "j1": "bessel_j1",
    "y0": "bessel_y0",
    "y1": "bessel_y1",
    "k0": "modified_bessel_k0",
    "k1": "modified_bessel_k1",
    "k0e": "scaled_modified_bessel_k0",
    "k1e": "scaled_modified_bessel_k1",
}
_SIZES = {"cpu": 1 << 18, "cuda": 1 << 25}
_BLOCK, _CHECKED = 1 << 18, 1 << 12


def _function(library: Library, name: str) -> Callable[..., Any] | None:
    if isinstance(library, Torch):
        return getattr(library.module.special, _IN_TORCH.get(name, name), None)
    return getattr(gm.special if isinstance(library, Gumathpy) else library.special, name, None)


def _check(name: str, blocks: Sequence[Any], result: gm.Array) -> None:
    wide = [x if np.isscalar(x) else x[-_CHECKED:].astype(float) for x in blocks]
    truth, tolerance = getattr(scipy.special, name)(*wide), 1e-6 if result.itemsize == 4 else 1e-11
    slack = tolerance * np.median(abs(truth))
    if not np.allclose(result[-_CHECKED:].to_numpy(), truth, tolerance, slack, equal_nan=True):
        raise AssertionError(f"{name} is wrong")


def measure(name: str, dtype: str, libraries: Sequence[Library], size: int) -> dict[str, float]:
    """Seconds for a call in each library that has the function."""
    rng = np.random.default_rng(0)
    blocks = [x if np.isscalar(x) else rng.uniform(*x, _BLOCK).astype(dtype) for x in CASES[name]]
    calls = {}
    for library in libraries:
        if function := _function(library, name):
            operands = [x if np.isscalar(x) else library.tiled(x, (size,)) for x in blocks]
            if isinstance(library, CuPy):  # whose polygamma takes no scalar
                operands = list(map(library.module.asarray, operands))
            calls[library] = partial(function, *operands)
            library.wait(result := calls[library]())
            if isinstance(library, Gumathpy):
                _check(name, blocks, result)
    return seconds_each(calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every function")
    parser.add_argument("--device", choices=list(_SIZES), default="cpu")
    parser.add_argument("--dtype", nargs="+", choices=["float32", "float64"])
    options = parser.parse_args()
    if unknown := sorted(set(options.names) - set(CASES)):
        parser.error(f"no such function: {', '.join(unknown)}")
    gm.set_num_threads(1)
    size = _SIZES[options.device]
    kinds = [Gumathpy, Library] if options.device == "cpu" else [Gumathpy, CuPy, Torch]
    libraries = [kind(options.device) for kind in kinds]
    for dtype in options.dtype or ["float32", "float64"]:
        ratios: dict[str, list[float]] = {}
        for name in options.names or CASES:
            seconds = measure(name, dtype, libraries, size)
            ours = seconds.pop("gumathpy")
            line = f"{name:<10} {dtype} {ours / size * 1e9:8.4f} ns an element"
            for library, theirs in seconds.items():
                peer = "scipy" if library == "numpy" else library
                ratios.setdefault(peer, []).append(theirs / ours)
                line += f"  {theirs / ours:6.2f}x {peer}"
            print(line, flush=True)
        for peer, found in ratios.items():
            mean = statistics.geometric_mean(found)
            print(f"{dtype}: {mean:.2f}x {peer}, the geometric mean of {len(found)}", flush=True)


if __name__ == "__main__":
    main()
