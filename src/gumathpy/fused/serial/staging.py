"""Interleaves slices for a device whose neighbouring threads should touch neighbouring memory.

A thread that walks a contiguous row uses a little of each line that it fetches. Two more passes at
full bandwidth cost far less.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...graph.wrapper import new_form
from ...plan.device import Device, Kernel
from ...plan.form import Form
from ...plan.operations import copying

LEAST_SLICES = 4096
"""With fewer, the lines that they are in stay in the caches."""
_LEAST_BYTES = 128


def interleaved(form: Form, core: Sequence[int], slices: int) -> Form | None:
    """The layout with the `core` axes slowest, if that is worth a copy."""
    core = [axis % len(form.shape) for axis in core]
    size = math.prod(form.shape[axis] for axis in core)
    if slices < LEAST_SLICES or size * form.dtype.itemsize < _LEAST_BYTES or form.repeats:
        return None
    fastest = [axis for axis in form.axis_order if form.shape[axis] > 1][-1]
    if form.size < slices * size or fastest not in core:
        return None
    order = [*core, *(axis for axis in range(len(form.shape)) if axis not in core)]
    return new_form(form.device, form.dtype, form.shape, order)


def staged(
    device: Device,
    bind: Callable[[Sequence[Form]], Kernel],
    forms: Sequence[Form],
    layouts: Mapping[int, Form],
    inputs: int,
) -> Kernel:
    """`bind`'s kernel, run on copies of the operands that have `layouts`."""
    kernel = bind([layouts.get(position, form) for position, form in enumerate(forms)])
    copies = {}
    for position, layout in layouts.items():
        ends = [forms[position], layout][:: 1 if position < inputs else -1]
        allocate = device.allocator(layout.dtype, layout.shape, layout.strides)
        copies[position] = allocate, copying(layout.dtype).kernel(device, ends).launch

    def launch(*operands: Any) -> None:
        own = list(operands)
        for position, (allocate, copy) in copies.items():
            own[position] = allocate()
            if position < inputs:
                copy(operands[position], own[position])
        kernel.launch(*own)
        for position, (_, copy) in copies.items():
            if position >= inputs:
                copy(own[position], operands[position])

    return Kernel(launch, f"{kernel.loop}, on interleaved copies", kernel.source)
