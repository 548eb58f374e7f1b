"""The tiled loop, for a layout in which inputs are transposed against the output."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..expr import Program
from ..plan.form import Form
from ..plan.layout import Axis, Layout
from ..plan.reduction import power_of_two_above
from .launch import THREADS, Code, Launch
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type

LEAST_COLUMNS = 32
"""With shorter rows, a block of the plain loop covers enough of them for the caches to do."""
MOST_CROSSED_BYTES = 16
NARROW_LANES = 4
"""Elements of one or two bytes go this many at a time, where the extents allow."""


def tiled(program: Program, forms: Sequence[Form], layout: Layout) -> Launch | None:
    """The launch, or None if tiles would not help."""
    crossing = layout.crossing_axis()
    *outer, inner = layout.axes
    if crossing is None or inner.extent < LEAST_COLUMNS:
        return None
    down, inputs = outer.pop(crossing), range(len(program.inputs))
    crossed = [i for i in inputs if 0 < abs(down.strides[i]) < abs(inner.strides[i])]
    crossed = [i for i in crossed if not forms[i].counts]
    crossed_bytes = sum(forms[i].dtype.itemsize for i in crossed)
    if not 0 < crossed_bytes <= MOST_CROSSED_BYTES:
        return None
    widest = max(form.dtype.itemsize for form in forms)
    side = 64 if max(widest, crossed_bytes) <= 4 and program.cost <= 64 else 32
    rows = min(side, power_of_two_above(down.extent))
    columns = side * side // rows
    divisible = math.gcd(down.extent, inner.extent) % NARROW_LANES == 0
    lanes = NARROW_LANES if widest <= 2 and divisible else 1

    axes = [Axis(extent, (*strides, 0, 0)) for extent, strides in outer]
    for (extent, strides), size, position in ((down, rows, (1, 0)), (inner, columns, (0, 1))):
        axes.append(Axis(-(-extent // size), tuple(size * s for s in (*strides, *position))))
    along = accesses_for(forms, [*outer, down], inner.strides, lanes, layout.offsets)
    downwards = accesses_for(forms, [*outer, inner], down.strides, lanes, layout.offsets)
    straight = [i for i in inputs if i not in crossed]
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, layout.size),
        count=len(forms),
        rank=len(axes),
        lanes=lanes,
        rows=rows,
        columns=columns,
        ragged=bool(down.extent % rows or inner.extent % columns),
        threads=THREADS,
        Function="::Function",
        Crossed=operands_type(forms, downwards, crossed, crossed),
        Straight=operands_type(forms, along, straight, straight),
        Outputs=operands_type(forms, along, range(len(inputs), len(forms))),
    )
    words = [
        *(word for row in (layout.offsets, down.strides, inner.strides) for word in (*row, 0, 0)),
        down.extent,
        inner.extent,
        *axes_words(axes),
    ]
    code = Code("tiled.cuh", (("Function", program),), settings, "Tiled", "call.run();")
    blocks = math.prod(axis.extent for axis in axes)
    return Launch(code, f"tiles of {rows} x {columns}", blocks, THREADS, words)
