"""The Python side of `operands.cuh`: how each operand is reached, and the words that say where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..dtypes import DType
from ..plan.form import ALIGNMENT, IMMEDIATE, Form
from ..plan.layout import Axis
from .lower import stored_type

INDEX_LIMIT = 2**31 - 2**20
"""Counts and byte offsets below this take 32 bits, with room for a block to run past the end."""


class Walked(NamedTuple):
    """An operand as a kernel walks it."""

    form: Form
    origin: int
    """Bytes from its first element to where the kernel starts."""
    step: int
    """Bytes between the elements that one thread takes together."""
    strides: Sequence[int]
    """Its other strides."""

    def access(self, lanes: int) -> str:
        """The `Access` for `lanes` elements at a time."""
        size = self.form.dtype.itemsize
        if self.form.device == IMMEDIATE:
            return "immediate"
        if not self._aligned(size) or self.step % size:
            return "unaligned"
        if lanes > 1 and self.step == 0:
            return "repeated"
        if lanes > 1 and self.step == size and self._aligned(min(size * lanes, ALIGNMENT)):
            return "vector"
        return "strided"

    def _aligned(self, size: int) -> bool:
        return not any(x % size for x in (self.form.misalignment + self.origin, *self.strides))


def needs_long_offsets(forms: Sequence[Form], count: int) -> bool:
    return max(count, *(form.span[1] - form.span[0] for form in forms)) >= INDEX_LIMIT


def axes_words(axes: Sequence[Axis]) -> list[int]:
    """An `Axes`, from loops given outermost first."""
    words: list[int] = []
    for extent, strides in reversed(axes):
        shift = max(extent - 1, 0).bit_length()
        multiplier = (((1 << shift) - extent) << 32) // max(extent, 1) + 1
        words += [extent, multiplier, shift, *strides]
    return words


def operands_type(types: Sequence[DType], accesses: Sequence[str], first: int = 0) -> str:
    """An `Operands`, whose first is operand number `first` of the kernel."""
    each = (
        f"Operand<{first + i}, {i}, {stored_type(dtype)}, Access::{access}>"
        for i, (dtype, access) in enumerate(zip(types, accesses[first:]))
    )
    return f"Operands<{', '.join(each)}>"


@dataclass(frozen=True)
class Settings:
    """What is fixed when a kernel is compiled; it becomes the struct `K`."""

    constants: tuple[tuple[str, int], ...]
    types: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, *, long_offsets: bool, **members: int | str) -> Settings:
        members |= (
            {"Index": "u64", "Offset": "i64"} if long_offsets else {"Index": "u32", "Offset": "i32"}
        )
        return cls(
            tuple((name, value) for name, value in members.items() if isinstance(value, int)),
            tuple((name, value) for name, value in members.items() if isinstance(value, str)),
        )

    def __str__(self) -> str:
        lines = [
            f"    static constexpr int {name} = {int(value)};" for name, value in self.constants
        ]
        lines += [f"    using {name} = {value};" for name, value in self.types]
        return "\n".join(["struct K {", *lines, "};", ""])
