"""The inner loop of every kernel: streams of vectors in, some code, streams of vectors out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from itertools import islice

from ..dtypes import DType
from ..plan.form import Form
from ..plan.layout import Axis
from . import access
from .ir import LINE, Counter, Variable, Word
from .lower import Lanes

Parts = list[str]
"""Vectors, one to each real part of some elements."""


class Access(Enum):
    """How an operand's elements lie along the inner loop."""

    CONTIGUOUS = "contiguous"
    REPEATED = "repeated"
    REVERSED = "reversed"
    ALTERNATE = "alternate"
    STRIDED = "strided"
    COUNTING = "counting"

    @classmethod
    def of(cls, form: Form, stride: int, extent: int, *, read: bool = True) -> Access:
        is_one = extent == 1 and not (read and not stride)
        return cls.of_kind(form, form.dtype.itemsize if is_one else stride, read=read, spaced=True)

    @classmethod
    def along(cls, axis: Axis, forms: Sequence[Form], outputs: int) -> tuple[Access, ...]:
        """Of each operand. The last few are `outputs`."""
        return tuple(
            cls.of(form, stride, axis.extent, read=position < len(forms) - outputs)
            for position, (form, stride) in enumerate(zip(forms, axis.strides))
        )

    @classmethod
    def of_kind(cls, form: Form, stride: int, *, read: bool, spaced: bool = False) -> Access:
        """Unless `spaced`, it holds for any stride but 0 and the size of an element."""
        dtype = form.dtype
        if form.counts:
            return cls.COUNTING
        if read and not stride:
            return cls.REPEATED
        if stride == dtype.itemsize:
            return cls.CONTIGUOUS
        steps = {-dtype.itemsize: cls.REVERSED, 2 * dtype.itemsize: cls.ALTERNATE}
        return steps.get(stride, cls.STRIDED) if read and spaced else cls.STRIDED


_SPACED = {
    Access.REVERSED: (access.load_reversed, -1),
    Access.ALTERNATE: (access.load_alternate, 2),
}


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
        builder, kind = lanes.builder, lanes.type(dtype)
        self._lanes, self._dtype, self._kind, step = lanes, dtype, kind, builder.word(step)
        ramp = builder.let(f"mul {kind} {lanes.splat_word(step, dtype)}, {lanes.ramp(dtype)}")
        start = builder.let(f"add {kind} {lanes.splat_word(first, dtype)}, {ramp}")
        self._next = Variable(builder, kind, start)
        self._step = lanes.splat_word(step * lanes.width, dtype)

    def read(self) -> Parts:
        values = self._next.read()
        self._next.set(self._lanes.builder.let(f"add {self._kind} {values}, {self._step}"))
        return [values]

    def divert(self, count: Word, *, read: bool) -> None:
        # The spare lanes repeat the first, since a program may load from what they hold.
        lanes, dtype, values = self._lanes, self._dtype, self._next.read()
        first = lanes.shuffle(self._kind, values, "poison", [0] * lanes.width)
        self._next.set(lanes.select(lanes.first(count), dtype, values, first))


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
        self._stride = stride if kind is Access.STRIDED else None
        self._step = Counter(lanes.builder, stride)
        self._diverted_from = Counter(lanes.builder, 0)
        self._buffer = lanes.builder.buffer(lanes.width * dtype.itemsize)

    def divert(self, count: Word, *, read: bool) -> None:
        address = self._address.get()
        if read:
            access.pad(self._lanes, self.dtype, address, self._stride, count, self._buffer)
        self._diverted_from.set(address)
        self._address.set(self._buffer)
        self._step.set(self.dtype.itemsize)

    def flush(self, count: Word) -> None:
        address = self._diverted_from.get()
        access.unpad(self._lanes, self.dtype, address, self._stride, count, self._buffer)

    def _advance(self) -> tuple[Word, Word | None]:
        if self._stride is None:
            return super()._advance()
        address, stride = self._address.get(), self._step.get()
        self._address.advance(stride * self._lanes.width)
        return address, stride


