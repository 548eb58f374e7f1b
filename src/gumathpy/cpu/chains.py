"""The arithmetic of matrix products on vectors; `plan/chains.py` specifies its order.

A vector has an element of each of several lines: rows of a, or columns of b. The parts of a
complex element stay side by side.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ..dtypes import BOOL, FLOAT32, DType
from ..expr import Program, trace
from ..expr.casts import cast
from ..plan.chains import sum_type
from .ir import Builder, Variable, Word
from .lower import Lanes, scalar_type
from .target import Target

_ZEROS = "zeroinitializer"


class Vectors:
    """Emits instructions on vectors of `width` sums, whose factors are stored as `dtype`."""

    def __init__(self, builder: Builder, target: Target, dtype: DType, width: int) -> None:
        self.builder, self.dtype, self.width = builder, dtype, width
        self.sum = sum_type(dtype)
        self.parts = len(dtype.parts)
        self.lanes = Lanes(builder, target, width * self.parts)
        self.type = self.lanes.type(self.sum.part)
        self.bytes = width * self.sum.itemsize

    def of_width(self, width: int) -> Vectors:
        return Vectors(self.builder, self.lanes.target, self.dtype, width)

    def load(self, dtype: DType, address: Word, count: Word | None = None) -> str:
        """Elements of `dtype` that lie side by side: all, or only the first `count`."""
        kind = self._stored(dtype)
        if count is None:
            return self.widen(dtype, address.load(kind))
        pointer, mask = ("ptr", address.pointer()), self._first(count)
        name = f"llvm.masked.load.{self._suffix(dtype)}.p0"
        return self.widen(
            dtype, self.builder.call(name, kind, pointer, ("i32", "1"), mask, (kind, _ZEROS))
        )

    def load_each(self, dtype: DType, addresses: Sequence[Word]) -> str:
        scalar, size = f"i{dtype.part.bits}", dtype.part.itemsize
        parts = [(a + i * size).load(scalar) for a in addresses for i in range(self.parts)]
        return self.widen(dtype, self.lanes.gather(scalar, parts))

    def load_repeated(self, dtype: DType, address: Word) -> Iterator[str]:
        """Each part of one element in turn, in every lane."""
        scalar, size = f"i{dtype.part.bits}", dtype.part.itemsize
        parts = ((address + i * size).load(scalar) for i in range(self.parts))
        return (self.widen(dtype, self.lanes.splat(scalar, part)) for part in parts)

    def square_depth(self, dtype: DType) -> int:
        return self.width * max(4 // dtype.itemsize, 1)

    def load_square(self, dtype: DType, lines: Sequence[Word]) -> Iterator[str]:
        """The first elements of contiguous `lines`, the second, and so on: `square_depth` vectors.

        Elements narrower than 32 bits are transposed as words of several.
        """
        word = max(dtype.itemsize, 4)
        scalar, cells = f"i{8 * min(word, 8)}", -(-word // 8)
        width, kind = self.width, f"<{self.width * cells} x {scalar}>"
        vectors = [line.load(kind) for line in lines]

        def exchange(distance: int, low: Sequence[int], shift: int) -> None:
            for i in (i for i in range(width) if not i & distance):
                pair = vectors[i], vectors[i + distance]
                vectors[i], vectors[i + distance] = (
                    self.lanes.shuffle(
                        kind, *pair, ((e + more) * cells + c for e in low for c in range(cells))
                    )
                    for more in (0, shift)
                )

        # Weaving within 16 bytes, and moving whole blocks of 16, are cheap on every processor.
        group = min(16 // word, width)
        for distance in (d for d in (2, 1) if d < group):
            woven = [e - e % group + e % group // 2 + e % 2 * width for e in range(width)]
            exchange(distance, woven, group // 2)
        for distance in (d for d in (1, 2, 4, 8) if group <= d < width):
            exchange(distance, [e // group * 2 * group + e % group for e in range(width)], group)
        for vector in vectors:
            if word == dtype.itemsize:
                stored = self._stored(dtype)
                yield self.widen(dtype, self.builder.let(f"bitcast {kind} {vector} to {stored}"))
                continue
            for shift in range(0, 32, dtype.bits):
                moved = self.builder.let(f"lshr {kind} {vector}, splat (i32 {shift})")
                yield self.widen(dtype, self.lanes.change("trunc", moved, "i32", f"i{dtype.bits}"))

    def widen(self, dtype: DType, bits: str) -> str:
        lanes, source, target = self.lanes, f"i{dtype.part.bits}", scalar_type(self.sum.part)
        if dtype.is_narrow:
            return lanes.run(_cast(dtype.part, FLOAT32), [bits])[0]
        if dtype is BOOL:
            bits, source = self.builder.let(f"icmp ne {self._stored(dtype)} {bits}, {_ZEROS}"), "i1"
        return lanes.change("bitcast" if dtype.kind in "fc" else "zext", bits, source, target)

    def add(self, a: str, b: str) -> str:
        instruction = "or" if self.dtype is BOOL else "add" if self.sum.is_integer else "fadd"
        return self.builder.let(f"{instruction} {self.type} {a}, {b}")

    def plus_zero(self, sums: str) -> str:
        return self.add(sums, _ZEROS)

    def multiply_add(self, a: str, b: str, c: str) -> str:
        if self.sum.is_integer:
            instruction = "and" if self.dtype is BOOL else "mul"
            return self.add(self.builder.let(f"{instruction} {self.type} {a}, {b}"), c)
        name = f"llvm.fma.v{self.lanes.width}f{self.sum.part.bits}"
        return self.builder.call(name, self.type, *((self.type, x) for x in (a, b, c)))

    def repeated_parts(self, vector: str) -> list[str]:
        """For each part, the vector with that part of an element in place of both."""
        count, parts = self.lanes.width, self.parts
        picks = ([i - i % parts + part for i in range(count)] for part in range(parts))
        return [self.lanes.shuffle(self.type, vector, "poison", each) for each in picks]

    def first(self, vector: str, count: Word) -> str:
        """The vector with zeros after `count` elements."""
        return self.lanes.select(self._first(count)[1], self.sum.part, vector, _ZEROS)

    def write(self, sums: str, address: Word, stride: Word, count: Word, *, wide: bool) -> None:
        """Write the first `count` sums as results. A zero is written as +0."""
        builder, lanes, dtype = self.builder, self.lanes, self.sum if wide else self.dtype
        sums, kind = self.plus_zero(sums), self._stored(dtype)
        if dtype.is_narrow:
            (bits,) = lanes.run(_cast(FLOAT32, dtype.part), [sums])
        else:
            instruction = "bitcast" if dtype.kind in "fc" else "trunc"
            bits = lanes.change(
                instruction, sums, scalar_type(self.sum.part), f"i{dtype.part.bits}"
            )
        if self.width == 1:
            address.store(kind, bits)
            return
        is_dense = stride.equals(dtype.itemsize)
        with builder.when(is_dense):
            with builder.when(count > self.width - 1):
                address.store(kind, bits)
            with builder.when(count < self.width):
                arguments = (kind, bits), ("ptr", address.pointer()), ("i32", "1")
                name = f"llvm.masked.store.{self._suffix(dtype)}.p0"
                builder.call(name, "void", *arguments, self._first(count))
        with builder.when(builder.let(f"xor i1 {is_dense}, true")):
            spilled, element = builder.buffer(self.bytes), f"i{dtype.bits}"
            spilled.store(kind, bits)
            with builder.counting(count.at_most(self.width)) as i:
                (address + i * stride).store(element, (spilled + i * dtype.itemsize).load(element))

    def _first(self, count: Word) -> tuple[str, str]:
        lanes = self.lanes
        numbers = ", ".join(f"i32 {i // self.parts}" for i in range(lanes.width))
        limit = lanes.splat(
            "i32", self.builder.let(f"trunc i64 {count.at_most(self.width)} to i32")
        )
        mask = self.builder.let(f"icmp slt {lanes.vector('i32')} <{numbers}>, {limit}")
        return lanes.vector("i1"), mask

    def _stored(self, dtype: DType) -> str:
        return self.lanes.vector(f"i{dtype.part.bits}")

    def _suffix(self, dtype: DType) -> str:
        return f"v{self.lanes.width}i{dtype.part.bits}"


class Chain:
    """A vector of chains of fused multiply-adds. They start from zero, or as they were `saved`."""

    def __init__(self, vectors: Vectors, saved: Word | None = None) -> None:
        self._vectors = vectors
        self._sums = [Variable(vectors.builder, vectors.type) for _ in range(vectors.parts)]
        if saved is not None:
            for part, variable in enumerate(self._sums):
                variable.set((saved + part * vectors.bytes).load(vectors.type))

    def save(self, address: Word) -> None:
        for part, variable in enumerate(self._sums):
            (address + part * self._vectors.bytes).store(self._vectors.type, variable.read())

    def extend(self, parts_of_a: Iterable[str], b: str) -> None:
        for part, a in enumerate(parts_of_a):
            self.extend_part(part, a, b)

    def extend_part(self, part: int, a: str, b: str) -> None:
        self._sums[part].set(self._vectors.multiply_add(a, b, self._sums[part].read()))

    def end(self) -> str:
        vectors = self._vectors
        straight, *crossed = (variable.read() for variable in self._sums)
        if not crossed:
            return straight
        count, negated = (
            vectors.lanes.width,
            vectors.builder.let(f"fneg {vectors.type} {crossed[0]}"),
        )
        picks = (count + i - 1 if i % 2 else i + 1 for i in range(count))
        return vectors.add(
            straight, vectors.lanes.shuffle(vectors.type, negated, crossed[0], picks)
        )


def carries(builder: Builder, number: Word, is_last: str) -> tuple[Word, Word]:
    """How many sums wait on the stack before leaf `number` of a tree, and how many it leaves there.

    There is one for each bit of `number`. The leaf joins those that counting on would carry.
    """
    waiting = number.count_ones()
    return waiting, builder.choose(is_last, 0, waiting - number.trailing_ones())


@cache
def _cast(source: DType, target: DType) -> Program:
    return trace(lambda x: (cast(x, target),), [source])
