"""Compiles CUDA C++ with NVRTC. It needs no GPU and no driver."""

from __future__ import annotations

import re
from functools import cache, partial
from pathlib import Path

from .. import kernel_cache
from ..compiling import on_own_thread, require_memory
from ..errors import DeviceError
from ..forks import unlocked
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
_OLDEST = 70
"""The first architecture with `__grid_constant__`."""
_LEAST_BYTES, _BYTES_PER_CHARACTER = 256 << 20, 1000
"""A generous bound on the address space that NVRTC takes, with a new thread's heap."""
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
    target = "90a" if architecture == 90 else architecture  # with Hopper's own instructions
    options = (*_OPTIONS, f"--gpu-architecture=sm_{target}")
    key = kernel_cache.key_of(source, *options, str(nvrtc_version()))
    return on_own_thread(partial(kernel_cache.fetch, key, lambda: _compile(source, options)), key)


def check_architecture(index: int) -> None:
    """Refuse a GPU that NVRTC cannot compile our kernels for."""
    version, architecture = "{}.{}".format(*nvrtc_version()), driver.architecture(index)
    known = [n for n in driver.cupy().cuda.nvrtc.getSupportedArchs() if n >= _OLDEST]
    if architecture not in known:
        advice = "upgrade NVRTC" if architecture > min(known) else 'use device="cpu"'
        raise DeviceError(
            f"cuda:{index} has compute capability {architecture / 10}, and with NVRTC {version} "
            f"gumathpy needs {min(known) / 10} to {max(known) / 10}: {advice}"
        )


def _compile(source: str, options: tuple[str, ...]) -> bytes:
    require_memory(_LEAST_BYTES + _BYTES_PER_CHARACTER * len(source), "compiling a GPU kernel")
    nvrtc = driver.cupy().cuda.nvrtc
    program = nvrtc.createProgram(source, "kernel.cu", (), ())
    try:
        with unlocked():
            nvrtc.compileProgram(program, options)
        return bytes(nvrtc.getCUBIN(program)) + b"\0"  # CuPy drops the last byte, as of a string
    except nvrtc.NVRTCError:
        log = nvrtc.getProgramLog(program)
        raise DeviceError(f"NVRTC could not compile a kernel:\n{log}") from None
    finally:
        nvrtc.destroyProgram(program)
