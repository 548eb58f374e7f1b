"""The elementwise loop. A unit of work is a segment: a stretch of the inner loop."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from ..expr import Program
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Axis, Layout, merged
from ..plan.reduction import power_of_two_above
from . import compiler, launcher
from .ir import Builder, Counter
from .lower import Lanes
from .streams import Access, read_all, reading, run_streams, write_all, writing
from .target import Target, host
from .walk import walk, walk_table

_SEGMENT = 16384
_TILE = 256
"""The length of a segment when the next segments will use the same cache lines."""
_ALIASING, _ALIASED_TILE = 2048, 32
"""At multiples of this stride, lines fall in few sets of the cache, and fewer of them stay."""
_SHORT = 12
"""An inner loop below this length costs more to start than it saves."""
_MANY_ROWS = 256
"""Fewer short rows are not worth a kernel of their own."""
_LIGHT_WORK = 16
"""Longer programs gain more from full vectors than they lose to strided accesses or a loop."""
_LONG_WORK = 1024
"""Elements that take this many instructions are worth sharing out in short segments."""
_STRIDED_WIDTH = 16
_TRIVIAL = 4
"""Programs of this cost, such as casts and comparisons, have registers to spare."""
_LINE = 64
_WORTH_ALIGNING = 16384
"""Bytes of an inner loop. Below this, two partial vectors cost more than split stores."""


def elementwise(program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
    """See `Device.elementwise`."""
    if width := _row_width(program, forms, layout):
        inner, segment, outer = layout.axes[-1], 0, layout.axes[:-1]
    else:
        inner, segment, outer = _segments(layout, _SEGMENT if program.work < _LONG_WORK else _TILE)
    accesses = Access.along(inner, forms, len(program.outputs))
    write = partial(_rows_source, width) if width else elementwise_source
    source = partial(write, program, accesses, host())
    words = [inner.extent, segment, *layout.offsets, *inner.strides, *walk_table(outer)]
    launch = launcher.bind(
        compiler.function(program, (*accesses, width) if width else accesses, source),
        forms,
        words,
        units=math.prod(axis.extent for axis in outer),
        nanoseconds=layout.size * launcher.element_time(program),
    )
    kinds = ", ".join(kind.value for kind in accesses)
    return Kernel(launch, f"a row in {width} lanes; {kinds}" if width else kinds, source)


def elementwise_code(program: Program, accesses: tuple[Access, ...]) -> compiler.Code:
    return compiler.function(
        program, accesses, partial(elementwise_source, program, accesses, host())
    )


def _row_width(program: Program, forms: Sequence[Form], layout: Layout) -> int:
    """The lanes of a vector that takes one whole row, if that is the best loop; or else 0."""
    inner, is_light = layout.axes[-1], program.work < _LIGHT_WORK
    accesses = Access.along(inner, forms, len(program.outputs))
    width = _width(program, accesses, host())
    shortest, longest = (2, 2 * width) if is_light else (_SHORT, width)
    suits = shortest <= inner.extent <= min(longest, layout.size // _MANY_ROWS)
    return power_of_two_above(inner.extent) if suits and Access.STRIDED not in accesses else 0


def _segments(layout: Layout, longest: int) -> tuple[Axis, int, tuple[Axis, ...]]:
    """The inner loop, the length of its segments, and the loops over segments.

    Those have one more stride than there are operands: the position along the inner loop.
    """
    *outer, inner = layout.axes
    tiled = []
    if outer and inner.extent < min(_SHORT, outer[-1].extent):
        tiled, inner = [inner], outer.pop()
    elif (crossing := layout.crossing_axis()) is not None:
        tiled = [outer.pop(crossing)]
    segment = _TILE if tiled else longest
    if tiled and any(stride and stride % _ALIASING == 0 for stride in inner.strides):
        segment = _ALIASED_TILE
    blocks = Axis(-(-inner.extent // segment), tuple(segment * s for s in (*inner.strides, 1)))
    before, after = ([Axis(n, (*strides, 0)) for n, strides in axes] for axes in (outer, tiled))
    return inner, segment, merged([*before, blocks, *after], len(blocks.strides))


def _width(program: Program, accesses: Sequence[Access], target: Target) -> int:
    """Two registers to a value, so that two chains of arithmetic are in flight."""
    width = 2 * target.register_bytes // program.widest
    if Access.STRIDED in accesses:
        return min(width, _STRIDED_WIDTH)
    if program.cost <= _TRIVIAL:  # narrowing is cheapest when it fills a register
        width = max(width, min(target.register_bytes // program.outputs[-1].itemsize, 4 * width))
    return width


def elementwise_source(program: Program, accesses: Sequence[Access], target: Target) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    width, count = _width(program, accesses, target), len(accesses)
    operand_kinds = zip(program.inputs + program.outputs, accesses)
    moving = {(dtype, kind) for dtype, kind in operand_kinds if kind is not Access.REPEATED}
    alike = moving == {(program.outputs[-1], Access.CONTIGUOUS)}
    lanes = Lanes(builder, target, width, in_order=not alike)
    extent, segment = words[0], words[1]
    origins = [operands[i] + words[2 + i] for i in range(count)]
    strides = [words[2 + count + i] for i in range(count)]
    table = words + 8 * (2 + 2 * count)
    with walk(builder, table, [*origins, builder.word(0)], start, stop) as (*addresses, position):
        # Segments move so as to start on a cache line of the widest output. What that leaves
        # before the first is one more, short run.
        shift = builder.word(0)
        sizes = [dtype.itemsize for dtype in program.outputs]
        size, widest = max(sizes), len(program.inputs) + sizes.index(max(sizes))
        if accesses[widest] is Access.CONTIGUOUS:
            to_line = (builder.word(0) - addresses[widest]) & (_LINE - 1)
            shift = builder.choose(
                extent.at_most(segment) > _WORTH_ALIGNING // size - 1, to_line // size, 0
            )
        begin = Counter(builder, builder.choose(position > 0, shift, 0))
        end = (extent - position).at_most(segment + shift)
        with builder.as_long_as(lambda: begin.get() < end):
            first = begin.get()
            begin.set(builder.choose(first < shift, shift, end))
            rows = accesses, [a + first * step for a, step in zip(addresses, strides)], strides
            inputs = reading(lanes, program.inputs, *rows)
            outputs = writing(lanes, program.outputs, *rows)
            run_streams(lanes, partial(lanes.run, program), inputs, outputs, begin.get() - first)
    return builder.finish()


def _rows_source(width: int, program: Program, accesses: Sequence[Access], target: Target) -> str:
    """The kernel whose unit of work is a row of more than half of `width` elements.

    A vector has a half from each end of the row. They may overlap, and reach nothing outside it.
    """
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    lanes, half = (Lanes(builder, target, each) for each in (width, width // 2))
    count, every = len(accesses), range(width)
    origins = [operands[i] + words[2 + i] for i in range(count)]
    strides = [words[2 + count + i] for i in range(count)]
    to_back = [
        0 if kind is Access.REPEATED else (words[0] - half.width) * stride
        for kind, stride in zip(accesses, strides)
    ]
    with walk(builder, words + 8 * (2 + 2 * count), origins, start, stop) as front:
        ends = front, [address + step for address, step in zip(front, to_back)]
        halves = (read_all(reading(half, program.inputs, accesses, at, strides)) for at in ends)
        parts = zip(program.parameters, *halves)
        results = lanes.run(
            program, [lanes.shuffle(half.type(x.dtype), a, b, every) for x, a, b in parts]
        )
        for at, picks in zip(ends, (every[: half.width], every[half.width :])):
            found = zip(program.results, results)
            write_all(
                writing(half, program.outputs, accesses, at, strides),
                [lanes.shuffle(lanes.type(x.dtype), y, "poison", picks) for x, y in found],
            )
    return builder.finish()
