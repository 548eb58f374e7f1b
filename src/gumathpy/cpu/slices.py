"""The loop round a program that walks a core slice itself. Each lane takes a slice."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from ..dtypes import INT64, DType
from ..expr import Program
from ..plan.device import Kernel, Scratch
from ..plan.form import Form
from ..plan.layout import Axis, Layout, merged
from . import access, compiler, launcher
from .affine import Affine
from .ir import Builder, Word
from .lower import Lanes
from .streams import Access
from .target import Target, host
from .walk import walk, walk_table

_MOST_SCRATCH = 1 << 26
_SLOWNESS = 4
"""A slice's steps wait for each other, where an elementwise loop's overlap."""


def slices(program: Program, forms: Sequence[Form], layout: Layout, scratch: Scratch) -> Kernel:
    """See `Device.slices`. A unit of work is a vector of slices."""
    width = host().register_bytes // INT64.itemsize
    *outer, inner = sorted(layout.axes, key=lambda axis: min(axis.extent, width))
    while width > 1 and (width > inner.extent or width * scratch.bytes > _MOST_SCRATCH):
        width //= 2
    accesses = tuple(Access.of(form, step, 2) for form, step in zip(forms, inner.strides))
    vectors = Axis(inner.extent // width, tuple(width * s for s in (*inner.strides, 1)))
    loops = merged([*(Axis(n, (*steps, 0)) for n, steps in outer), vectors], len(forms) + 1)
    source = partial(slices_source, program, accesses, scratch, width, host())
    launch = launcher.bind(
        compiler.function(program, (accesses, width), source),
        forms,
        [inner.extent, *layout.offsets, *inner.strides, *walk_table(loops)],
        units=math.prod(axis.extent for axis in loops),
        nanoseconds=layout.size * launcher.element_time(program) * _SLOWNESS / width,
    )
    return Kernel(launch, f"{width} slice(s) at a time", source)


def slices_source(
    program: Program, accesses: Sequence[Access], scratch: Scratch, width: int, target: Target
) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    lanes, count = Lanes(builder, target, width), len(accesses)
    origins = [operands[i] + words[1 + i] for i in range(count)]
    strides = [words[1 + count + i] for i in range(count)]
    cells = _counting(lanes, builder.buffer(width * scratch.bytes), scratch.cell)
    cell_step = _counting(lanes, builder.word(width * scratch.cell), 0)
    table = words + 8 * (1 + 2 * count)
    with walk(builder, table, [*origins, builder.word(0)], start, stop) as (*addresses, position):
        # No vector is partial. The last is followed by one that overlaps it, if slices are left.
        left = words[0] - position - width
        shift = builder.choose(left < width, left, 0)
        with builder.counting(shift.at_most(1) + 1) as again:
            places = [at + again * shift * stride for at, stride in zip(addresses, strides)]
            inputs = zip(program.inputs, accesses, places, strides)
            parts = [part for each in inputs for part in _read(lanes, *each)]
            lanes.run(program, [*parts, cells, cell_step])
    return builder.finish()


def _counting(lanes: Lanes, first: Word, step: Word | int) -> str:
    builder, kind = lanes.builder, lanes.type(INT64)
    ramp = builder.let(f"mul {kind} {lanes.splat('i64', step)}, {lanes.ramp(INT64)}")
    vector = builder.let(f"add {kind} {lanes.splat('i64', first)}, {ramp}")
    lanes.affine[vector] = Affine(first, step)
    return vector


def _read(lanes: Lanes, dtype: DType, kind: Access, address: Word, stride: Word) -> list[str]:
    if kind is Access.COUNTING:
        return [_counting(lanes, address, stride)]
    if kind is not Access.REPEATED:
        return access.load(lanes, dtype, address, stride)
    if dtype is INT64:
        return [_counting(lanes, address[0], 0)]
    return access.load_repeated(lanes, dtype, address)
