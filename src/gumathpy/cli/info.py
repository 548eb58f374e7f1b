"""`gumathpy info`: what a report of a fault should say about the machine."""

from __future__ import annotations

import contextlib
import platform
from collections.abc import Iterator
from importlib import metadata

from .. import __version__, kernel_cache
from ..cpu.threads import get_num_threads
from ..cuda import compiler, driver
from ..errors import DeviceError

Fact = tuple[str, object]


def report() -> str:
    facts = [*_versions(), _cpu(), *_gpus(), ("threads", get_num_threads()), _cache()]
    return "\n".join(f"{subject:<10} {fact}" for subject, fact in facts)


def _versions() -> Iterator[Fact]:
    yield "gumathpy", __version__
    yield "python", f"{platform.python_version()} on {platform.platform()}"
    for package in ("numpy", "numba", "llvmlite", "ml_dtypes"):
        try:
            yield package, metadata.version(package)
        except metadata.PackageNotFoundError:
            yield package, "not installed"
    with contextlib.suppress(DeviceError):  # the line about GPUs gives the reason
        yield "cupy", driver.cupy().__version__
        yield "nvrtc", "{}.{}".format(*compiler.nvrtc_version())


def _cpu() -> Fact:
    from ..cpu.target import host

    target = host()
    return "cpu", f"{target.name} ({target.triple}), {8 * target.register_bytes}-bit vectors"


def _gpus() -> Iterator[Fact]:
    try:
        count = driver.device_count()
        compiler.nvrtc_version()
    except DeviceError as error:
        yield "cuda", error
        return
    for index in range(count):
        gpu = driver.cupy().cuda.runtime.getDeviceProperties(index)
        name, memory = gpu["name"].decode(), gpu["totalGlobalMem"] / 2**30
        yield f"cuda:{index}", f"{name}, sm_{gpu['major']}{gpu['minor']}, {memory:.0f} GiB"
        try:
            compiler.check_architecture(index)
        except DeviceError as error:
            yield "unusable", error


def _cache() -> Fact:
    folder, sizes = kernel_cache.directory(), []
    with contextlib.suppress(OSError):
        sizes = [path.stat().st_size for path in folder.glob("*.kernel")]
    return "cache", f"{folder}: {len(sizes)} kernels, {sum(sizes) / 2**20:.1f} MiB"
