"""The loop over patches, for a layout in which inputs are shifted views of one array."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from ..expr import Program
from ..plan.form import ALIGNMENT, Form
from ..plan.layout import Axis, Layout
from ..plan.reduction import power_of_two_above
from ..plan.stencils import covered, shifts
from .launch import Code, Launch
from .lower import stored_type
from .operands import (
    Settings,
    accesses_for,
    alike_type,
    axes_words,
    needs_long_offsets,
    operands_type,
)

ROWS = 4
THREADS, WIDEST = 128, 32
"""In a block; and how many of them lie side by side."""
LEAST_SIZE = 1 << 18
"""With fewer elements, a thread for each patch would leave the GPU idle."""
MOST_INSTRUCTIONS = 8192
"""Of a patch, before the compiler has merged those that are alike."""
MOST_LOADS = 0.75
"""Of those that the plain loop would take."""


def patches(program: Program, forms: Sequence[Form], layout: Layout) -> Launch | None:
    """The launch, or None if patches would not help."""
    if not layout.arrays or len(layout.axes) < 2 or layout.size < LEAST_SIZE:
        return None
    *outer, down, along = layout.axes
    inputs, outputs = range(len(program.inputs)), range(len(program.inputs), len(forms))
    lanes = ALIGNMENT // max(form.dtype.itemsize for form, x in zip(forms, along.strides) if x)
    while True:
        accesses = accesses_for(forms, [*outer, down], along.strides, lanes, layout.offsets)
        is_whole = along.extent % lanes == 0 and all(accesses[i] == "vector" for i in outputs)
        if lanes == 1 or (is_whole and ROWS * lanes * program.cost <= MOST_INSTRUCTIONS):
            break
        lanes //= 2
    if down.extent < 2 * ROWS or ROWS * lanes * program.cost > MOST_INSTRUCTIONS:
        return None

    def view(i: int) -> tuple[object, int, int, int]:
        array, offset = layout.arrays[i]
        is_dense = along.strides[i] == forms[i].dtype.itemsize
        is_shiftable = is_dense and accesses[i] in ("vector", "strided")
        name = (array, forms[i].dtype, *(axis.strides[i] for axis in outer)) if is_shiftable else i
        return name, offset + layout.offsets[i], down.strides[i], along.strides[i]

    found = shifts(map(view, inputs))
    sizes = Counter(shift.anchor for shift in found)
    stencil = {i: shift for i, shift in enumerate(found) if sizes[shift.anchor] > 1}
    loads = covered(list(stencil.values()), ROWS, lanes)
    if loads >= MOST_LOADS * len(stencil) * ROWS * lanes:
        return None

    def stencil_type(most: int) -> str:
        each = []
        for i, (anchor, rows, columns) in stencil.items():
            dtype, start = forms[anchor].dtype, forms[anchor].misalignment + layout.offsets[anchor]
            pitches = (axis.strides[anchor] for axis in (*outer, down))
            whole = math.gcd(most * dtype.itemsize, *pitches) // dtype.itemsize
            numbers = rows, columns, whole, start // dtype.itemsize % whole
            each.append(f"Shifted<{anchor}, {i}, {stored_type(dtype)}, {str(numbers)[1:-1]}>")
        return f"Stencil<{', '.join(each)}>"

    width = min(power_of_two_above(along.extent // lanes), WIDEST)
    pitches, steps = (*down.strides, 1, 0), (*along.strides, 0, 1)
    axes = [Axis(extent, (*strides, 0, 0)) for extent, strides in outer]
    for extent, strides, size in (
        (down.extent, pitches, THREADS // width * ROWS),
        (along.extent, steps, width * lanes),
    ):
        axes.append(Axis(-(-extent // size), tuple(size * stride for stride in strides)))
    origins = (*layout.offsets, 0, 0)
    others = [i for i in inputs if i not in stencil]
    reaches = (  # from an anchor, whose offsets its shifts share
        forms[i].span[1] - forms[i].span[0] + abs(shift.down * down.strides[i])
        for i, shift in stencil.items()
    )
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, max(layout.size, *reaches)),
        count=len(forms),
        rank=len(axes),
        rows=ROWS,
        lanes=lanes,
        width=width,
        threads=THREADS,
        Same=alike_type([origins, *(axis.strides for axis in axes)]),
        Function="::Function",
        WholeStencil="::" + stencil_type(lanes),
        Stencil="::" + stencil_type(1),
        Others=operands_type(forms, accesses, others, others),
        Outputs=operands_type(forms, accesses, outputs),
    )
    words = [*origins, *pitches, *steps, down.extent, along.extent, *axes_words(axes)]
    code = Code(
        "patches.cuh",
        (("Function", program),),
        settings,
        "Patches",
        "call.run(Range<K::rows>{});",
    )
    blocks = math.prod(axis.extent for axis in axes)
    return Launch(code, f"a patch of {ROWS} x {lanes} a thread", blocks, THREADS, words)