class Nontemporal(Operand):
    """A contiguous output whose vectors are whole cache lines. They are written to memory without
    being read from it first, unless they start elsewhere or one of the `inputs` has just read them.
    """

    def __init__(self, lanes: Lanes, dtype: DType, address: Word, inputs: Sequence[Word]) -> None:
        builder = lanes.builder
        super().__init__(lanes, dtype, Access.CONTIGUOUS, address, builder.word(dtype.itemsize))
        self._is_cached = Counter(builder, address & (LINE - 1))
        for other in inputs:
            self._is_cached.set(builder.choose(other.equals(address), 1, self._is_cached.get()))

    def divert(self, count: Word, *, read: bool) -> None:
        super().divert(count, read=read)
        self._is_cached.set(1)

    def write(self, parts: Sequence[str]) -> None:
        store = partial(access.store, self._lanes, self.dtype, parts, *self._advance())
        with self._lanes.builder.block() as done_if:
            with self._lanes.builder.when(self._is_cached.get() > 0):
                store()
                done_if("true")
            store(nontemporal=True)


class Spaced(Stream):
    """An input of items of `size` bytes, `stride` apart, that `load` reads a vector at a time.

    For a partial vector they are copied to a buffer, `pitch` apart, and the last is repeated.
    """

    def __init__(
        self,
        lanes: Lanes,
        load: Callable[[Word, Word], Parts],
        address: Word,
        stride: Word,
        *,
        size: int,
        pitch: int,
    ) -> None:
        builder, span = lanes.builder, lanes.width * abs(pitch)
        self._lanes, self._load, self._size, self._pitch = lanes, load, size, pitch
        self._address, self._stride = Counter(builder, address), Counter(builder, stride)
        self._buffer = builder.buffer(span) + (span - size if pitch < 0 else 0)

    def read(self) -> Parts:
        address, stride = self._address.get(), self._stride.get()
        self._address.advance(stride * self._lanes.width)
        return self._load(address, stride)

    def divert(self, count: Word, *, read: bool) -> None:
        with self._lanes.builder.counting(self._lanes.width) as i:
            item = self._address.get() + i.at_most(count - 1) * self._stride.get()
            access.copy_bytes(self._size, item, self._buffer + i * self._pitch)
        self._address.set(self._buffer)
        self._stride.set(self._pitch)


def reading_runs(lanes: Lanes, dtype: DType, address: Word, stride: Word) -> Stream:
    """The stream of `access.load_runs`."""
    size = access.RUN * dtype.itemsize
    load = partial(access.load_runs, lanes, dtype)
    return Spaced(lanes, load, address, stride, size=size, pitch=size)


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
        if kind in _SPACED:
            (load, step), size = _SPACED[kind], dtype.itemsize
            return Spaced(
                lanes,
                lambda at, _: load(lanes, dtype, at),
                address,
                stride,
                size=size,
                pitch=step * size,
            )
        return Operand(lanes, dtype, kind, address, stride)

    return list(map(stream, types, accesses, addresses, strides))


def writing(
    lanes: Lanes,
    types: Sequence[DType],
    accesses: Sequence[Access],
    addresses: Sequence[Word],
    strides: Sequence[Word],
    nontemporal: bool = False,
) -> list[Padded]:
    """A stream for each of `types`, to the last operands."""
    first = len(accesses) - len(types)

    def stream(dtype: DType, kind: Access, address: Word, stride: Word) -> Padded:
        if nontemporal and kind is Access.CONTIGUOUS and lanes.width * dtype.itemsize % LINE == 0:
            return Nontemporal(lanes, dtype, address, addresses[:first])
        return Operand(lanes, dtype, kind, address, stride)

    last = (row[len(row) - len(types) :] for row in (accesses, addresses, strides))
    return list(map(stream, types, *last))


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
    if width == 1 or not any(
        isinstance(stream, Operand | Spaced | Counting) for stream in (*inputs, *outputs)
    ):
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
