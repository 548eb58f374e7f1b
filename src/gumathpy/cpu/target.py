"""The processor that kernels are compiled for.

Numba's `NUMBA_CPU_NAME` and `NUMBA_CPU_FEATURES` choose another, such as one without FMA.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from ..forks import fork_lock


@dataclass(frozen=True)
class Target:
    triple: str
    name: str
    features: str

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")

    @property
    def register_bytes(self) -> int:
        return 64 if self.has("avx512bw") else 32 if self.has("avx2") else 16

    @property
    def converts_float16(self) -> bool:
        """Elsewhere LLVM would call helpers that the process does not have."""
        return self.has("f16c") or self.triple.startswith(("aarch64", "arm64"))


@cache
def host() -> Target:
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES")
    with fork_lock:
        if features is None:
            try:
                features = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
            except RuntimeError:  # LLVM cannot ask every operating system
                features = ""
        return Target(llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features)
