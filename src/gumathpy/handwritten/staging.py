"""Gives a hand-written kernel operands of exactly its types, through copies where they differ."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..dtypes import BOOL, WEAK_DEFAULTS, DType
from ..expr import Element, Program, Value, cast, constant, select, trace
from ..graph.transfers import Conversion
from ..interop.operands import new_form
from ..plan.device import Device, Kernel, Memory
from ..plan.form import IMMEDIATE, Form
from ..plan.layout import elementwise_layout
from ..plan.slices import Slices
from ..scalars import packer
from ..ufuncs.gufunc import Binding


def bind(kernel: Any, binding: Binding, kept: Sequence[bool] | None = None) -> Kernel:
    """With `kept`, the last input is a mask. Where it is false, an output is kept or else is 0."""
    sig, device, fit, given, _ = binding
    nin, forms = len(sig.input_types), list(given)
    conversions: list[tuple[int, Conversion]] = []
    for i, dtype in enumerate(sig.input_types):
        if forms[i].dtype in WEAK_DEFAULTS:
            conversions.append((i, packer(forms[i].dtype, dtype)))
            forms[i] = Form(IMMEDIATE, dtype, (), ())
        has_no_address = forms[i].device == IMMEDIATE and fit.signature.inputs[i]
        if has_no_address or not _is_usable(forms[i], dtype):
            copy, forms[i] = _converted(device, forms[i], dtype)
            conversions.append((i, copy))

    deliveries = []
    for i, dtype in enumerate(sig.output_types, nin):
        target = forms[i]
        if kept is None and _is_usable(target, dtype):
            continue
        forms[i] = new_form(device.name, dtype.working, target.shape, target.axis_order)
        sources = [i] if kept is None else [i, nin - 1]
        keeps = kept is not None and kept[i - nin]
        read = [*(forms[k] for k in sources), *[target] * keeps]
        program = _casting(tuple(form.dtype for form in read), dtype, target.dtype)
        deliver = _elementwise(device, program, [*read, target])
        new = device.allocator(dtype.working, target.shape, forms[i].strides)
        deliveries.append((i, new, deliver, sources, 1 + keeps))

    inner = device.handwritten(kernel, forms, Slices.of(fit, forms, masked=kept is not None))
    if not conversions and not deliveries:
        return inner

    def launch(*operands: Memory) -> None:
        memories = list(operands)
        for i, convert in conversions:
            memories[i] = convert(memories[i])
        for i, new, *_ in deliveries:
            memories[i] = new()
        inner.launch(*memories)
        for i, _, deliver, sources, uses in deliveries:
            deliver(*(memories[k] for k in sources), *[operands[i]] * uses)

    return inner._replace(launch=launch)


def _is_usable(form: Form, dtype: DType) -> bool:
    """Whether a kernel for `dtype` can be handed the operand as it is."""
    aligned = math.gcd(form.misalignment, *form.strides_for(len(form.shape))) % dtype.itemsize == 0
    return form.dtype is dtype and not dtype.is_narrow and aligned


def _converted(device: Device, form: Form, dtype: DType) -> tuple[Conversion, Form]:
    """How to copy an input as `dtype`, widened. What broadcasting repeats is copied once."""
    ndim = len(form.shape)
    shape = tuple(n if step else min(n, 1) for n, step in zip(form.shape, form.strides))
    compact = replace(form, shape=shape)
    dense = new_form(device.name, dtype.working, shape, compact.axis_order)
    fill = _elementwise(device, _casting((form.dtype,), dtype, dtype.working), [compact, dense])
    new = device.allocator(dense.dtype, shape, dense.strides)

    def convert(memory: Memory) -> Memory:
        copy = new()
        fill(memory, copy)
        return copy

    return convert, replace(dense, shape=form.shape, strides=dense.strides_for(ndim))


def _elementwise(device: Device, program: Program, forms: Sequence[Form]) -> Callable[..., object]:
    if not forms[-1].size:
        return lambda *operands: None
    shape = forms[-1].shape
    layout = elementwise_layout(shape, [form.strides_for(len(shape)) for form in forms])
    return device.elementwise(program, forms, layout).launch


@lru_cache(maxsize=1024)
def _casting(sources: tuple[DType, ...], through: DType, target: DType) -> Program:
    def body(x: Element, mask: Value | None = None, old: Element | None = None) -> list[Element]:
        y = cast(cast(x, through), target)
        if mask is None:
            return [y]
        return list(select(mask, (y,), (cast(constant(0, BOOL), target) if old is None else old,)))

    return trace(body, sources)
