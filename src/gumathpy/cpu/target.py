"""The processor that kernels are compiled for.

Numba's `NUMBA_CPU_NAME` and `NUMBA_CPU_FEATURES` choose another, such as one without FMA.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from ..compiling import on_own_thread
from ..errors import DeviceError


@dataclass(frozen=True)
class Target:
    triple: str
    name: str
    features: str

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86_64")

    @property
    def is_arm(self) -> bool:
        return self.triple.startswith(("aarch64", "arm64"))

    @property
    def register_bytes(self) -> int:
        return 64 if self.has("avx512bw") else 32 if self.has("avx2") else 16

    @property
    def registers(self) -> int:
        """How many vector registers there are."""
        return 16 if self.is_x86 and not self.has("avx512bw") else 32

    def masks(self, size: int) -> bool:
        """Whether one instruction loads or stores some of a vector's lanes of `size` bytes."""
        return self.has("avx512bw") or (self.has("avx2") and size >= 4)

    @property
    def gains_by_nontemporal_stores(self) -> bool:
        """One core of AMD's does. One of Intel's may write more slowly with them."""
        return self.name.startswith("znver")

    @property
    def lacks_wide_conversion(self) -> bool:
        """Whether no instruction converts a vector of 64-bit integers to floats."""
        return self.is_x86 and not self.has("avx512dq")

    @property
    def converts_float16(self) -> bool:
        """Elsewhere LLVM would call helpers that the process does not have."""
        return self.has("f16c") or self.is_arm


@cache
def host() -> Target:
    target = on_own_thread(_detect)
    if "windows" in target.triple:
        raise DeviceError(
            "gumathpy cannot load CPU kernels on Windows: run it under WSL 2, where the GPU works "
            "too, or on Linux"
        )
    if not (target.is_x86 or target.is_arm):
        raise DeviceError(f"gumathpy compiles for x86-64 and 64-bit Arm; this is {target.triple}")
    return target


def _detect() -> Target:
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES")
    if features is None:
        try:
            features = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot ask every operating system
            features = ""
    return Target(llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features)
