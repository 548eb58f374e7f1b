"""The elementwise loop. A unit of work is a segment: a stretch of the inner loop."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import Enum
from functools import partial
from itertools import islice

from ..dtypes import DType
from ..expr import Program
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Axis, Layout, merged
from . import access, compiler, launcher
from .ir import Builder, Counter, Word
from .lower import Lanes
from .target import Target, host
from .walk import walk, walk_table

_SEGMENT = 16384
_TILE = 256
"""The length of a segment when the next segments will use the same cache lines."""
_SHORT = 12
"""An inner loop below this length costs more to start than it saves."""
_STRIDED_WIDTH = 16


class Access(Enum):
    """How an operand's elements lie along the inner loop."""

    CONTIGUOUS = "contiguous"
    REPEATED = "repeated"
    STRIDED = "strided"


def elementwise(program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
    """See `Device.elementwise`."""
    inner, segment, outer = _segments(layout)
    accesses = tuple(
        Access.CONTIGUOUS
        if stride == form.dtype.itemsize or inner.extent == 1
        else Access.REPEATED
        if stride == 0 and position < len(program.inputs)
        else Access.STRIDED
        for position, (form, stride) in enumerate(zip(forms, inner.strides))
    )
    source = partial(elementwise_source, program, accesses, host())
    words = [inner.extent, segment, *layout.offsets, *inner.strides, *walk_table(outer)]
    launch = launcher.bind(
        compiler.function(program, accesses, source),
        forms,
        words,
        units=math.prod(axis.extent for axis in outer),
        nanoseconds=layout.size * launcher.element_time(program),
    )
    return Kernel(launch, ", ".join(kind.value for kind in accesses), source)


def _segments(layout: Layout) -> tuple[Axis, int, tuple[Axis, ...]]:
    """The inner loop, the length of its segments, and the loops over segments.

    Those have one more stride than there are operands: the position along the inner loop.
    """
    *outer, inner = layout.axes
    tiled = []
    if outer and inner.extent < min(_SHORT, outer[-1].extent):
        tiled, inner = [inner], outer.pop()
    elif (crossing := layout.crossing_axis()) is not None:
        tiled = [outer.pop(crossing)]
    segment = _TILE if tiled else _SEGMENT
    blocks = Axis(-(-inner.extent // segment), tuple(segment * s for s in (*inner.strides, 1)))
    before, after = ([Axis(n, (*strides, 0)) for n, strides in axes] for axes in (outer, tiled))
    return inner, segment, merged([*before, blocks, *after], len(blocks.strides))


def elementwise_source(program: Program, accesses: Sequence[Access], target: Target) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop = builder.arguments
    # Two registers to a value, so that two chains of arithmetic are in flight.
    width = 2 * target.register_bytes // program.widest
    if Access.STRIDED in accesses:
        width = min(width, _STRIDED_WIDTH)
    count = len(accesses)
    extent, segment = words[0], words[1]
    origins = [operands[i] + words[2 + i] for i in range(count)]
    strides = [words[2 + count + i] for i in range(count)]
    table = words + 8 * (2 + 2 * count)
    with walk(builder, table, [*origins, builder.word(0)], start, stop) as (*addresses, position):
        length = (extent - position).at_most(segment)
        run_segment(Lanes(builder, target, width), program, accesses, addresses, strides, length)
    return builder.finish()


def run_segment(
    lanes: Lanes,
    program: Program,
    accesses: Sequence[Access],
    addresses: Sequence[Word],
    strides: Sequence[Word],
    length: Word,
) -> None:
    """Emit a loop of `program` over `length` elements.

    The last, partial vector goes through buffers and the same loop, so the program is emitted
    once and no access strays outside an operand.
    """
    builder, width = lanes.builder, lanes.width
    streams = [
        _Stream(lanes, *operand)
        for operand in zip(program.inputs + program.outputs, accesses, addresses, strides)
    ]
    inputs, outputs = streams[: len(program.inputs)], streams[len(program.inputs) :]
    left = Counter(builder, length)
    with builder.as_long_as(lambda: left.get() > 0):
        count = left.get()
        partial_vector = count < width
        with builder.when(partial_vector):
            for stream in streams:
                stream.divert(count, read=stream in inputs)
        vectors = (count // width).at_least(1)
        with builder.counting(vectors):
            results = iter(
                lanes.run(program, [part for stream in inputs for part in stream.read()])
            )
            for stream in outputs:
                stream.write(list(islice(results, len(stream.dtype.parts))))
        with builder.when(partial_vector):
            for stream in outputs:
                stream.flush(count)
        left.set(count - vectors * width)


class _Stream:
    """One operand of a segment, read or written a vector at a time."""

    def __init__(
        self, lanes: Lanes, dtype: DType, kind: Access, address: Word, stride: Word
    ) -> None:
        self.dtype = dtype
        self._lanes, self._kind, self._stride = lanes, kind, stride
        builder = lanes.builder
        if kind is Access.REPEATED:
            self._repeated = access.load_repeated(lanes, dtype, address)
        self._address, self._step = Counter(builder, address), Counter(builder, stride)
        self._diverted_from = Counter(builder, 0)
        self._buffer = builder.buffer(lanes.width * dtype.itemsize)

    def read(self) -> list[str]:
        if self._kind is Access.REPEATED:
            return self._repeated
        return access.load(self._lanes, self.dtype, *self._advance())

    def write(self, parts: Sequence[str]) -> None:
        access.store(self._lanes, self.dtype, parts, *self._advance())

    def divert(self, count: Word, *, read: bool) -> None:
        """Go on in the buffer. Its spare lanes repeat an element, so they take no rare branch."""
        if self._kind is Access.REPEATED:
            return
        lanes, dtype, address = self._lanes, self.dtype, self._address.get()
        if read:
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
        address = self._address.get()
        stride = self._step.get() if self._kind is Access.STRIDED else None
        self._address.advance((stride or self.dtype.itemsize) * self._lanes.width)
        return address, stride
