"""A kernel launch as plain data, which is worked out with no GPU at hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..expr import Program
from .lower import FAILURE, lower
from .operands import Settings

WARP = 32
THREADS = 256
"""In a block of most kernels."""
MOST_CONSTANTS = 4096
"""Of float64, in a module's constant bank: half of its 64 KB."""


@dataclass(frozen=True)
class Hardware:
    architecture: int
    """The compute capability, such as 90."""
    multiprocessors: int
    shared_memory: int
    """The most bytes that one block may ask for."""

    @property
    def largest_cluster(self) -> int:
        return 8 if self.architecture >= 90 else 1


@dataclass(frozen=True)
class Code:
    """A module's source, in the pieces that identify it."""

    header: str
    functions: tuple[tuple[str, Program], ...]
    settings: Settings
    parameter: str
    """The class template of the kernel's one parameter, `call`."""
    body: str
    setup: str = ""
    """The body of a kernel that is run once, on 65,536 threads, when the module is loaded."""
    by_pointer: bool = field(default=False, kw_only=True)
    """Whether `call` is too large to pass, and is first copied to memory by `stash.cuh`."""
    cluster: int = field(default=1, kw_only=True)
    """How many neighbouring blocks run together, and reach each other's shared memory."""
    resident: int = field(default=0, kw_only=True)
    """If not 0, how many blocks a multiprocessor's registers must hold at once."""
    sparse: str = field(default="", kw_only=True)
    """The name of the function that is: see `lower`."""

    @property
    def may_fail(self) -> bool:
        return any(program.failures for _, program in self.functions)

    def source(self) -> str:
        call, constants = f"{self.parameter}<K>", MOST_CONSTANTS // max(len(self.functions), 1)
        parameter, body = f"const __grid_constant__ {call} call", self.body
        if self.by_pointer:
            parameter, body = f"const {call}* __restrict__ at", f"auto& call = *at; {body}"
        cluster = f" __cluster_dims__({self.cluster})" * (self.cluster > 1)
        bounds = f"K::threads, {self.resident}" if self.resident else "K::threads"
        pieces = [
            f'#include "{self.header}"\n',
            *[f'extern "C" {{ __device__ u64 {FAILURE}; }}\n'] * self.may_fail,
            *(lower(f, name, constants, sparse=name == self.sparse) for name, f in self.functions),
            str(self.settings),
            f'extern "C" __global__ void __launch_bounds__({bounds}){cluster}\n'
            f"kernel({parameter}) {{ {body} }}\n",
        ]
        if self.by_pointer:
            pieces.append('#include "stash.cuh"\n')
        if self.setup:
            pieces.append(f'extern "C" __global__ void setup() {{ {self.setup} }}\n')
        return "\n".join(pieces)


@dataclass(frozen=True)
class Launch:
    code: Code
    description: str
    blocks: int
    threads: int
    words: Sequence[int]
    """The parameter's 64-bit fields after its `slots`."""
    shared_memory: int = 0
    tables: int = 0
    """How many vectors of indices follow the operands."""
