"""Gets and sets the elements that integer arrays and masks pick. No value is converted here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from ..backends import device_for
from ..cpu.device import CPU
from ..interop.operands import as_memory, new_form
from ..plan.device import SKIPPED, Accelerator, Device, Memory
from ..plan.form import Form
from ..plan.layout import axes_of
from ..plan.overlap import overlaps
from ..plan.shapes import Strides, broadcast_shape, dense_strides
from .axiswise import Operand
from .indices import Selection, index_forms, on_host, select
from .transfers import allocate, transfer


def gather(array: Operand, key: Any) -> Operand:
    """`array[key]`, as a new array."""
    memory, form = array
    device = device_for("indexing", [form, *index_forms(key)])
    if device is CPU:
        return as_memory(memory[on_host(key)])
    if form.device != device.name:
        memory, form = transfer(memory, form, device)
    with device.indexing() as xp:
        selection = select(form, key, xp)
    target = new_form(device.name, form.dtype, selection.shape)
    result = allocate(target)
    _copy(device, selection, [(memory, form), (result, target)], gathers=True)
    return result, target


def put(array: Operand, key: Any, values: Operand) -> None:
    """`array[key] = values`, of the same dtype. Of duplicate indices the last one wins."""
    (memory, form), (source, given) = array, values
    device = device_for("assignment", [given, *index_forms(key)], [form])
    if device is CPU:
        memory[on_host(key)] = source
        return
    with device.indexing() as xp:
        shape, first, offsets, *_ = selection = select(form, key, xp)
        if broadcast_shape([shape, given.shape]) != shape:
            raise ValueError(
                f"shape mismatch: a value of shape {given.shape} could not be broadcast to the "
                f"selection's {shape}"
            )
        steps = given.strides_for(len(shape))[first : first + offsets.ndim]
        kinds = {index.dtype.kind for index in index_forms(key)}
        if any(steps) and offsets.size and not (kinds == {"b"} and not isinstance(key, tuple)):
            _skip_overwritten(xp, offsets.reshape(-1))
    if given.device != device.name or overlaps(given, form, device.distance(source, memory) or 0):
        values = transfer(source, given, device)
    _copy(device, selection, [array, values], gathers=False)


def _skip_overwritten(xp: Any, offsets: Memory) -> None:
    order = xp.argsort(offsets, kind="stable")
    ranked = offsets[order]
    offsets[order[:-1]] = xp.where(ranked[:-1] == ranked[1:], SKIPPED, ranked[:-1])


def _copy(
    device: Device, selection: Selection, operands: Sequence[Operand], *, gathers: bool
) -> None:
    shape, first, offsets, strides, grain = selection
    if 0 in shape:
        return
    memories, forms = zip(*operands)
    other: Form = forms[1]
    entries: Strides = (0,) * first + dense_strides(offsets.shape, 1)
    entries += (0,) * (len(shape) - len(entries))
    axes = axes_of(shape, [strides, other.strides_for(len(shape)), entries])
    kernel = cast(Accelerator, device).copy_picked(forms, axes, grain, gathers=gathers)
    kernel.launch(*memories, offsets)
