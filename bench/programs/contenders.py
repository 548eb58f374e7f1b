"""One program, made ready to call in each library."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import gumathpy as gm

from . import classic
from .functional import pure


class Contender(NamedTuple):
    call: Callable[[], Any]
    wait: Callable[[Any], object]
    to_numpy: Callable[[Any], Any]


def _with(xp: Any, program: Any) -> Any:
    return partial(program, xp) if program.__module__ == classic.__name__ else program


def _waiter(device: str) -> Callable[[Any], object]:
    return id if device == "cpu" else lambda _: import_module("cupy").cuda.Device().synchronize()


def _ours(wrap: Any, program: Any, hosts: list[Any], device: str) -> Contender:
    arrays = [gm.asarray(x.copy(), device=device) for x in hosts]
    return Contender(partial(wrap(_with(np, program)), *arrays), _waiter(device), gm.Array.to_numpy)


def _fused(function: Any) -> Any:
    def run(*arrays: Any) -> Any:
        with gm.fusion():
            return function(*arrays)

    return run


def _numpy(program: Any, hosts: list[Any], device: str) -> Contender:
    xp = np if device == "cpu" else import_module("cupy")
    call = partial(_with(xp, program), *map(xp.array, hosts))
    return Contender(call, _waiter(device), getattr(xp, "asnumpy", np.asarray))


def _torch(program: Any, hosts: list[Any], device: str) -> Contender:
    import torch
    from torch import _numpy as xp  # what `torch.compile` itself runs NumPy code with
    from torch.fx.experimental.proxy_tensor import make_fx

    torch.set_num_threads(gm.get_num_threads())
    tensors = [torch.tensor(x, device=device) for x in hosts]
    function = partial(program, torch)
    if program.__module__ != classic.__name__:

        def traced(*given: Any) -> Any:
            return tuple(x.tensor for x in pure(program, xp, *map(xp.asarray, given)))

        with torch.device(device):
            function = make_fx(traced, tracing_mode="fake", _allow_non_fake_inputs=True)(*tensors)
    torch.compiler.reset()
    call = partial(torch.compile(function, fullgraph=True, dynamic=False), *tensors)
    return Contender(call, _waiter(device), lambda x: x.cpu().numpy())


def _jax(program: Any, hosts: list[Any], device: str) -> Contender:
    os.environ.update(JAX_PLATFORMS=device, XLA_PYTHON_CLIENT_ALLOCATOR="cuda_async")
    os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false", JAX_ENABLE_X64="1")
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    is_classic = program.__module__ == classic.__name__
    function = partial(program, jax.numpy) if is_classic else partial(pure, program, jax.numpy)
    call = partial(jax.jit(function), *map(jax.numpy.array, hosts))
    return Contender(call, jax.block_until_ready, np.asarray)


CONTENDERS = {
    "jit": partial(_ours, gm.jit),
    "fusion": partial(_ours, _fused),
    "plain": partial(_ours, lambda function: function),
    "numpy": _numpy,
    "torch": _torch,
    "jax": _jax,
}
"""On a GPU, "numpy" is CuPy."""
