"""NumPy's ufuncs for every dtype, on CPU and GPU, at memory speed, with the same bits on both."""

# ruff: noqa: F403, F405
from typing import Any as _Any

from . import _functions
from ._functions import *
from .array import Array, asarray
from .cpu.threads import get_num_threads, set_num_threads
from .dispatch.devices import devices
from .dispatch.registry import apply, functions
from .dispatch.ufunc import Ufunc
from .errors import DeviceError
from .fused import gufunc, ufunc
from .fused.library import log_softmax, logsumexp, softmax, vecdot
from .handwritten import register

__version__ = "0.1.0"

__all__ = [
    "Array",
    "DeviceError",
    "Ufunc",
    "apply",
    "asarray",
    "bfloat16",
    "complex32",
    "devices",
    "functions",
    "get_num_threads",
    "gufunc",
    "log_softmax",
    "logsumexp",
    "register",
    "set_num_threads",
    "softmax",
    "ufunc",
    "vecdot",
]
__all__ += _functions.__all__


def __getattr__(name: str) -> _Any:
    if name in ("bfloat16", "complex32"):
        import ml_dtypes  # on first use only: it takes a second

        return getattr(ml_dtypes, name)
    raise AttributeError(f"module 'gumathpy' has no attribute {name!r}")
