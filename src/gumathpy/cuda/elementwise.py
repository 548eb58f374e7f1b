"""Chooses the elementwise loop for a layout."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..expr import Program
from ..expr.program import Operation
from ..plan.form import ALIGNMENT, IMMEDIATE, Form
from ..plan.layout import Axis, Layout
from .launch import THREADS, Code, Hardware, Launch
from .operands import (
    CROWD,
    Settings,
    accesses_for,
    alike_type,
    axes_words,
    needs_long_offsets,
    operands_type,
)
from .patches import patches
from .tiled import tiled

BYTES_IN_FLIGHT = 32
"""What each thread should move, reads and writes together, to hide the memory's latency."""
MOST_INSTRUCTIONS = 1200
"""Elements are taken together only while the straight-line code stays about this short."""
LONG_PROGRAM, FEW_ELEMENTS = 256, 1 << 17
"""A long kernel on so few elements takes a thread for each, to fill the GPU and compile sooner."""
LONG_FORMULA = 128
"""From this cost, two items share the loads of constants, unless float64 crowds the registers."""
MANY_SCALAR_STEPS = 12
SCALARS_UNROLL = 4
"""Work on scalars alone, such as a key schedule, is done once a thread. More items share it."""

_RUN = "call.run(blockIdx.x);"

TABLE_BYTES = 2 << 16
TABLE_THREADS = 1024
TABLE_UNROLL = 3
TABLE_LEAST_COST = 12
TABLE_LEAST_SIZE = 1 << 22
"""Below this many elements, copying the table to each multiprocessor costs more than it saves."""


def elementwise(
    program: Program, forms: Sequence[Form], layout: Layout, hardware: Hardware
) -> Launch:
    """See `Device.elementwise`."""
    is_plain = not (program.is_partial or program.has_long_loops)
    if launch := is_plain and (tiled(program, forms, layout) or patches(program, forms, layout)):
        return launch
    *outer, inner = layout.axes
    is_crowded = sum(form.device != IMMEDIATE or form.counts for form in forms) >= CROWD
    is_small = (is_crowded or program.cost > LONG_PROGRAM) and layout.size < FEW_ELEMENTS
    lanes = 1 if program.has_long_loops or is_small else _lanes(program, forms, layout)
    accesses = accesses_for(forms, outer, inner.strides, lanes, layout.offsets)
    axes = [*outer, Axis(inner.extent // lanes, tuple(lanes * step for step in inner.strides))]
    items, leftover = math.prod(axis.extent for axis in axes), inner.extent % lanes

    tabulated = is_plain and accesses == ["vector"] * 2 and _suits_table(program, layout, hardware)
    threads = TABLE_THREADS if tabulated else THREADS
    unroll = (
        TABLE_UNROLL if tabulated else 1 if is_small else _unroll(program, forms, layout, lanes)
    )
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, layout.size),
        count=len(forms),
        rank=len(axes),
        lanes=lanes,
        unroll=unroll,
        threads=threads,
        Same=alike_type(
            [layout.offsets, *(axis.strides for axis in axes)],
            is_wanted=is_crowded and not is_small,
        ),
        Function="::Function",
        Inputs=operands_type(forms, accesses, range(len(program.inputs))),
        Outputs=operands_type(forms, accesses, range(len(program.inputs), len(forms))),
    )
    functions = (("Function", program),)
    words = [*layout.offsets, *inner.strides, items, leftover, *axes_words(axes)]
    description = f"{', '.join(accesses)}; {unroll} x {lanes} elements a thread"
    if tabulated:
        body, setup = "run_tabulated(call);", "fill_table<Function>();"
        code = Code("tabulated.cuh", functions, settings, "Elementwise", body, setup)
        blocks = hardware.multiprocessors
        return Launch(code, f"table; {description}", blocks, threads, words, TABLE_BYTES)
    code = Code("elementwise.cuh", functions, settings, "Elementwise", _RUN)
    return Launch(
        code, description, -(-(items + bool(leftover)) // (threads * unroll)), threads, words
    )


def one_a_thread(program: Program, forms: Sequence[Form], rank: int) -> Launch:
    """The loop for aligned operands of any strides. Only the count of its words is right."""
    accesses = ["immediate" if form.device == IMMEDIATE else "strided" for form in forms]
    settings = Settings.of(
        long_offsets=True,
        count=len(forms),
        rank=rank,
        lanes=1,
        unroll=1,
        threads=THREADS,
        Same="Alike<>",
        Function="::Function",
        Inputs=operands_type(forms, accesses, range(len(program.inputs))),
        Outputs=operands_type(forms, accesses, range(len(program.inputs), len(forms))),
    )
    code = Code("elementwise.cuh", (("Function", program),), settings, "Elementwise", _RUN)
    return Launch(code, "", 0, THREADS, [0] * (2 * len(forms) + 2 + rank * (3 + len(forms))))


def _moving_sizes(forms: Sequence[Form], layout: Layout) -> list[int]:
    steps = layout.axes[-1].strides
    sizes = [form.dtype.itemsize for form, step in zip(forms, steps) if step and not form.counts]
    return sizes or [ALIGNMENT]


def _lanes(program: Program, forms: Sequence[Form], layout: Layout) -> int:
    """How many neighbours a thread takes. They must divide a row, and be stored as one vector."""
    *outer, inner = layout.axes
    lanes = ALIGNMENT // max(_moving_sizes(forms, layout))
    while lanes > 1:
        accesses = accesses_for(forms, outer, inner.strides, lanes, layout.offsets)
        stored_whole = set(accesses[len(program.inputs) :]) == {"vector"}
        divides = not outer or inner.extent % lanes == 0
        if stored_whole and divides and lanes * program.cost <= MOST_INSTRUCTIONS:
            break
        lanes //= 2
    return lanes


def _unroll(program: Program, forms: Sequence[Form], layout: Layout, lanes: int) -> int:
    if program.has_long_loops:
        return 1
    moved = lanes * sum(_moving_sizes(forms, layout))
    wanted = -(-BYTES_IN_FLIGHT // max(moved, 4))
    most = MOST_INSTRUCTIONS
    if _scalar_steps(program, forms) >= MANY_SCALAR_STEPS:
        wanted, most = max(wanted, SCALARS_UNROLL), 2 * most
    elif program.cost >= LONG_FORMULA and program.widest <= 4:
        wanted, most = max(wanted, 2), 2 * most
    return max(min(wanted, most // (lanes * max(program.cost, 1))), 1)


def _scalar_steps(program: Program, forms: Sequence[Form]) -> int:
    """How many operations, outside loops and branches, depend on no array."""
    parts = [form for form, t in zip(forms, program.inputs) for _ in range(1 + (t.kind == "c"))]
    varying = {x for x, f in zip(program.parameters, parts) if f.device != IMMEDIATE or f.counts}
    uniform, count = set(program.parameters) - varying, 0
    for step in program.steps:
        if isinstance(step, Operation) and uniform.issuperset(step.arguments):
            uniform.add(step.result)
            count += bool(step.arguments)
    return count


def _suits_table(program: Program, layout: Layout, hardware: Hardware) -> bool:
    return (
        all(dtype.itemsize == 2 for dtype in program.inputs + program.outputs)
        and program.cost >= TABLE_LEAST_COST
        and layout.size >= TABLE_LEAST_SIZE
        and hardware.shared_memory >= TABLE_BYTES
    )
