"""One pass of a Fourier transform: some stages of butterflies, on lines that a device can hold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..dtypes import DType
from ..expr import Program
from .layout import Axis
from .shapes import Strides

LONGEST_PART = 1024
"""Every device holds lines of this length, however they lie in memory."""


class Stage(NamedTuple):
    """A step of Stockham's algorithm on a line x of length m, after radices whose product is l.

    With radix r, butterfly t = j * l + k takes x[t + q * m / r] for q < r, and then, if it has
    more inputs, the twiddles w[q * l + k] for 0 < q < r. Its output p is y[(j * r + p) * l + k].

    A mirror goes between the transform of m complex numbers and that of their 2 m real parts.
    Its butterfly t <= m / 2 takes x[t], x[m - t] and the root u[t], and gives y[t] and y[m - t].
    It is the first stage or the last. In memory its line has m + 1 elements; within the pass,
    element m is element 0.
    """

    program: Program
    is_mirror: bool = False

    @property
    def radix(self) -> int:
        return 1 if self.is_mirror else len(self.program.outputs)


@dataclass(frozen=True)
class Pass:
    """Its operands are the source, the twiddles w, the target and the roots u, all aligned.

    The target may be the source, if each line goes back to where it was.
    """

    stages: tuple[Stage, ...]
    offsets: tuple[int, ...]
    """Bytes from the first element of the source, of w and of the target to their first lines."""
    steps: Strides
    """Between the elements of those lines."""
    loops: tuple[Axis, ...]
    """Over the lines; the source's are nearest in the last. w's lie side by side, or coincide."""
    inverse: bool
    """Whether real and imaginary parts change places as they are read, and again as written."""
    scale: float
    """Multiplies each part as it is written."""

    @property
    def dtype(self) -> DType:
        return self.stages[0].program.outputs[0]

    @property
    def length(self) -> int:
        return math.prod(stage.radix for stage in self.stages)

    @property
    def lines(self) -> int:
        return math.prod(loop.extent for loop in self.loops)

    def __str__(self) -> str:
        names = ("mirror" if stage.is_mirror else str(stage.radix) for stage in self.stages)
        return f"butterflies of radix {', '.join(names)}"
