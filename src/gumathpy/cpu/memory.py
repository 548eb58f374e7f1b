"""Masked loads and stores, at an address for each lane."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..dtypes import BOOL, INT64, DType
from ..expr.graph import Op
from .ir import Variable, Word

if TYPE_CHECKING:
    from .lower import Lanes

_SHORT_SLICE = 8192
"""Bytes. What is fetched ahead for longer ones would leave the cache before its turn."""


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
    builder, words, width = lanes.builder, lanes.type(INT64), lanes.width
    known = lanes.affine.get(addresses)
    first = known.first if known else Word(builder, lanes.lane("i64", addresses, 0))
    if width == 1:
        with builder.when(lanes.any(present)):
            together(first)
        return
    irregular = builder.let(f"xor {lanes.type(BOOL)} {present}, splat (i1 true)")
    step = builder.word(known.step if known else size)
    if not known:
        step = Word(builder, lanes.lane("i64", addresses, 1)) - first if lanes.affine else step
        ramp = builder.let(f"mul {words} {lanes.splat('i64', step)}, {lanes.ramp(INT64)}")
        even = builder.let(f"add {words} {lanes.splat('i64', first)}, {ramp}")
        astray = builder.let(f"icmp ne {words} {addresses}, {even}")
        irregular = lanes.plain(Op.OR, BOOL, astray, irregular)
    is_ragged = lanes.any(irregular)
    with builder.when(builder.let(f"xor i1 {is_ragged}, true")):
        with builder.when(step.equals(size)):
            together(first)
        with builder.when(builder.let(f"icmp ne i64 {step}, {size}")):
            # The lanes take turns to fetch this place in their next slices.
            ahead = builder.choose(step < _SHORT_SLICE, step, 0)
            (first + ahead * ((first // size & width - 1) + width)).prefetch()
            each([first + step * i for i in range(width)])
    with builder.when(builder.let(f"and i1 {is_ragged}, {lanes.any(present)}")):
        anywhere(lanes.change("inttoptr", addresses, "i64", "ptr"))
