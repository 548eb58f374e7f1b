"""Finds CuPy and a GPU, or says what to install."""

from __future__ import annotations

import ctypes
import os
import weakref
from functools import cache
from typing import Any

from ..errors import DeviceError

INSTALL = (
    "install gumathpy's extra for your driver, `cuda13` (driver 580 or later) or `cuda12`: "
    'in a checkout, `pip install ".[cuda13]"`'
)

_is_forked = False


def cupy() -> Any:
    """The CuPy module."""
    try:
        import cupy
    except ImportError as error:
        raise DeviceError(
            f"the GPU needs CuPy, which did not import ({error}); {INSTALL}"
        ) from None
    return cupy


@cache
def device_count() -> int:
    """How many GPUs there are. If there is none, a `DeviceError` says why."""
    if _is_forked:
        raise DeviceError(
            "CUDA does not survive a fork: start worker processes with the spawn or forkserver "
            "method, or fork before the GPU is first used"
        )
    runtime = cupy().cuda.runtime
    try:
        return int(runtime.getDeviceCount())
    except runtime.CUDARuntimeError as error:
        raise DeviceError(
            f"no GPU can be used ({error}). It takes an NVIDIA GPU and its driver: install driver "
            "580 or later for gumathpy's `cuda13` extra, or 525 or later for `cuda12`"
        ) from None


def architecture(index: int) -> int:
    """A GPU's compute capability, such as 90."""
    return int(cupy().cuda.Device(index).compute_capability)


@cache
def version() -> int:
    """The newest CUDA that the driver supports, such as 12050 for 12.5."""
    return int(cupy().cuda.runtime.driverGetVersion())


def call(name: str, *handles: int) -> None:
    """Call a function of the driver that CuPy does not wrap."""
    if status := getattr(_library(), name)(*map(ctypes.c_void_p, handles)):
        raise DeviceError(f"{name} failed: {cupy().cuda.driver.CUDADriverError(status)}")


def destroy_with(owner: object, name: str, handle: ctypes.c_void_p) -> None:
    """Call the driver's function `name` on `handle` when `owner` goes, but not at exit."""
    weakref.finalize(owner, getattr(_library(), name), handle).atexit = False


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")


def _after_fork() -> None:
    global _is_forked
    _is_forked |= device_count.cache_info().currsize > 0
    device_count.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
