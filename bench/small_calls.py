"""The time of calls on a few dozen elements, beside NumPy's or CuPy's.

python -m bench.small_calls [--device cuda] [NAME ...]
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

CALLS = (
    *("x + y", "x * 2.5", "2 - x", "-x", "x < y", "x ** 2", "np.sin(x)", "np.maximum(x, y)"),
    *(
        "z += y",
        "np.add(x, y, out=z)",
        "x[7]",
        "a[2, 3]",
        "z[7] = 1.5",
        "z[7] = s",
        "s * s",
        "s + 1",
    ),
    *(
        "float(s)",
        "x[2:9]",
        "a[1]",
        "a[1:, ::2]",
        "x[:, None]",
        "a.T",
        "x.reshape(5, 10)",
        "a.ravel()",
    ),
    *("z[2:9] = x[:7]", "z[:] = 0", "x.sum()", "a.max(1)", "np.sum(x)", "x.mean()", "x.argmax()"),
    *("np.dot(x, y)", "x @ y", "a @ a", "a @ v", "np.where(m, x, y)", "np.outer(v, v)"),
    *(
        "np.stack([x, y])",
        "np.concatenate([x, y])",
        "np.flip(x)",
        "x.copy()",
        "x.astype('float32')",
    ),
    *("np.empty_like(x)", "np.zeros_like(x)", "zeros(50)", "x.cumsum()", "x[i]", "x[m]"),
)
NEW_SHAPES = (
    *("p[:k] * q[1 : k + 1]", "p[:k] @ q[:k]", "p[k:].sum()", "r[:k] += q[:k]", "r[k:] = p[k:]"),
    *("b[: k % 50 + 2, : k // 50 + 2] * 2.0", "b[: k % 50 + 2, : k // 50 + 2] @ p[: k // 50 + 2]"),
)
"""Each is timed once for each k, so no shape has been seen before."""
_LENGTH, _REPEATS, _TIMES = 3000, 7, 300


def names(wrap: Callable[[Any], Any], zeros: Any) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    sizes = {"x": 50, "y": 50, "z": 50, "v": 7, "a": (7, 7), "b": (64, 64)}
    hosts = {
        name: rng.random(size) for name, size in (sizes | dict.fromkeys("pqr", _LENGTH)).items()
    }
    hosts |= {"m": hosts["x"] > 0.5, "i": rng.integers(50, size=20)}
    arrays = {name: wrap(x.copy()) for name, x in hosts.items()}
    return arrays | {"np": np, "s": arrays["x"][3], "zeros": zeros}


def check(call: str, ours: dict[str, Any]) -> None:
    theirs = names(lambda x: x, np.zeros)
    is_statement = " = " in call or "+=" in call
    for scope in (ours, theirs):
        for scope["k"] in range(_LENGTH - 500, _LENGTH - 495):
            exec(f"{call}; result = (z, r)" if is_statement else f"result = [{call}]", scope)
    for x, y in zip(ours["result"], theirs["result"]):
        if "empty" not in call:
            np.testing.assert_allclose(gm.asarray(x).to_numpy(), y, rtol=1e-12)


def microseconds(call: str, scope: dict[str, Any], wait: Callable[[], object]) -> float:
    """The least time of several runs. Each run of a new shape has lengths of its own."""
    arguments = ", ".join(f"{name}={name}" for name in scope if name.isidentifier() and name != "k")
    exec(f"def run(ks, {arguments}):\n    for k in ks: {call}", scope)
    times = []
    for start in range(2, 2 + _REPEATS * _TIMES, _TIMES):
        began = time.perf_counter()
        scope["run"](range(start, start + _TIMES))
        wait()
        times.append((time.perf_counter() - began) / _TIMES)
    return min(times) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("match", nargs="*")
    options = parser.parse_args()
    xp = np if options.device == "cpu" else importlib.import_module("cupy")
    wait = (lambda: None) if xp is np else xp.cuda.Device().synchronize

    def ours() -> dict[str, Any]:
        device = options.device
        return names(lambda x: gm.asarray(x, device=device), lambda n: gm.zeros(n, device=device))

    floor, ratios = microseconds("x + y", names(xp.asarray, xp.zeros), wait), []
    print(f"| call | gumathpy, µs | {xp.__name__}, µs | over that or x + y |\n|-|-|-|-|")
    for call in (*CALLS, *NEW_SHAPES):
        if options.match and not any(word in call for word in options.match):
            continue
        check(call, ours())
        mine, theirs = (microseconds(call, s, wait) for s in (ours(), names(xp.asarray, xp.zeros)))
        ratios.append(mine / max(theirs, floor))
        print(f"| `{call}` | {mine:.2f} | {theirs:.2f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
