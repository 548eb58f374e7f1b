"""`reduceat`: reductions of stretches of one axis."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..backends import device_for
from ..dtypes import INT64, DType
from ..expr import Element, Value, cast, load, select
from ..expr.reducer import LeftFold, Reducer
from ..graph.call import Call
from ..graph.deferring import at_once, moved
from ..graph.ranges import CHECK, WORD, word
from ..graph.transfers import transfer
from ..interop.operands import Wrapper, as_operand, new_form, wrap_result
from ..plan.cache import plans, remember
from ..plan.device import Device, Kernel
from ..plan.form import IMMEDIATE, Form
from ..plan.operations import CallOut, Map
from ..plan.reduction import Pieces, reduction_layout
from .axiswise import Operand, check_out_shape
from .bounds import check_starts
from .indices import integers


def reduce_segments(
    name: str, worker: Reducer | LeftFold, array: Operand, indices: Any, axis: int, out: Any
) -> Any:
    """Reduce from each index up to the next, or just its own element if the next is no greater."""
    starts, listed = integers(name, indices)
    output, target = (None, None) if out is None or out is ... else as_operand(out)
    if (call := plans.get(key := (name, worker, array[1], listed, axis, target))) is None:
        call = remember(key, _call(name, worker, array[1], listed, axis, target))
    length = array[1].shape[axis]
    at_once(CHECK, check_starts, name, starts, listed, length, checks=True)
    (result,) = call.run_into([array[0], *_bounds(starts, listed, length, call.device)], [output])
    return out if target else result


def _call(
    name: str, worker: Reducer | LeftFold, form: Form, listed: Form, axis: int, target: Form | None
) -> Call:
    if len(listed.shape) != 1:
        raise ValueError(f"{name}: the indices must have 1 dimension; got shape {listed.shape}")
    shape = (*form.shape[:axis], listed.size, *form.shape[axis + 1 :])
    check_out_shape(name, target, shape)
    device, present = device_for(name, [form, listed], [target] if target else []), None
    if target is None:
        new = new_form(device.name, worker.outputs[0], shape, form.axis_order)
        target, present = wrap_result(new, [form, listed])
    bounds = _bounds_form(device, listed.size)
    return Call(
        _segmenting(name, worker, axis), device, [form, bounds, bounds], [target], present=[present]
    )


def _bounds_form(device: Device, count: int) -> Form:
    return new_form(device.name, INT64, (count,)).held_by(Wrapper._public)


def _bounds(indices: Any, form: Form, length: int, device: Device) -> Any:
    """Where each stretch starts and stops, as two new arrays."""
    if not isinstance(indices, Wrapper):
        indices = Wrapper._public._of(*transfer(indices, form, device))
    elif form.device != device.name:
        indices = moved(indices, device)
    form = indices._form
    if (call := plans.get(key := (_bounds, form))) is None:
        counters = (
            Form(IMMEDIATE, INT64, form.shape, s, counts=True) for s in (form.strides, (1,))
        )
        aligned = (form.misalignment | form.strides[0]) % form.dtype.itemsize == 0
        op, targets = _bounding(form.dtype, aligned), [_bounds_form(device, form.size)] * 2
        call = remember(key, Call(op, device, [*counters, *[WORD] * 3], targets))
    return call.run(indices, 0, word(form.strides[0]), word(form.size - 1), word(length))


@lru_cache(maxsize=64)
def _bounding(dtype: DType, aligned: bool) -> Map:
    def body(
        address: Value, number: Value, step: Value, last: Value, length: Value
    ) -> list[Element]:
        def index(at: Value, present: Value, most: Value) -> Value:
            # The indices have been checked, but another thread may be changing them.
            found = cast(load(at, present, dtype, aligned=aligned), INT64)
            assert isinstance(found, Value)
            return select(present & (found.bits < most.bits), found, most)

        start = index(address, number <= last, length - 1)
        following = index(address + step, number < last, length)
        return [start, select(start < following, following, start + 1)]

    return Map("the bounds of reduceat", body, (INT64,) * 5, (INT64, INT64))


@lru_cache(maxsize=1024)
def _segmenting(name: str, worker: Reducer | LeftFold, axis: int) -> CallOut:
    """Its inputs are the array, and dense vectors of starts and stops."""

    def bind(device: Device, forms: Sequence[Form]) -> Kernel:
        source, *_, target = forms
        ndim = len(source.shape)
        steps = list(target.strides_for(ndim))
        pieces = Pieces(target.shape[axis], source.shape[axis], (0, steps[axis]), listed=True)
        steps[axis] = 0
        layout = reduction_layout(source.shape, [source.strides_for(ndim), tuple(steps)], [axis])
        if isinstance(worker, LeftFold):
            kernel = device.fold(worker, [source, target], layout, pieces, scans=False)
        else:
            kernel = device.indexer().segments(worker, [source, target], layout, pieces)
        launch = kernel.launch
        return kernel._replace(launch=lambda x, starts, stops, y: launch(x, y, starts, stops))

    return CallOut(name, bind, origin=(worker, axis))
