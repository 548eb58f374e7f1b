"""Masked loads and stores, at an address for each lane."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..dtypes import BOOL, INT64, DType
from ..expr.graph import Op
from .ir import Variable, Word

if TYPE_CHECKING:
    from .lower import Lanes


def load(lanes: Lanes, addresses: str, present: str, dtype: DType) -> str:
    """The LOAD primitive."""
    scalar = f"i{dtype.bits}"
    result = Variable(lanes.builder, kind := lanes.vector(scalar))
    _access(
        lanes,
        addresses,
        present,
        dtype.itemsize,
        together=lambda first: result.set(first.load(kind)),
        each=lambda places: result.set(lanes.gather(scalar, [at.load(scalar) for at in places])),
        anywhere=lambda pointers: result.set(gather(lanes, scalar, pointers, present)),
    )
    return lanes.from_bits(result.read(), dtype)


def store(lanes: Lanes, addresses: str, present: str, values: str, dtype: DType) -> None:
    """The STORE primitive."""
    scalar, bits = f"i{dtype.bits}", lanes.to_bits(values, dtype)
    kind = lanes.vector(scalar)

    def each(places: Sequence[Word]) -> None:
        for lane, at in enumerate(places):
            at.store(scalar, lanes.lane(scalar, bits, lane))

    def scatter(pointers: str) -> None:
        name = f"llvm.masked.scatter.v{lanes.width}{scalar}.v{lanes.width}p0"
        arguments = (lanes.vector("ptr"), pointers), ("i32", "1"), (lanes.type(BOOL), present)
        lanes.builder.call(name, "void", (kind, bits), *arguments)

    _access(
        lanes,
        addresses,
        present,
        dtype.itemsize,
        together=lambda first: first.store(kind, bits),
        each=each,
        anywhere=scatter,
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


def _access(
    lanes: Lanes,
    addresses: str,
    present: str,
    size: int,
    *,
    together: Callable[[Word], None],
    each: Callable[[Sequence[Word]], None],
    anywhere: Callable[[str], None],
) -> None:
    """Choose, as the kernel runs, the quickest way that the addresses allow.

    Lanes that walk slices are mostly equally far apart, and then scalar accesses beat a gather.
    """
    builder, words = lanes.builder, lanes.type(INT64)
    first = Word(builder, lanes.lane("i64", addresses, 0))
    if lanes.width == 1:
        with builder.when(lanes.any(present)):
            together(first)
        return

    def unless_apart(step: Word | int, access: Callable[[], None]) -> str:
        """Do `access` if all lanes are present and `step` apart. Gives whether they are not."""
        ramp = builder.let(f"mul {words} {lanes.splat('i64', step)}, {lanes.ramp(INT64)}")
        even = builder.let(f"add {words} {lanes.splat('i64', first)}, {ramp}")
        astray = builder.let(f"icmp ne {words} {addresses}, {even}")
        absent = builder.let(f"xor {lanes.type(BOOL)} {present}, splat (i1 true)")
        is_ragged = lanes.any(lanes.plain(Op.OR, BOOL, astray, absent))
        with builder.when(builder.let(f"xor i1 {is_ragged}, true")):
            access()
        return is_ragged

    is_left = unless_apart(size, lambda: together(first))
    with builder.when(builder.let(f"and i1 {is_left}, {lanes.any(present)}")):
        if lanes.walks_slices:
            step = Word(builder, lanes.lane("i64", addresses, 1)) - first
            # The lanes take turns to fetch this place in their next slices.
            (first + step * ((first // size & lanes.width - 1) + lanes.width)).prefetch()
            is_left = unless_apart(
                step, lambda: each([first + step * i for i in range(lanes.width)])
            )
        with builder.when(is_left):
            anywhere(lanes.change("inttoptr", addresses, "i64", "ptr"))
