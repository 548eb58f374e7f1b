"""Compiles CUDA C++ with NVRTC. It needs no GPU and no driver."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from .. import kernel_cache
from ..errors import DeviceError
from . import driver

# CuPy's own compiler flushes subnormals to zero, whatever it is asked, so NVRTC is called directly.
_OPTIONS = (
    "--std=c++17",
    "--device-as-default-execution-space",
    "--fmad=false",
    "--ftz=false",
    "--prec-div=true",
    "--prec-sqrt=true",
)
_INCLUDE = re.compile(r'^#include "(\w+\.cuh)"\n', re.MULTILINE)


def with_headers(source: str) -> str:
    """`source` with the text of our headers in place of their `#include`s, each once."""
    seen: set[str] = set()

    def expand(match: re.Match[str]) -> str:
        if match[1] in seen:
            return ""
        seen.add(match[1])
        return _INCLUDE.sub(expand, _header(match[1]))

    return _INCLUDE.sub(expand, source)


@cache
def _header(name: str) -> str:
    return (Path(__file__).parent / "include" / name).read_text(encoding="utf-8")


@cache
def nvrtc_version() -> tuple[int, int]:
    try:
        major, minor = driver.cupy().cuda.nvrtc.getVersion()
    except DeviceError:
        raise
    except (ImportError, OSError, RuntimeError) as error:
        raise DeviceError(f"NVRTC did not load ({error}); {driver.INSTALL}") from None
    return major, minor


def cubin(source: str, architecture: int) -> bytes:
    """Machine code for a GPU of compute capability `architecture`, such as 90."""
    source = with_headers(source)
    options = (*_OPTIONS, f"--gpu-architecture=sm_{architecture}")
    key = kernel_cache.key_of(source, *options, str(nvrtc_version()))
    return kernel_cache.fetch(key, lambda: _compile(source, options))


def _compile(source: str, options: tuple[str, ...]) -> bytes:
    nvrtc = driver.cupy().cuda.nvrtc
    program = nvrtc.createProgram(source, "kernel.cu", (), ())
    try:
        nvrtc.compileProgram(program, options)
        return bytes(nvrtc.getCUBIN(program)) + b"\0"  # CuPy drops the last byte, as of a string
    except nvrtc.NVRTCError:
        log = nvrtc.getProgramLog(program)
        raise DeviceError(f"NVRTC could not compile a kernel:\n{log}") from None
    finally:
        nvrtc.destroyProgram(program)
