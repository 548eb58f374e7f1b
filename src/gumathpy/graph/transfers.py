"""Copies of whole arrays, within a device and between devices. They run at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ..backends import HOST, get_device
from ..dtypes import UINT8
from ..plan.buffers import Buffer
from ..plan.cache import plans, remember
from ..plan.device import Device, Kernel, Memory, Operand
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import CallOut, copying
from ..plan.shapes import is_dense
from .wrapper import new_form

Conversion = Callable[[Any], Any]


def allocate(form: Form) -> Memory:
    """A new, uninitialised array."""
    return get_device(form.device).allocate(form)


def dense_like(form: Form, device: Device) -> Form:
    return new_form(device.name, form.dtype, form.shape, form.axis_order)


def transfer(x: Operand, form: Form, device: Device) -> tuple[Memory, Form]:
    """A dense copy on `device`, with the axes in the same order in memory."""
    target = dense_like(form, device)
    copy_into(x, form, result := allocate(target), target)
    return result, target


def copy_into(x: Operand, form: Form, y: Operand, target: Form) -> None:
    """Between devices, `target` must be `dense_like(form)`."""
    home, device = get_device(form.device), get_device(target.device)
    if form.size == 0:
        return
    if home is device:
        key = copying, form, target
        kernel = plans.get(key) or remember(key, copying(form.dtype).kernel(home, (form, target)))
        kernel.launch(x, y)
        return
    if not is_dense(form.shape, form.strides, form.dtype.itemsize, form.axis_order):
        x, form = transfer(x, form, home)
    if device is HOST:
        home.download(x, HOST.view(y, target.dtype, target.shape, target.strides))
    else:
        x, form = (x, form) if home is HOST else transfer(x, form, HOST)
        device.upload(HOST.view(x, form.dtype, form.shape, form.strides), y)


@cache
def moving(device: str) -> CallOut:
    """The operation that copies an array from another device."""

    def bind(_: Device, forms: Sequence[Form]) -> Kernel:
        source, target = forms
        return Kernel(lambda x, y: copy_into(x, source, y, target), "copy", lambda: "")

    return CallOut(f"the copy to {device}", bind, is_total=True)


def compact(form: Form) -> Form:
    """`form`, with what broadcasting repeats taken once."""
    steps = form.strides_for(len(form.shape))
    shape = tuple(n if step else min(n, 1) for n, step in zip(form.shape, steps))
    return form.laid_out(shape, form.strides)


def is_one_value(form: Form) -> bool:
    """Whether a kernel can take the array by value."""
    return form.device == HOST.name and compact(form).size == 1


def by_value(x: Operand, form: Form) -> bytes:
    return bytes(HOST.view(x, form.dtype, (), ()).tobytes())


def spread(form: Form, dense: Form) -> Form:
    """A copy of `compact(form)` whose form is `dense`, broadcast again."""
    return shared_form(dense.device, form.dtype, form.shape, dense.strides_for(len(form.shape)))


def private_copy(form: Form, device: Device) -> tuple[Conversion, Form]:
    """How to give a kernel on `device` its own copy of an input, and the form that it will have.

    What broadcasting repeats is copied once, and a single host value is passed by value.
    """
    if is_one_value(form):
        return lambda x: by_value(x, form), immediate(form)
    once = compact(form)
    return lambda x: transfer(x, once, device)[0], spread(form, dense_like(once, device))


def immediate(form: Form) -> Form:
    return shared_form(IMMEDIATE, form.dtype, form.shape, (0,) * len(form.shape))


def to_device(form: Form, device: Device) -> tuple[Conversion | None, Form]:
    """`private_copy` for an input that is not on `device`; nothing for one that is."""
    return (None, form) if form.device in (device.name, IMMEDIATE) else private_copy(form, device)


def cloned(buffer: Buffer) -> Buffer:
    """A copy of a buffer in which every element has the same offset."""
    form, device = buffer.form, get_device(buffer.form.device)
    low, high = form.span
    lead = (form.misalignment + low) % device.alignment
    raw = allocate(new_form(device.name, UINT8, (lead + high - low,)))
    copy = Buffer(device.view(raw, form.dtype, form.shape, form.strides, lead - low), form)
    restore(copy, buffer)
    return copy


def restore(buffer: Buffer, clone: Buffer) -> None:
    """Give `buffer` the elements of `clone`."""
    buffer.reach = None
    copy_into(clone.memory, form := compact(buffer.form), buffer.memory, form)
