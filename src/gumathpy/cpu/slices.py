"""The loop round a program that walks a core slice itself. Each lane takes a slice."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from ..dtypes import INT64
from ..expr import Program
from ..plan.device import Kernel, Scratch
from ..plan.form import Form
from ..plan.layout import Axis, Layout, merged
from . import compiler, launcher
from .ir import Builder
from .lower import Lanes
from .streams import Access, Stream, reading, run_streams
from .target import Target, host
from .walk import walk, walk_table

_LEAST_SLICES = 4
"""Fewer are quicker one at a time, with no gathers."""
_MOST_SCRATCH = 1 << 26


def slices(program: Program, forms: Sequence[Form], layout: Layout, scratch: Scratch) -> Kernel:
    """See `Device.slices`."""
    axes = sorted(layout.axes, key=lambda axis: axis.extent >= _LEAST_SLICES)
    *outer, inner = axes
    width = host().register_bytes // INT64.itemsize
    if inner.extent < _LEAST_SLICES or width * scratch.bytes > _MOST_SCRATCH:
        width = 1
    accesses = tuple(Access.of(form, step, 2) for form, step in zip(forms, inner.strides))
    vectors = Axis(-(-inner.extent // width), tuple(width * s for s in (*inner.strides, 1)))
    loops = merged([*(Axis(n, (*steps, 0)) for n, steps in outer), vectors], len(forms) + 1)
    source = partial(slices_source, program, accesses, scratch, width, host())
    launch = launcher.bind(
        compiler.function(program, (accesses, width), source),
        forms,
        [inner.extent, *layout.offsets, *inner.strides, *walk_table(loops)],
        units=math.prod(axis.extent for axis in loops),
        nanoseconds=layout.size * launcher.element_time(program) * (_LEAST_SLICES + 4 / width),
    )
    return Kernel(launch, f"{width} slice(s) at a time", source)


def slices_source(
    program: Program, accesses: Sequence[Access], scratch: Scratch, width: int, target: Target
) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    lanes, count = Lanes(builder, target, width), len(accesses)
    lanes.walks_slices = True
    origins = [operands[i] + words[1 + i] for i in range(count)]
    strides = [words[1 + count + i] for i in range(count)]
    first = lanes.splat_word(builder.buffer(width * scratch.bytes), INT64)
    cells = builder.let(f"add {lanes.type(INT64)} {first}, {lanes.ramp(INT64, scratch.cell)}")
    private = Stream([cells, lanes.constant(width * scratch.cell, INT64)])
    table = words + 8 * (1 + 2 * count)
    with walk(builder, table, [*origins, builder.word(0)], start, stop) as (*addresses, position):
        inputs = [*reading(lanes, program.inputs[:count], accesses, addresses, strides), private]
        left = (words[0] - position).at_most(width)
        run_streams(lanes, partial(lanes.run, program), inputs, [], left)
    return builder.finish()
