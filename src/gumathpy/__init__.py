"""NumPy's ufuncs for every dtype, on CPU and GPU, at memory speed, with the same bits on both."""

# ruff: noqa: F403, F405
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from . import _functions
from ._functions import *
from .array import Array
from .backends import default_device, devices, set_default_device
from .cpu.threads import get_num_threads, set_num_threads
from .creation import arange, asarray, empty, full, linspace, ones, zeros
from .dtypes import as_dtype as _as_dtype
from .errors import DeviceError, NotReproducibleError
from .forks import fork_lock as _fork_lock
from .fused import fusion, gufunc, ufunc
from .fused.library import log_softmax, logsumexp, softmax, vecdot
from .import_hooks import when_imported as _when_imported
from .products import matmul, matvec, vecmat
from .reproducibility import reproducible
from .ufuncs.registry import apply, functions
from .ufuncs.sorting import top_k
from .ufuncs.ufunc import Ufunc

if _TYPE_CHECKING:
    from . import dask as dask  # not in `__all__`, from where it would hide Dask itself
    from . import nn, random, special
    from . import numpy as numpy  # likewise
    from .fused.replaying import jit
    from .gradients import custom_vjp, grad, stop_gradient, value_and_grad, vjp
    from .handwritten import register

__version__ = "0.1.0"

__all__ = [
    "Array",
    "DeviceError",
    "NotReproducibleError",
    "Ufunc",
    "apply",
    "arange",
    "asarray",
    "bfloat16",
    "complex32",
    "custom_vjp",
    "default_device",
    "devices",
    "empty",
    "full",
    "functions",
    "fusion",
    "get_num_threads",
    "grad",
    "gufunc",
    "jit",
    "linspace",
    "log_softmax",
    "logsumexp",
    "matmul",
    "matvec",
    "nn",
    "ones",
    "random",
    "register",
    "reproducible",
    "set_default_device",
    "set_num_threads",
    "softmax",
    "special",
    "stop_gradient",
    "top_k",
    "ufunc",
    "value_and_grad",
    "vecdot",
    "vecmat",
    "vjp",
    "zeros",
]
__all__ += _functions.__all__


_ON_FIRST_USE = {
    "jit": "fused.replaying",
    "register": "handwritten",
    **dict.fromkeys(("custom_vjp", "grad", "stop_gradient", "value_and_grad", "vjp"), "gradients"),
}
"""The modules of the functions that `import gumathpy` does not wait for."""


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> _Any:
    if name in _ON_FIRST_USE:
        with _fork_lock:
            module = _import_module(f"{__name__}.{_ON_FIRST_USE[name]}")
        return globals().setdefault(name, getattr(module, name))
    if name in ("bfloat16", "complex32"):
        return _as_dtype(name).numpy.type  # ml_dtypes loads on first use only: it takes a second
    if name in ("dask", "nn", "numpy", "random", "special"):
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module 'gumathpy' has no attribute {name!r}")


_when_imported("dask", lambda: _import_module(f"{__name__}.dask.registration").with_dask())
_when_imported(
    "dask.array", lambda: _import_module(f"{__name__}.dask.registration").with_dask_array()
)
_when_imported(
    "xarray", lambda: _import_module(f"{__name__}.interop.xarray").prefer_numpys_indexing()
)
_when_imported("pandas", lambda: _import_module(f"{__name__}.interop.pandas").accept_arrays())
