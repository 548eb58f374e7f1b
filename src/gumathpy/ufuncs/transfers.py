"""Copies of whole arrays, within a device and between devices."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from ..backends import get_device
from ..cpu.device import CPU
from ..expr.reducer import identity
from ..interop.operands import new_form
from ..plan.device import Device, Memory
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import elementwise_layout
from ..plan.overlap import overlaps
from ..plan.shapes import is_dense

Conversion = Callable[[Memory], Memory]


def allocate(form: Form) -> Memory:
    """A new, uninitialised array."""
    return get_device(form.device).allocator(form.dtype, form.shape, form.strides)()


def transfer(memory: Memory, form: Form, device: Device) -> tuple[Memory, Form]:
    """A dense copy on `device`, with the axes in the same order in memory."""
    target = new_form(device.name, form.dtype, form.shape, form.axis_order)
    result = allocate(target)
    if form.size == 0:
        return result, target
    home = get_device(form.device)
    if home is device:
        _copier(form, target)(memory, result)
        return result, target
    if not is_dense(form.shape, form.strides, form.dtype.itemsize, form.axis_order):
        memory, form = transfer(memory, form, home)
    if device is CPU:
        home.download(memory, result)
    else:
        device.upload(memory if home is CPU else transfer(memory, form, CPU)[0], result)
    return result, target


def private_copy(form: Form, device: Device) -> tuple[Conversion, Form]:
    """How to give a kernel on `device` its own copy of an input, and the form that it will have.

    What broadcasting repeats is copied once, and a single host value is passed by value.
    """
    steps = form.strides_for(len(form.shape))
    compact = replace(form, shape=tuple(n if step else 1 for n, step in zip(form.shape, steps)))
    if form.device == "cpu" and compact.size == 1 and form.size:
        first = (slice(1),) * len(form.shape) + (...,)
        return lambda x: x[first].tobytes(), shared_form(IMMEDIATE, form.dtype, form.shape, steps)
    dense = new_form(device.name, form.dtype, compact.shape, compact.axis_order)
    home = get_device(form.device)

    def copy(memory: Memory) -> Memory:
        if compact.size != form.size:
            memory = home.view(memory, form.dtype, compact.shape, form.strides)
        return transfer(memory, compact, device)[0]

    return copy, shared_form(device.name, form.dtype, form.shape, dense.strides_for(len(steps)))


def bring(form: Form, device: Device) -> tuple[Conversion | None, Form]:
    """`private_copy` for an input that is not on `device`; nothing for one that is."""
    return (None, form) if form.device in (device.name, IMMEDIATE) else private_copy(form, device)


def readable(
    memory: Memory, form: Form, device: Device, *, written: tuple[Memory, Form]
) -> tuple[Memory, Form]:
    """An input that a kernel on `device` can read while it writes to the array `written`."""
    if form.device == device.name:
        distance = device.distance(memory, written[0])
        if distance is None or not overlaps(form, written[1], distance):
            return memory, form
    copy, form = private_copy(form, device)
    return copy(memory), form


@lru_cache(maxsize=256)
def _copier(source: Form, target: Form) -> Callable[..., object]:
    forms = (source, target)
    layout = elementwise_layout(source.shape, [f.strides_for(len(source.shape)) for f in forms])
    return get_device(source.device).elementwise(identity((source.dtype,)), forms, layout).launch
