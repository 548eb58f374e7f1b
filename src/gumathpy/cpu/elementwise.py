"""The elementwise loop. A unit of work is a segment: a stretch of the inner loop."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import partial

from ..expr import Program
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Axis, Layout, merged
from . import compiler, launcher
from .ir import LINE, Builder, Counter
from .lower import Lanes
from .rows import SHORT, as_rows, rows_source
from .streams import Access, reading, run_streams, writing
from .target import Target, host
from .walk import walk, walk_table

_SEGMENT = 16384
_TILE = 256
"""The length of a segment when the next segments will use the same cache lines."""
_ALIASING, _ALIASED_TILE = 2048, 32
"""At multiples of this stride, lines fall in few sets of the cache, and fewer of them stay."""
_LONG_WORK = 1024
"""Elements that take this many instructions are worth sharing out in short segments."""
_STRIDED_WIDTH = 16
_TRIVIAL = 4
"""Programs of this cost, such as casts and comparisons, have registers to spare."""
_WORTH_ALIGNING = 16384
"""Bytes of an inner loop. Below this, two partial vectors cost more than split stores."""
_LEAST_UNCACHED = 32 << 20
"""Bytes of an output that will have left the last cache before it is read."""
_MEMORY_BOUND = 16
"""A program of more work gains nothing by faster stores."""


def elementwise(program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
    """See `Device.elementwise`."""
    inner, segment, outer = layout.axes[-1], 0, layout.axes[:-1]
    accesses = Access.along(inner, forms, len(program.outputs))
    if rows := as_rows(program, accesses, layout, _width(program, accesses, host())):
        source = partial(rows_source, program, accesses, rows, host())
        variant: Hashable = accesses, rows
        how = "whole rows; "
    else:
        inner, segment, outer = _segments(layout, _SEGMENT if program.work < _LONG_WORK else _TILE)
        accesses = Access.along(inner, forms, len(program.outputs))
        nontemporal = _is_nontemporal(program, layout, min(inner.extent, segment))
        source = partial(elementwise_source, program, accesses, host(), nontemporal=nontemporal)
        variant = (accesses, "nontemporal") if nontemporal else accesses
        how = "non-temporal stores; " * nontemporal
    words = [inner.extent, segment, *layout.offsets, *inner.strides, *walk_table(outer)]
    launch = launcher.bind(
        compiler.function(program, variant, source),
        forms,
        words,
        units=math.prod(axis.extent for axis in outer),
        nanoseconds=layout.size * launcher.element_time(program),
    )
    return Kernel(launch, how + ", ".join(kind.value for kind in accesses), source)


def elementwise_code(program: Program, accesses: tuple[Access, ...]) -> compiler.Code:
    return compiler.function(
        program, accesses, partial(elementwise_source, program, accesses, host())
    )


def _segments(layout: Layout, longest: int) -> tuple[Axis, int, tuple[Axis, ...]]:
    """The inner loop, the length of its segments, and the loops over segments.

    Those have one more stride than there are operands: the position along the inner loop.
    """
    *outer, inner = layout.axes
    tiled = []
    if (
        len(outer) > 1
        and inner.extent * outer[-1].extent < min(4 * SHORT, outer[-2].extent)
        and max(inner.extent, outer[-1].extent) < SHORT
    ):
        tiled, inner = [outer.pop(), inner], outer.pop()
    elif outer and inner.extent < min(SHORT, outer[-1].extent):
        tiled, inner = [inner], outer.pop()
    elif (crossing := layout.crossing_axis()) is not None:
        tiled = [outer.pop(crossing)]
    segment = _TILE if tiled else longest
    if tiled and any(stride and stride % _ALIASING == 0 for stride in inner.strides):
        segment = _ALIASED_TILE
    blocks = Axis(-(-inner.extent // segment), tuple(segment * s for s in (*inner.strides, 1)))
    before, after = ([Axis(n, (*strides, 0)) for n, strides in axes] for axes in (outer, tiled))
    return inner, segment, merged([*before, blocks, *after], len(blocks.strides))


def _is_nontemporal(program: Program, layout: Layout, segment: int) -> bool:
    """Not for several outputs, which take up to seven times as long if an input lies a little
    behind them, modulo 4 KiB."""
    size, *others = (dtype.itemsize for dtype in program.outputs)
    is_large = layout.size * size >= _LEAST_UNCACHED and segment * size >= _WORTH_ALIGNING
    waits_for_memory = is_large and program.work <= _MEMORY_BOUND
    return waits_for_memory and not others and host().gains_by_nontemporal_stores


def _width(program: Program, accesses: Sequence[Access], target: Target) -> int:
    """Two registers to a value, so that two chains of arithmetic are in flight."""
    width = 2 * target.register_bytes // program.widest
    if Access.STRIDED in accesses:
        return min(width, _STRIDED_WIDTH)
    if program.cost <= _TRIVIAL:  # narrowing is cheapest when it fills a register
        width = max(width, min(target.register_bytes // program.outputs[-1].itemsize, 4 * width))
    return width


def elementwise_source(
    program: Program, accesses: Sequence[Access], target: Target, *, nontemporal: bool = False
) -> str:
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
            to_line = (builder.word(0) - addresses[widest]) & (LINE - 1)
            shift = builder.choose(
                extent.at_most(segment) > _WORTH_ALIGNING // size - 1, to_line // size, 0
            )
        begin = Counter(builder, builder.choose(position > 0, shift, 0))
        end = (extent - position).at_most(segment + shift)
        with builder.as_long_as(lambda: begin.get() < end):
            first = begin.get()
            begin.set(builder.choose(first < shift, shift, end))
            at = [address + first * step for address, step in zip(addresses, strides)]
            inputs = reading(lanes, program.inputs, accesses, at, strides)
            outputs = writing(lanes, program.outputs, accesses, at, strides, nontemporal)
            run_streams(lanes, partial(lanes.run, program), inputs, outputs, begin.get() - first)
    if nontemporal:
        builder.call("llvm.x86.sse.sfence", "void")
    return builder.finish()
