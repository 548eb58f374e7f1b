"""The inner loop of every kernel: streams of vectors in, some code, streams of vectors out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from itertools import islice

from ..dtypes import DType
from . import access
from .ir import Counter, Word
from .lower import Lanes, scalar_type

Parts = list[str]
"""Vectors, one to each real part of some elements."""


class Access(Enum):
    """How an operand's elements lie along the inner loop."""

    CONTIGUOUS = "contiguous"
    REPEATED = "repeated"
    STRIDED = "strided"
    COUNTING = "counting"

    @classmethod
    def of(cls, dtype: DType, stride: int, extent: int, *, read: bool = True) -> Access:
        if stride == dtype.itemsize or extent == 1:
            return cls.CONTIGUOUS
        return cls.REPEATED if stride == 0 and read else cls.STRIDED


class Stream:
    """The same vectors again and again. Subclasses move."""

    def __init__(self, parts: Sequence[str] = ()) -> None:
        self._parts = list(parts)

    def read(self) -> Parts:
        return self._parts

    def divert(self, count: Word, *, read: bool) -> None:
        """Prepare for a last vector of only `count` elements."""


class Counting(Stream):
    """The integers from `first`, `step` apart."""

    def __init__(self, lanes: Lanes, dtype: DType, first: Word, step: Word | int = 1) -> None:
        self._lanes, self._dtype, self._step = lanes, dtype, lanes.builder.word(step)
        self._next = Counter(lanes.builder, first)
        ramp = ", ".join(f"{scalar_type(dtype)} {lane}" for lane in range(lanes.width))
        steps = lanes.splat_word(self._step, dtype)
        self._ramp = lanes.builder.let(f"mul {lanes.type(dtype)} {steps}, <{ramp}>")

    def read(self) -> Parts:
        lanes = self._lanes
        first = lanes.splat_word(self._next.get(), self._dtype)
        self._next.advance(self._step * lanes.width)
        return [lanes.builder.let(f"add {lanes.type(self._dtype)} {first}, {self._ramp}")]


class Padded(Stream):
    """Elements side by side in a buffer of the kernel's own, with room for a whole last vector."""

    def __init__(self, lanes: Lanes, dtype: DType, address: Word) -> None:
        self.dtype = dtype
        self._lanes = lanes
        self._address = Counter(lanes.builder, address)

    def read(self) -> Parts:
        return access.load(self._lanes, self.dtype, *self._advance())

    def write(self, parts: Sequence[str]) -> None:
        access.store(self._lanes, self.dtype, parts, *self._advance())

    def flush(self, count: Word) -> None:
        """Finish a last vector of only `count` elements."""

    def _advance(self) -> tuple[Word, Word | None]:
        address = self._address.get()
        self._address.advance(self.dtype.itemsize * self._lanes.width)
        return address, None


class Operand(Padded):
    """Elements of an operand. A partial vector goes through a buffer, so no access strays."""

    def __init__(
        self, lanes: Lanes, dtype: DType, kind: Access, address: Word, stride: Word
    ) -> None:
        super().__init__(lanes, dtype, address)
        self._kind, self._stride = kind, stride
        self._step = Counter(lanes.builder, stride)
        self._diverted_from = Counter(lanes.builder, 0)
        self._buffer = lanes.builder.buffer(lanes.width * dtype.itemsize)

    def divert(self, count: Word, *, read: bool) -> None:
        lanes, dtype, address = self._lanes, self.dtype, self._address.get()
        if read:
            # The spare lanes repeat an element, so that they take no rare branch of their own.
            access.store(lanes, dtype, access.load_repeated(lanes, dtype, address), self._buffer)
            with lanes.builder.counting(count) as i:
                slot = self._buffer + i * dtype.itemsize
                access.copy_element(dtype, address + i * self._stride, slot)
        self._diverted_from.set(address)
        self._address.set(self._buffer)
        self._step.set(dtype.itemsize)

    def flush(self, count: Word) -> None:
        address = self._diverted_from.get()
        with self._lanes.builder.counting(count) as i:
            slot = self._buffer + i * self.dtype.itemsize
            access.copy_element(self.dtype, slot, address + i * self._stride)

    def _advance(self) -> tuple[Word, Word | None]:
        if self._kind is not Access.STRIDED:
            return super()._advance()
        address, stride = self._address.get(), self._step.get()
        self._address.advance(stride * self._lanes.width)
        return address, stride


def reading(
    lanes: Lanes,
    types: Sequence[DType],
    accesses: Sequence[Access],
    addresses: Sequence[Word],
    strides: Sequence[Word],
) -> list[Stream]:
    """A stream for each of `types`, from the first operands."""

    def stream(dtype: DType, kind: Access, address: Word, stride: Word) -> Stream:
        if kind is Access.REPEATED:
            return Stream(access.load_repeated(lanes, dtype, address))
        if kind is Access.COUNTING:
            return Counting(lanes, dtype, address, stride)
        return Operand(lanes, dtype, kind, address, stride)

    return list(map(stream, types, accesses, addresses, strides))


def writing(
    lanes: Lanes,
    types: Sequence[DType],
    accesses: Sequence[Access],
    addresses: Sequence[Word],
    strides: Sequence[Word],
) -> list[Padded]:
    """A stream for each of `types`, to the last operands."""
    last = (row[len(row) - len(types) :] for row in (accesses, addresses, strides))
    return [Operand(lanes, *operand) for operand in zip(types, *last)]


def read_all(streams: Sequence[Stream]) -> Parts:
    return [part for stream in streams for part in stream.read()]


def write_all(streams: Sequence[Padded], parts: Parts) -> None:
    rest = iter(parts)
    for stream in streams:
        stream.write(list(islice(rest, len(stream.dtype.parts))))


def run_streams(
    lanes: Lanes,
    body: Callable[[Parts], Parts],
    inputs: Sequence[Stream],
    outputs: Sequence[Padded],
    length: Word,
) -> None:
    """Emit a loop of `body` over `length` elements, at least one.

    The last, partial vector goes through the same loop, so `body` is emitted once.
    """
    builder, width = lanes.builder, lanes.width
    if width == 1 or not any(isinstance(stream, Operand) for stream in (*inputs, *outputs)):
        with builder.counting((length + (width - 1)) // width):
            write_all(outputs, body(read_all(inputs)))
        return
    left = Counter(builder, length)
    with builder.as_long_as(lambda: left.get() > 0):
        count = left.get()
        is_partial = count < width
        with builder.when(is_partial):
            for stream in (*inputs, *outputs):
                stream.divert(count, read=stream in inputs)
        vectors = (count // width).at_least(1)
        with builder.counting(vectors):
            write_all(outputs, body(read_all(inputs)))
        with builder.when(is_partial):
            for output in outputs:
                output.flush(count)
        left.set(count - vectors * width)
