"""The time of calls on a few dozen elements, beside NumPy's or CuPy's.

python -m bench.small_calls [--device cuda] [NAME ...]
"""

from __future__ import annotations

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gumathpy as gm
import gumathpy.numpy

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
    *("np.empty_like(x)", "np.zeros_like(x)", "xp.zeros(50)", "x.cumsum()", "x[i]", "x[m]"),
)
NEW_SHAPES = (
    *("p[:k] * q[1 : k + 1]", "p[:k] @ q[:k]", "p[k:].sum()", "r[:k] += q[:k]", "r[k:] = p[k:]"),
    *("b[: k % 50 + 2, : k // 50 + 2] * 2.0", "b[: k % 50 + 2, : k // 50 + 2] @ p[: k // 50 + 2]"),
)
"""Each is timed once for each k, so no shape has been seen before."""
MORE = (
    *("bool(m[3])", "x[i[2]]", "z[3] += s", "a[1] += v", "a[:, 1] = a[:, 2]", "z[m] = 0"),
    *("np.sqrt(s)", "np.clip(x, 0, 0.5)", "x.std()", "np.linalg.norm(x)", "np.diff(x)"),
    *("np.roll(x, 1)", "np.sort(x)", "np.argsort(x)", "np.nonzero(m)[0]", "np.triu(a)"),
    *("np.isclose(x, y)", "np.add.reduce(x)", "np.linalg.solve(a, v)", "np.interp(x, t, y)"),
    *("np.add.at(z, i, y[:20])", "np.median(x)", "np.average(x, weights=y)", "np.fft.fft(x)"),
    *("np.diag(v)", "np.insert(x, 3, 1.5)", "np.delete(x, 3)", "np.unique(i)"),
    *("xp.ones((5, 5))", "xp.arange(50)", "xp.linspace(0, 1, 50)", "xp.array([0.5, 2.0])"),
    *("p[:k].mean()", "p[:k].cumsum()", "p[:k].copy()", "np.flip(p[:k])", "xp.zeros(k)"),
    *("np.linalg.norm(p[:k])", "np.append(p[:k], s)", "b[: k % 50 + 2, : k // 50 + 2].sum(0)"),
    *("xp.ones(k)", "xp.empty(k)", "xp.full(k, 2.5)", "xp.arange(k)", "xp.arange(1, k)"),
    *("xp.linspace(0, 1, k)", "np.zeros_like(p[:k])", "np.float64(2) * p[:k]"),
    *("np.round(p[:k], 2)", "np.isclose(p[:k], q[:k])", "np.stack([p[:k], q[:k]])"),
    *("np.concatenate([p[:k], q[:k]])", "np.tile(p[:k], 2)", "p[:k].reshape(-1, 1)"),
)
"""Rarer calls, and longer statements."""
_LENGTH, _REPEATS, _TIMES = 3000, 7, 300


def names(wrap: Callable[[Any], Any], xp: Any) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    sizes = {"x": 50, "y": 50, "z": 50, "v": 7, "a": (7, 7), "b": (64, 64)}
    hosts = {
        name: rng.random(size) for name, size in (sizes | dict.fromkeys("pqr", _LENGTH)).items()
    }
    hosts |= {"m": hosts["x"] > 0.5, "i": rng.integers(50, size=20), "t": np.arange(50) / 50}
    arrays = {name: wrap(x.copy()) for name, x in hosts.items()}
    return arrays | {"np": np, "s": arrays["x"][3], "xp": xp}


def check(call: str, ours: dict[str, Any]) -> None:
    theirs = names(lambda x: x, np)
    is_statement = any(sign in call for sign in (" = ", "+=", ".at("))
    for scope in (ours, theirs):
        for scope["k"] in range(_LENGTH - 500, _LENGTH - 495):
            exec(f"{call}; result = (z, r, a)" if is_statement else f"result = [{call}]", scope)
    for x, y in zip(ours["result"], theirs["result"]):
        if "empty" not in call:
            np.testing.assert_allclose(gm.asarray(x).to_numpy(), y, rtol=1e-12)


def microseconds(wait: Callable[[], object], *cases: tuple[str, dict[str, Any]]) -> list[float]:
    """The least time of each call in its scope. Each run of a new shape has lengths of its own.

    The calls take turns, so that a change in the machine's speed reaches them all.
    """
    for call, scope in cases:
        arguments = ", ".join(f"{name}={name}" for name in scope)
        exec(f"def run(ks, {arguments}):\n    for k in ks: {call}", scope)
    times: list[list[float]] = [[] for _ in cases]
    for start in range(2, 2 + _REPEATS * _TIMES, _TIMES):
        for (_, scope), own in zip(cases, times):
            began = time.perf_counter()
            scope["run"](range(start, start + _TIMES))
            wait()
            own.append((time.perf_counter() - began) / _TIMES)
    return [min(own) * 1e6 for own in times]


def forget_shapes() -> None:
    """Take views of more shapes than are remembered, so that an earlier call's are new again."""
    x = gm.empty(40_000)
    for k in range(_LENGTH + 1, len(x)):
        x[:k]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("match", nargs="*")
    options = parser.parse_args()
    xp = np if options.device == "cpu" else importlib.import_module("cupy")
    wait = (lambda: None) if xp is np else xp.cuda.Device().synchronize

    gm.set_default_device(options.device)
    ours, theirs = partial(names, gm.asarray, gumathpy.numpy), partial(names, xp.asarray, xp)
    microseconds(wait, ("x - y", ours()))  # enough calls for the compiled methods to come in
    print(f"| call | gumathpy, µs | {xp.__name__}, µs | over that or x + y |\n|-|-|-|-|")
    for calls in ((*CALLS, *NEW_SHAPES), MORE):
        ratios = []
        for call in calls:
            if any(word in call for word in options.match or [call]):
                check(call, ours())
                forget_shapes()
                cases = (call, ours()), (call, theirs()), ("x + y", theirs())
                mine, peers, floor = microseconds(wait, *cases)
                ratios.append(mine / max(peers, floor))
                print(f"| `{call}` | {mine:.2f} | {peers:.2f} | {ratios[-1]:.2f} |", flush=True)
        if ratios:
            print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
