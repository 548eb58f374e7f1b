"""What only a trace has: loops, constant tables, and views at an offset that is a value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ...dtypes import BOOL, INT64, UINT32, UINT64, DType
from ...expr import Complex, Element, Value, cast, lookup
from ...expr.graph import Node, Op, Trips
from ...plan.operations import Map, Operation

VARIABLE = Operation("a loop's variable")
"""Its input is the value before the loop."""


@dataclass(frozen=True, eq=False)
class Repeat(Operation):
    """A loop, whose body is the nodes from its first variable up to itself.

    Output k is the last value of variable k. The first variable is whether to go round.
    """

    variables: tuple[int, ...]
    following: tuple[int, ...]
    trips: Trips


@dataclass(frozen=True)
class Offset:
    """In place of a view's offset: so many bytes, plus int64 nodes, each times a stride."""

    constant: int
    terms: tuple[tuple[int, int], ...]

    def __add__(self, other: int | Offset) -> Offset:
        if isinstance(other, Offset):
            return Offset(self.constant + other.constant, self.terms + other.terms)
        return replace(self, constant=self.constant + other)

    __radd__ = __add__

    def __sub__(self, other: int) -> Offset:
        return self + -other

    def __mod__(self, itemsize: int) -> int:
        return self.constant % itemsize


class Table(Map):
    """From a position to that element of a constant array."""


def from_bits(words: Sequence[int], dtype: DType) -> Element:
    """The constant whose real parts have these bits."""
    parts = [Value(Node(Op.CONSTANT, dtype.part, detail=bits)) for bits in words]
    return Complex(*parts) if dtype.kind == "c" else parts[0]


def words_of(raw: bytes, dtype: DType) -> list[int]:
    size = dtype.part.itemsize
    return [int.from_bytes(raw[i : i + size], "little") for i in range(0, len(raw), size)]


@lru_cache(maxsize=256)
def table(raw: bytes, dtype: DType) -> Table:
    words, count, part = words_of(raw, dtype), len(dtype.parts), dtype.part

    def entry(index: Value) -> list[Element]:
        if index.node.op is Op.CONSTANT:
            first = count * int(index.node.detail)  # type: ignore[call-overload]
            return [from_bits(words[first : first + count], dtype)]
        word = UINT64 if part.bits == 64 else UINT32
        found = [lookup(words[i::count], index, word) for i in range(count)]
        if dtype is BOOL:
            return [cast(found[0], BOOL)]
        parts = [bits.to(part.unsigned).view(part) for bits in found]
        return [Complex(*parts) if dtype.kind == "c" else parts[0]]

    return Table("table", entry, (INT64,), (dtype,))
