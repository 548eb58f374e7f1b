"""A kernel launch as plain data, which is worked out with no GPU at hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..expr import Program
from .lower import lower
from .operands import Settings

THREADS = 256
"""In a block of most kernels."""


@dataclass(frozen=True)
class Hardware:
    architecture: int
    """The compute capability, such as 90."""
    multiprocessors: int
    shared_memory: int
    """The most bytes that one block may ask for."""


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

    def source(self) -> str:
        pieces = [
            f'#include "{self.header}"\n',
            *(lower(program, name) for name, program in self.functions),
            str(self.settings),
            'extern "C" __global__ void __launch_bounds__(K::threads)\n'
            f"kernel(const __grid_constant__ {self.parameter}<K> call) {{ {self.body} }}\n",
        ]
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
