"""The Python side of `operands.cuh`: how each operand is reached, and the words that say where."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..plan.form import ALIGNMENT, IMMEDIATE, Form
from ..plan.layout import Axis
from ..plan.shapes import Strides
from .lower import stored_type

INDEX_LIMIT = 2**31 - 2**20
"""Counts and byte offsets below this take 32 bits, with room for a block to run past the end."""
CROWD = 6
"""From this many arrays, a kernel's addresses take more instructions than its arithmetic."""


def accesses_for(
    forms: Sequence[Form],
    others: Sequence[Axis],
    steps: Strides,
    lanes: int,
    origins: Sequence[int] | None = None,
) -> list[str]:
    """Each operand's `Access`, when a thread takes `lanes` elements that are `steps` apart.

    `others` are the other loops, and `origins` where the loops start.
    """

    def access(position: int, form: Form) -> str:
        size, step = form.dtype.itemsize, steps[position]
        start = form.misalignment + (origins[position] if origins else 0)
        grain = math.gcd(start, *(axis.strides[position] for axis in others if axis.extent > 1))
        if form.device == IMMEDIATE:
            return "counting" if form.counts else "immediate"
        if math.gcd(grain, step, *form.strides_for(len(form.shape))) % size:
            return "unaligned"
        if lanes > 1 and step == 0:
            return "repeated"
        if lanes > 1 and step == size and grain % min(size * lanes, ALIGNMENT) == 0:
            return "vector"
        return "strided"

    return [access(position, form) for position, form in enumerate(forms)]


def needs_long_offsets(forms: Sequence[Form], count: int) -> bool:
    return max(count, *(form.span[1] - form.span[0] for form in forms)) >= INDEX_LIMIT


def axes_words(axes: Sequence[tuple[int, Strides]]) -> list[int]:
    """An `Axes`, from loops given outermost first."""
    words: list[int] = []
    for extent, strides in reversed(axes):
        shift = max(extent - 1, 0).bit_length()
        multiplier = (((1 << shift) - extent) << 32) // max(extent, 1) + 1
        words += [extent, multiplier, shift, *strides]
    return words


def alike_type(strides: Sequence[Strides], *, is_wanted: bool = True) -> str:
    """An `Alike`, from each loop's strides. It makes a kernel particular to them."""
    columns = list(zip(*strides)) if is_wanted else []
    return f"Alike<{', '.join(str(columns.index(x) if any(x) else -1) for x in columns)}>"


def operands_type(
    forms: Sequence[Form],
    accesses: Sequence[str],
    positions: Sequence[int],
    fields: Sequence[int] | None = None,
) -> str:
    """An `Operands` of those at `positions`, which fill `fields`: by default, the first."""
    each = (
        f"Operand<{i}, {field}, {stored_type(forms[i].dtype)}, Access::{accesses[i]}>"
        for i, field in zip(positions, fields or range(len(positions)))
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
