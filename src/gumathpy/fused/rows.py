"""Turns a traced gufunc's stages into kernels, for one call."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..dtypes import BOOL, WEAK_DEFAULTS
from ..expr.reducer import Reducer
from ..plan.device import Device, Kernel
from ..plan.form import IMMEDIATE, Form
from ..plan.layout import Axis, elementwise_layout
from ..plan.passes import Pipeline
from ..plan.reduction import ReductionLayout, reduction_layout
from ..plan.shapes import dense_strides
from ..ufuncs.gufunc import Binding
from .stages import Stages
from .tape import Slot
from .tracing import TracedRow

_stages = lru_cache(maxsize=1024)(Stages)


def kernel_for(row: TracedRow, binding: Binding) -> Kernel:
    _, device, fit, given = binding
    tape, nin = row.tape, len(row.tape.inputs)
    inputs = [Form(IMMEDIATE, BOOL, (), ()) if f.dtype in WEAK_DEFAULTS else f for f in given[:nin]]
    parameters = [Form(IMMEDIATE, slot.dtype, (), ()) for slot in tape.parameters]
    forms = [*inputs, *parameters, *given[nin:]]
    types = tuple(form.dtype for form in forms)
    stages = _stages(tape, types[: -len(tape.outputs)], types[-len(tape.outputs) :])

    # The loops, and how far each operand steps along its own core dimension.
    splits = [fit.split(position, form) for position, form in enumerate(given)]
    strides = [(*split.loop, *(split.core or (0,))) for split in splits]
    strides[nin:nin] = [(0,) * (len(fit.loop) + 1)] * len(parameters)
    leader = next((i for i, slot in enumerate(tape.inputs) if slot.core), 0)
    names = fit.signature.names
    layout = reduction_layout((*fit.loop, fit.sizes[names[0]]), strides, [len(fit.loop)], leader)

    kernel = None
    if (staged := stages.in_registers) is not None:
        kernel = device.rowwise(staged, forms, layout)
    if kernel is None:
        steps = [each[-1] for each in strides]
        kernel = _in_passes(device, stages, forms, layout, steps, fit.sizes)
    launch, sizes = kernel.launch, [fit.sizes[name] for name in names]
    if not tape.scalars and not parameters:
        return kernel

    def with_parameters(*operands: Any) -> None:
        launch(*tape.with_parameters(operands[:nin], sizes), *operands[nin:])

    return kernel._replace(launch=with_parameters)


def _in_passes(
    device: Device,
    stages: Stages,
    forms: Sequence[Form],
    layout: ReductionLayout,
    steps: Sequence[int],
    sizes: Mapping[str, int],
) -> Kernel:
    (extent, strides), *inner = layout.outer
    pipelines = []

    def for_trips(count: int) -> Callable[..., object]:
        pipelines.append(
            _pipeline(device, stages, forms, [Axis(count, strides), *inner], steps, sizes)
        )
        return pipelines[-1]

    touched = sum(f.dtype.itemsize for f, step in zip(forms, steps) if step) * max(sizes.values())
    launch = device.in_blocks(for_trips, forms, layout.outer[0], touched * layout.count // extent)
    return pipelines[0].as_kernel()._replace(launch=launch)


def _pipeline(
    device: Device,
    stages: Stages,
    forms: Sequence[Form],
    loops: Sequence[Axis],
    steps: Sequence[int],
    sizes: Mapping[str, int],
) -> Pipeline:
    pipeline, shape = Pipeline(device, forms), tuple(axis.extent for axis in loops)
    strides = {i: (*(axis.strides[i] for axis in loops), step) for i, step in enumerate(steps)}
    numbers: dict[Slot | int, int] = {slot: i for i, slot in enumerate(stages.operands)}
    numbers |= dict(enumerate(range(len(stages.operands), len(forms))))
    for worker, core, reads, writes in stages.passes:
        for slot in writes:
            if isinstance(slot, Slot):
                dense = dense_strides(shape, slot.dtype.itemsize)
                numbers[slot] = pipeline.temporary(Form(device.name, slot.dtype, shape, dense))
                strides[numbers[slot]] = (*dense, 0)
        used = [numbers[slot] for slot in (*reads, *writes)]
        extents, walked = (*shape, sizes[core] if core else 1), [strides[i] for i in used]
        if isinstance(worker, Reducer):
            pipeline.add_reduction(worker, used, reduction_layout(extents, walked, [len(shape)]))
        elif extents[-1]:
            pipeline.add_elementwise(worker, used, elementwise_layout(extents, walked))
    return pipeline
