"""`reduceat`: reductions of stretches of one axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..backends import device_for
from ..expr.reducer import LeftFold, Reducer
from ..graph.transfers import allocate, readable
from ..interop.operands import Wrapper, as_memory, new_form, wrap_result
from ..plan.device import Device, Memory
from ..plan.passes import partials_for, split_layout
from ..plan.reduction import Pieces, ReductionLayout, Steps, power_of_two_above, reduction_layout
from .axiswise import Operand, check_out_shape
from .indices import extremes, integers, on_device


def reduce_segments(
    name: str, worker: Reducer | LeftFold, a: Any, indices: Any, axis: int, out: Any
) -> Any:
    """Reduce from each index up to the next, or just its own element if the next is no greater."""
    array, is_new = as_memory(a), out is None or out is ...
    source, (starts, listed) = array[1], integers(name, indices)
    if len(listed.shape) != 1:
        raise ValueError(f"{name}: the indices must have 1 dimension; got shape {listed.shape}")
    length = source.shape[axis]
    shape = (*source.shape[:axis], listed.size, *source.shape[axis + 1 :])
    output, target = (None, None) if is_new else as_memory(out)
    check_out_shape(name, target, shape)
    device = device_for(name, [source, listed], [target] if target else [])
    with device.indexing() as xp:
        for index in extremes(starts):
            if not 0 <= index < length:
                raise IndexError(f"index {index} out-of-bounds in {name} [0, {length})")
        xp = np if listed.device == "cpu" else xp
        starts = starts.astype(np.int64)
        stops = xp.maximum(xp.concatenate([starts[1:], xp.asarray([length])]), starts + 1)

        if target is None:
            target = new_form(device.name, worker.outputs[0], shape, source.axis_order)
            output = allocate(target)
            held, present = wrap_result(target, [source, listed])
            out = Wrapper._public._of(output, held) if held.container else output
            out = present(output) if present else out
        if target.size:
            memory, form = readable(*array, device, written=(output, target))
            steps = list(target.strides_for(len(shape)))
            step, steps[axis] = steps[axis], 0
            layout = reduction_layout(
                source.shape, [form.strides_for(len(shape)), tuple(steps)], [axis]
            )
            _run(
                device, xp, worker, [(memory, form)], (output, target), layout, step, starts, stops
            )
    return out if is_new else None


def _run(
    device: Device,
    xp: Any,
    worker: Reducer | LeftFold,
    inputs: Sequence[Operand],
    output: Operand,
    layout: ReductionLayout,
    step: int,
    starts: Memory,
    stops: Memory,
) -> None:
    def launch(
        outputs: Sequence[Operand], loops: ReductionLayout, pieces: Pieces, *bounds: Memory
    ) -> None:
        memories, forms = zip(*inputs, *outputs)
        if isinstance(worker, LeftFold):
            kernel = device.fold(worker, forms, loops, pieces, Steps())
        else:
            kernel = device.reduce(
                worker if outputs[0] is output else worker.unfinished, forms, loops, pieces
            )
        kernel.launch(*memories, *(on_device(device, bound) for bound in bounds))

    span = power_of_two_above(int((stops - starts).max()))
    while span > device.listed_span and isinstance(worker, Reducer):
        # Cut each stretch, from its own start, into pieces that are subtrees of its tree.
        piece = device.listed_span
        counts = (stops - starts + (piece - 1)) // piece
        ends = xp.cumsum(counts)
        numbers = xp.arange(int(ends[-1]))
        owners = xp.searchsorted(ends, numbers, side="right")
        firsts = starts[owners] + (numbers - (ends - counts)[owners]) * piece
        partials = partials_for(device, worker, layout, len(numbers))
        states = [(allocate(form), form) for form in partials.forms]
        first, layout = split_layout(layout, len(inputs), partials)
        pieces = Pieces(len(numbers), piece, (0,) * len(inputs) + partials.piece, listed=True)
        launch(states, first, pieces, firsts, xp.minimum(firsts + piece, stops[owners]))
        worker, inputs, starts, stops, span = (
            worker.resumed,
            states,
            ends - counts,
            ends,
            span // piece,
        )
    pieces = Pieces(len(starts), span, (0,) * len(inputs) + (step,), listed=True)
    launch([output], layout, pieces, starts, stops)
