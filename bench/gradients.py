"""Times `jit(value_and_grad(f))` beside `jax.jit` and `torch.compile`, in float32.

python -m bench.gradients [--device cuda] [--explain] [--peers jax torch] [NAME ...]
"""

from __future__ import annotations

import argparse
import importlib
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gumathpy as gm

Run = Callable[[], Any]

_CHECKED = 64
"""The rows of each gradient that are compared with those of PyTorch's plain autograd."""


def layer_norm(lib: Any, parameters: Any, weights: Any) -> Any:
    x, gain, bias = parameters
    gaps = x - x.mean(axis=-1, keepdims=True)
    y = gaps / lib.sqrt((gaps * gaps).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias
    return (y * weights).sum()


def cross_entropy(lib: Any, parameters: Any, rows: Any, labels: Any) -> Any:
    (logits,) = parameters
    return (lib.logsumexp(logits, axis=-1) - logits[rows, labels]).mean()


def network(lib: Any, parameters: Any, x: Any, rows: Any, labels: Any) -> Any:
    w1, b1, w2, b2, w3, b3 = parameters
    hidden = lib.tanh(lib.tanh(x @ w1 + b1) @ w2 + b2)
    return cross_entropy(lib, [hidden @ w3 + b3], rows, labels)


CASES = {"layer_norm": layer_norm, "cross_entropy": cross_entropy, "network": network}


def operands(name: str, rows: int) -> tuple[list[Any], list[Any]]:
    """The parameters, and the other arguments."""
    rng = np.random.default_rng(0)

    def normal(*shape: int, scale: float = 1) -> Any:
        block = rng.standard_normal((min(shape[0], 1024), *shape[1:]), np.float32) * scale
        return np.resize(block, shape)

    def labels(classes: int) -> list[Any]:
        return [np.arange(rows), rng.integers(classes, size=rows)]

    if name == "layer_norm":
        return [normal(rows, 4096), normal(4096), normal(4096)], [normal(rows, 4096)]
    if name == "cross_entropy":
        return [normal(rows, 8192)], labels(8192)
    sizes = ((784, 1024), (1024, 1024), (1024, 10))
    layers = [x for n, m in sizes for x in (normal(n, m, scale=n**-0.5), normal(m))]
    return layers, [normal(rows, 784), *labels(10)]


def in_gumathpy(case: Any, device: str, *given: list[Any]) -> tuple[Run, Any]:
    parameters, others = ([gm.asarray(x, device=device).copy() for x in part] for part in given)
    step = gm.jit(gm.value_and_grad(lambda *x: case(gm, *x)))

    def run() -> Any:
        return step(parameters, *others)

    run.explain = lambda: step.explain(parameters, *others)  # type: ignore[attr-defined]
    return run, gm.Array.to_numpy


def in_jax(case: Any, device: str, *given: list[Any]) -> tuple[Run, Any]:
    jax = importlib.import_module("jax")
    jax.config.update("jax_default_matmul_precision", "highest")  # float32, as the others use
    parameters, others = jax.device_put(given, jax.devices(device)[0])
    lib = argparse.Namespace(sqrt=jax.numpy.sqrt, tanh=jax.numpy.tanh, logsumexp=jax.nn.logsumexp)
    step = jax.jit(jax.value_and_grad(lambda *x: case(lib, *x)))
    return lambda: step(parameters, *others), np.asarray


def in_torch(case: Any, device: str, *given: list[Any], compiles: bool = True) -> tuple[Run, Any]:
    torch = importlib.import_module("torch")
    parameters, others = ([torch.tensor(x, device=device) for x in part] for part in given)
    parameters = [x.requires_grad_() for x in parameters]
    forward = torch.compile(case) if compiles else case

    def run() -> Any:
        loss = forward(torch, parameters, *others)
        return loss, torch.autograd.grad(loss, parameters)

    return run, lambda x: x.detach().cpu().numpy()


PEERS = {"jax": in_jax, "torch": in_torch}


def seconds(run: Run, fetch: Any, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count - 1):
        run()
    fetch(run()[0])  # which waits for the stream
    return (time.perf_counter() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=" ".join(CASES))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--explain", action="store_true", help="list gumathpy's kernels")
    options = parser.parse_args()
    rows, count = (8192, 10) if options.device == "cuda" else (256, 3)
    for name in options.names or CASES:
        arguments = CASES[name], options.device, *operands(name, rows)
        runs = {"gumathpy": in_gumathpy(*arguments)}
        runs |= {peer: PEERS[peer](*arguments) for peer in options.peers}
        plain, fetch_plain = in_torch(*arguments, compiles=False)
        expected = [fetch_plain(g[-_CHECKED:]) for g in plain()[1]]
        for run, fetch in runs.values():
            for found, truth in zip(run()[1], expected, strict=True):
                slack = 1e-4 * abs(truth).max()
                np.testing.assert_allclose(fetch(found[-_CHECKED:]), truth, 0, slack)
        best = dict.fromkeys(runs, math.inf)
        for _ in range(40):
            for library, run in runs.items():
                best[library] = min(best[library], seconds(*run, count))
        ours = best.pop("gumathpy")
        ratios = "".join(
            f"  {t / ours:5.2f}x {peer} ({t * 1e6:.0f} us)" for peer, t in best.items()
        )
        print(f"{name:<14}{ours * 1e6:8.0f} us{ratios}", flush=True)
        if options.explain:
            print(runs["gumathpy"][0].explain(), flush=True)  # type: ignore[attr-defined]


if __name__ == "__main__":
    main()
