"""gumathpy and its peers behind one interface, each called the way its users call it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gumathpy as gm

from .expressions import Expression

SPECIAL = {"erf": "erf", "erfc": "erfc", "lgamma": "gammaln", "tgamma": "gamma", "sigmoid": "expit"}


class Library:
    """NumPy. Its attributes are its functions, under gumathpy's names."""

    name = "numpy"

    def __init__(self, device: str) -> None:
        import scipy.special

        self.device, self.version = device, np.__version__
        self.module: Any = np
        self.special: Any = scipy.special

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, self.function(name))  # once, so that no timing includes the search
        return getattr(self, name)

    def function(self, name: str) -> Any:
        return (
            getattr(self.special, SPECIAL[name]) if name in SPECIAL else getattr(self.module, name)
        )

    def tiled(self, block: np.ndarray, shape: tuple[int, ...]) -> Any:
        """An array on the device that repeats the vector `block`, whose size divides its own."""
        return self.module.tile(self.module.asarray(block), math.prod(shape) // block.size).reshape(
            shape
        )

    def cast(self, x: Any, dtype: np.dtype) -> Any:
        return x.astype(dtype)

    def prepare(self, work: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arrays: work(self, *arrays)

    def fuse(self, work: Callable[..., Any]) -> Callable[..., Any]:
        """`prepare`, for a formula that the library may make one kernel of."""
        return self.prepare(work)

    def softmax(self, x: Any) -> Any:
        return self.special.softmax(x, axis=1)

    def wait(self, result: Any) -> None:
        if self.device != "cpu":
            import cupy

            cupy.cuda.get_current_stream().synchronize()


class Gumathpy(Library):
    name = "gumathpy"

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.version = gm.__version__

    def function(self, name: str) -> Any:
        ours = name in gm.functions and not isinstance(getattr(np, name, None), np.ufunc)
        return gm.functions[name] if ours else getattr(np, name)

    def fuse(self, work: Callable[..., Any]) -> Callable[..., Any]:
        return gm.ufunc(partial(work, self))

    def softmax(self, x: Any) -> Any:
        return gm.softmax(x)

    def tiled(self, block: np.ndarray, shape: tuple[int, ...]) -> Any:
        repeated = (math.prod(shape) // block.size, block.size)
        return (
            np.broadcast_to(gm.asarray(block, device=self.device), repeated).copy().reshape(shape)
        )


class CuPy(Library):
    name = "cupy"

    def __init__(self, device: str) -> None:
        import cupy
        import cupyx.scipy.special

        self.device, self.version = device, cupy.__version__
        self.module, self.special = cupy, cupyx.scipy.special


class FusedCuPy(CuPy):
    name = "cupy.fuse"

    def prepare(self, work: Callable[..., Any]) -> Callable[..., Any]:
        raise NotImplementedError

    def fuse(self, work: Callable[..., Any]) -> Callable[..., Any]:
        return self.module.fuse(kernel_name="fused")(super().prepare(work))


class Numexpr(Library):
    """It has no erf, so SciPy's runs between two of its expressions."""

    name = "numexpr"

    def __init__(self, device: str) -> None:
        import numexpr

        super().__init__(device)
        numexpr.set_num_threads(gm.get_num_threads())
        self.version = numexpr.__version__

    def function(self, name: str) -> Any:
        if name == "erf":
            return lambda x: Expression.of(self.special.erf(x.evaluate()))
        return lambda x: x.applied(name)

    def prepare(self, work: Callable[..., Any]) -> Callable[..., Any]:
        raise NotImplementedError

    def fuse(self, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arrays: Any) -> Any:
            results = work(self, *map(Expression.of, arrays))
            return [y.evaluate() for y in (results if isinstance(results, tuple) else [results])]

        return run


class Torch(Library):
    name = "torch"

    def __init__(self, device: str) -> None:
        import torch

        torch.set_num_threads(gm.get_num_threads())
        self.device, self.version = device, torch.__version__
        self.module, self.special = torch, torch.special

    def function(self, name: str) -> Any:
        renamed = {"power": "pow", "equal": "eq", "rint": "round", "invert": "bitwise_not"}
        renamed |= {"max": "amax", "conjugate": "conj_physical"}
        return super().function(renamed.get(name, name))

    def tiled(self, block: np.ndarray, shape: tuple[int, ...]) -> Any:
        data = self.module.from_numpy(block.view(np.uint8)).to(self.device)
        data = data.repeat(math.prod(shape) // block.size)
        return data.view(getattr(self.module, block.dtype.name)).reshape(shape)

    def cast(self, x: Any, dtype: np.dtype) -> Any:
        return x.to(getattr(self.module, dtype.name), copy=True)

    def softmax(self, x: Any) -> Any:
        return self.module.softmax(x, 1)


class Jax(Library):
    name = "jax"

    def __init__(self, device: str) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax
        import jax.scipy.special

        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_device", jax.devices("cpu" if device == "cpu" else "gpu")[0])
        self.device, self.version, self.jax = device, jax.__version__, jax
        self.module, self.special = jax.numpy, jax.scipy.special

    def prepare(self, work: Callable[..., Any]) -> Callable[..., Any]:
        return self.jax.jit(super().prepare(work))

    def wait(self, result: Any) -> None:
        self.jax.block_until_ready(result)

    def softmax(self, x: Any) -> Any:
        return self.jax.nn.softmax(x, 1)


PEERS = {peer.name: peer for peer in (Library, Numexpr, CuPy, FusedCuPy, Torch, Jax)}


def installed(device: str, names: list[str] | None) -> list[Library]:
    """gumathpy, then the peers that import. JAX cannot be held to one thread of a CPU."""
    if names is None:
        names = (
            ["numpy", "torch", "numexpr"]
            if device == "cpu"
            else ["cupy", "torch", "jax", "cupy.fuse"]
        )
    libraries: list[Library] = [Gumathpy(device)]
    for name in names:
        try:
            libraries.append(PEERS[name](device))
        except (ImportError, RuntimeError) as error:
            print(f"no {name}: {error}")
    return libraries
