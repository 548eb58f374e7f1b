"""Masked loads and stores, at an address for each lane."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dtypes import BOOL, INT64, DType
from ..expr.graph import Op
from .ir import Variable, Word

if TYPE_CHECKING:
    from .lower import Lanes


def load(lanes: Lanes, addresses: str, present: str, dtype: DType) -> str:
    """One plain load if the lanes are all present and side by side; a gather if any is."""
    builder, scalar = lanes.builder, f"i{dtype.bits}"
    kind, result = lanes.vector(scalar), Variable(builder, lanes.vector(scalar))
    first, is_plain, is_ragged = _arrangement(lanes, addresses, present, dtype)
    with builder.when(is_plain):
        result.set(first.load(kind))
    with builder.when(is_ragged):
        pointers = lanes.change("inttoptr", addresses, "i64", "ptr")
        result.set(gather(lanes, scalar, pointers, present))
    return lanes.from_bits(result.read(), dtype)


def store(lanes: Lanes, addresses: str, present: str, values: str, dtype: DType) -> None:
    """The reverse of `load`."""
    builder, scalar, width = lanes.builder, f"i{dtype.bits}", lanes.width
    kind, bits = lanes.vector(scalar), lanes.to_bits(values, dtype)
    first, is_plain, is_ragged = _arrangement(lanes, addresses, present, dtype)
    with builder.when(is_plain):
        first.store(kind, bits)
    with builder.when(is_ragged):
        builder.call(
            f"llvm.masked.scatter.v{width}{scalar}.v{width}p0",
            "void",
            (kind, bits),
            (lanes.vector("ptr"), lanes.change("inttoptr", addresses, "i64", "ptr")),
            ("i32", "1"),
            (lanes.type(BOOL), present),
        )


def gather(lanes: Lanes, scalar: str, pointers: str, present: str) -> str:
    return lanes.builder.call(
        f"llvm.masked.gather.v{lanes.width}{scalar}.v{lanes.width}p0",
        lanes.vector(scalar),
        (lanes.vector("ptr"), pointers),
        ("i32", "1"),
        (lanes.type(BOOL), present),
        (lanes.vector(scalar), "zeroinitializer"),
    )


def _arrangement(lanes: Lanes, addresses: str, present: str, dtype: DType) -> tuple[Word, str, str]:
    """The first address; whether one plain access will do; and whether another kind is needed."""
    builder, words = lanes.builder, lanes.type(INT64)
    first = Word(builder, lanes.lane("i64", addresses, 0))
    if lanes.width == 1:
        return first, lanes.any(present), "false"
    even = builder.let(
        f"add {words} {lanes.splat('i64', first)}, {lanes.ramp(INT64, dtype.itemsize)}"
    )
    apart = builder.let(f"icmp ne {words} {addresses}, {even}")
    absent = builder.let(f"xor {lanes.type(BOOL)} {present}, splat (i1 true)")
    is_ragged = lanes.any(lanes.plain(Op.OR, BOOL, apart, absent))
    is_plain = builder.let(f"xor i1 {is_ragged}, true")
    return first, is_plain, builder.let(f"and i1 {is_ragged}, {lanes.any(present)}")
