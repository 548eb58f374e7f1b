"""The kernel of a body that reduces or scans rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..dtypes import UINT8
from ..expr.reducer import Reducer, identity
from .device import Device, Kernel
from .form import ALIGNMENT, Form
from .layout import Axis, elementwise_layout
from .operations import map_kernel
from .passes import Pipeline, reduction, scan
from .reduction import ReductionLayout, reduction_layout
from .shapes import Shape, dense_strides
from .stages import Pass, passes_of, stages_of
from .terms import Body

_WORTH_PACKING = 16
"""Rows that read the same strided elements."""


def row_kernel(device: Device, body: Body, forms: Sequence[Form], row: Sequence[int]) -> Kernel:
    """`forms` are the operands, then the outputs, each with an axis for every loop."""
    shape = forms[-1].shape
    strides = [form.strides_for(len(shape)) for form in forms]
    layout = reduction_layout(shape, strides, row)
    if scattered := _worth_packing(forms, layout):
        return _packed(device, body, forms, row, scattered)
    stages, count = stages_of(body), len(body.operands)
    along = tuple(any(steps[loop] for loop in row) for steps in strides)
    if stages.stages and len(layout.reduced) == 1 and along[0]:
        kernel = device.rowwise(lambda: stages.in_registers, along, forms, layout)
        if kernel is not None:
            return kernel
    keeps = device.works_in_blocks and device.holds(layout.length, layout.across)
    return _in_passes(device, body, passes_of(stages, along[count:], keeps), forms, layout)


def _worth_packing(forms: Sequence[Form], layout: ReductionLayout) -> list[int]:
    (outer, *others), (_, steps) = layout.outer, layout.reduced[-1]
    if others or len(layout.reduced) > 1 or outer.extent < _WORTH_PACKING:
        return []
    return [
        i
        for i, form in enumerate(forms)
        if abs(steps[i]) > form.dtype.itemsize and not outer.strides[i] and not form.counts
    ]


def _packed(
    device: Device, body: Body, forms: Sequence[Form], row: Sequence[int], scattered: list[int]
) -> Kernel:
    """Copy the strided operands that every row reads, so that they lie side by side."""
    shape, packed, offsets = forms[-1].shape, list(forms), [0]
    once = tuple(extent if loop in row else 1 for loop, extent in enumerate(shape))
    order = [*(loop for loop in range(len(shape)) if loop not in row), *row]
    for i in scattered:
        dtype = forms[i].dtype
        packed[i] = Form(device.name, dtype, once, dense_strides(once, dtype.itemsize, order))
        offsets.append(offsets[-1] + -(-packed[i].span[1] // ALIGNMENT) * ALIGNMENT)
    ends = [replace(each[i], shape=once) for each in (forms, packed) for i in scattered]
    copy = map_kernel(device, identity(tuple(forms[i].dtype for i in scattered)), ends)
    kernel = row_kernel(device, body, packed, row)
    allocate = device.allocator(UINT8, (offsets.pop(),), (1,))

    def launch(*operands: Any) -> None:
        start, given = device.address(_memory := allocate()), list(operands)
        for i, offset in zip(scattered, offsets):
            given[i] = start + offset
        copy.launch(*[operands[i] for i in scattered], *[given[i] for i in scattered])
        kernel.launch(*given)

    return kernel._replace(launch=launch, loop=f"{copy.loop}; then {kernel.loop}")


def _in_passes(
    device: Device,
    body: Body,
    passes: Sequence[Pass],
    forms: Sequence[Form],
    layout: ReductionLayout,
) -> Kernel:
    (extent, strides), *inner = layout.outer
    made: list[Kernel] = []

    def for_trips(count: int) -> Callable[..., object]:
        loops = replace(layout, outer=(Axis(count, strides), *inner))
        made.append(_pipeline(device, body, passes, forms, loops))
        return made[-1].launch

    if len(passes) == 1 or not device.works_in_blocks:
        for_trips(extent)
        return made[0]
    steps = zip(forms, layout.reduced[-1].strides, strides)
    sizes = [form.dtype.itemsize for form, step, stride in steps if step and stride]
    touched = max(sum(sizes), 4) * layout.length * layout.count // extent
    launch = device.in_blocks(for_trips, layout.outer[0], touched)
    return made[0]._replace(launch=launch, loop=f"in blocks: {made[0].loop}")


def _pipeline(
    device: Device,
    body: Body,
    passes: Sequence[Pass],
    forms: Sequence[Form],
    loops: ReductionLayout,
) -> Kernel:
    pipeline, axes = Pipeline(device, forms), (*loops.outer, *loops.reduced)
    shape: Shape = tuple(axis.extent for axis in axes)
    outer, row = range(len(loops.outer)), range(len(loops.outer), len(shape))
    once = (*shape[: len(outer)], *(1 for _ in row))
    strides = [tuple(axis.strides[i] for axis in axes) for i in range(len(forms))]
    numbers = {i: i for i in body.operands}
    numbers |= {~i: len(body.operands) + i for i in range(len(body.outputs))}
    for worker, scans, along, reads, writes in passes:
        for term in writes:
            if term >= 0:
                dtype, extents = body.terms[term].dtype, shape if body.terms[term].along else once
                order = (*row, *outer) if loops.across else None
                dense = dense_strides(extents, dtype.itemsize, order)
                numbers[term] = pipeline.temporary(Form(device.name, dtype, extents, dense))
                strides.append(pipeline.forms[-1].strides_for(len(shape)))
        used = [numbers[term] for term in (*reads, *writes)]
        walked, given = [strides[i] for i in used], [pipeline.forms[i] for i in used]
        if isinstance(worker, Reducer):
            make = scan if scans else reduction
            kernel = make(device, worker, given, reduction_layout(shape, walked, row)).as_kernel()
        else:
            layout = elementwise_layout(shape if along else once, walked)
            kernel = device.elementwise(worker, given, layout)
        pipeline.append(kernel, used)
    return pipeline.as_kernel()
