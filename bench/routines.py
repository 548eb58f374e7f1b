"""Times the routines that are built from several array operations, against NumPy's or CuPy's."""

from __future__ import annotations

import argparse
from functools import partial
from importlib import import_module

import numpy as np

import gumathpy as gm

from .__main__ import hardware
from .transforms import least_seconds

CALLS = (
    "np.histogram(x, 100)[0]",
    "np.histogram(x, edges)[0]",
    "np.histogram(x, 100, weights=y)[0]",
    "np.bincount(labels, y)",
    "np.interp(x, edges, edges * edges)",
    "np.interp(ramp, ramp + 0.5, y)",
    "np.quantile(x, 0.9)",
    "np.pad(matrix, 8, 'mean')",
    "np.linalg.norm(x)",
    "np.linalg.norm(matrix, axis=1)",
    "np.round(x, 2)",
    "np.isclose(x, y)",
    "np.trapezoid(y, ramp)",
    "np.gradient(x)",
    "np.average(x, weights=y)",
    "np.sinc(x)",
    "np.cov(matrix)",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.routines", description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    device = parser.parse_args().device
    gm.set_num_threads(1)
    xp, size = (
        import_module("numpy" if device == "cpu" else "cupy"),
        2 ** (20 if device == "cpu" else 24),
    )
    rng = np.random.default_rng(0)
    operands = {
        "x": rng.normal(size=size),
        "y": rng.random(size),
        "ramp": np.arange(size) * 1.0,
        "edges": np.linspace(-4, 4, 101),
        "labels": rng.integers(0, 1000, size),
        "matrix": rng.random((256, size // 256)),
    }
    theirs = {"np": xp} | {name: xp.asarray(x) for name, x in operands.items()}
    ours = {"np": np} | {name: gm.asarray(theirs[name]) for name in operands}
    print(f"{hardware(device)}; {xp.__name__} {xp.__version__}; {size:,} elements")
    print(f"{'microseconds':38} {'ours':>10} {xp.__name__:>10} {'ratio':>6}")
    for text in CALLS:
        calls = [partial(eval, compile(text, text, "eval"), names) for names in (ours, theirs)]
        if not xp.allclose(calls[0]().unwrap(), calls[1]()):
            raise AssertionError(f"{text} is wrong")
        mine, other = least_seconds(calls, int if xp is np else xp.cuda.Device().synchronize)
        print(f"{text:38} {mine * 1e6:10.0f} {other * 1e6:10.0f} {mine / other:6.2f}", flush=True)


if __name__ == "__main__":
    main()
