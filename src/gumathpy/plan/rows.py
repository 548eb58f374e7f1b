"""The kernel of a body that reduces or scans rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..expr.reducer import Reducer
from .device import Device, Kernel
from .form import Form
from .layout import Axis, elementwise_layout
from .packing import packed, packing_for_rows
from .passes import Pipeline, reduction, scan
from .reduction import ReductionLayout, reduction_layout
from .shapes import Shape, dense_strides
from .stages import Pass, passes_of, stages_of
from .terms import Body


def row_kernel(device: Device, body: Body, forms: Sequence[Form], row: Sequence[int]) -> Kernel:
    """`forms` are the operands, then the outputs, each with an axis for every loop."""
    shape = forms[-1].shape
    strides = [form.strides_for(len(shape)) for form in forms]
    layout = reduction_layout(shape, strides, row)
    if inner := packing_for_rows(forms, layout, row):
        return packed(device, forms, inner, partial(row_kernel, device, body, row=row))
    stages, count = stages_of(body), len(body.operands)
    along = tuple(any(steps[loop] for loop in row) for steps in strides)
    if stages.stages and len(layout.reduced) == 1 and along[0]:
        kernel = device.rowwise(lambda: stages.in_registers, along, forms, layout)
        if kernel is not None:
            return kernel
    keeps = device.works_in_blocks and device.holds(layout.length, layout.across)
    return _in_passes(device, body, passes_of(stages, along[count:], keeps), forms, layout)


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
