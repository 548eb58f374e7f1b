"""Finds CuPy and a GPU, or says what to install."""

from __future__ import annotations

from functools import cache
from typing import Any

from ..errors import DeviceError

INSTALL = (
    "install gumathpy's extra for your driver, `cuda13` (driver 580 or later) or `cuda12`: "
    'in a checkout, `pip install ".[cuda13]"`'
)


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
    runtime = cupy().cuda.runtime
    try:
        return int(runtime.getDeviceCount())
    except runtime.CUDARuntimeError as error:
        raise DeviceError(
            f"no GPU can be used ({error}). It takes an NVIDIA GPU and its driver: install driver "
            "580 or later for gumathpy's `cuda13` extra, or 525 or later for `cuda12`"
        ) from None
