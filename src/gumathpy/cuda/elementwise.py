"""Chooses the elementwise loop for a layout."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..expr import Program
from ..plan.form import ALIGNMENT, IMMEDIATE, Form
from ..plan.layout import Axis, Layout
from .launch import Code, Hardware, Launch
from .operands import Settings, Walked, axes_words, needs_long_offsets, operands_type

THREADS = 256
BYTES_IN_FLIGHT = 32
"""What each thread should move, reads and writes together, to hide the memory's latency."""
MOST_INSTRUCTIONS = 1200
"""Elements are taken together only while the straight-line code stays about this short."""

TABLE_BYTES = 2 << 16
TABLE_THREADS = 1024
TABLE_UNROLL = 4
TABLE_LEAST_COST = 12
TABLE_LEAST_SIZE = 1 << 22
"""Below this many elements, copying the table to each multiprocessor costs more than it saves."""


def elementwise(
    program: Program, forms: Sequence[Form], layout: Layout, hardware: Hardware
) -> Launch:
    """See `Device.elementwise`."""
    *outer, inner = layout.axes
    walked = [
        Walked(form, layout.offsets[i], inner.strides[i], [axis.strides[i] for axis in outer])
        for i, form in enumerate(forms)
    ]
    lanes = _lanes(program, walked, inner.extent if outer else 0)
    accesses = [operand.access(lanes) for operand in walked]
    axes = [*outer, Axis(inner.extent // lanes, tuple(lanes * step for step in inner.strides))]
    items, leftover = math.prod(axis.extent for axis in axes), inner.extent % lanes

    tabulated = accesses == ["vector", "vector"] and _suits_table(program, layout, hardware)
    threads = TABLE_THREADS if tabulated else THREADS
    unroll = TABLE_UNROLL if tabulated else _unroll(program, walked, lanes)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, layout.size),
        count=len(forms),
        rank=len(axes),
        lanes=lanes,
        unroll=unroll,
        threads=threads,
        Function="::Function",
        Inputs=operands_type(program.inputs, accesses),
        Outputs=operands_type(program.outputs, accesses, len(program.inputs)),
    )
    functions = (("Function", program),)
    words = [*layout.offsets, *inner.strides, items, leftover, *axes_words(axes)]
    description = f"{', '.join(accesses)}; {unroll} x {lanes} elements a thread"
    if tabulated:
        body, setup = "run_tabulated(call);", "fill_table<Function>();"
        code = Code("tabulated.cuh", functions, settings, "Elementwise", body, setup)
        blocks = hardware.multiprocessors
        return Launch(code, f"table; {description}", blocks, threads, words, TABLE_BYTES)
    code = Code("elementwise.cuh", functions, settings, "Elementwise", "call.run(blockIdx.x);")
    return Launch(
        code, description, -(-(items + bool(leftover)) // (threads * unroll)), threads, words
    )


def _lanes(program: Program, walked: Sequence[Walked], row: int) -> int:
    """How many neighbours a thread takes. They must divide `row`, and be stored as one vector."""
    lanes = ALIGNMENT // max(
        operand.form.dtype.itemsize for operand in walked if operand.step or operand is walked[-1]
    )
    outputs = walked[len(program.inputs) :]
    while lanes > 1 and (
        row % lanes
        or lanes * program.cost > MOST_INSTRUCTIONS
        or any(operand.access(lanes) != "vector" for operand in outputs)
    ):
        lanes //= 2
    return lanes


def _unroll(program: Program, walked: Sequence[Walked], lanes: int) -> int:
    moved = lanes * sum(
        x.form.dtype.itemsize for x in walked if x.form.device != IMMEDIATE and x.step
    )
    wanted = -(-BYTES_IN_FLIGHT // max(moved, 4))
    return max(min(wanted, MOST_INSTRUCTIONS // (lanes * max(program.cost, 1))), 1)


def _suits_table(program: Program, layout: Layout, hardware: Hardware) -> bool:
    return (
        all(dtype.itemsize == 2 for dtype in program.inputs + program.outputs)
        and program.cost >= TABLE_LEAST_COST
        and layout.size >= TABLE_LEAST_SIZE
        and hardware.shared_memory >= TABLE_BYTES
    )
