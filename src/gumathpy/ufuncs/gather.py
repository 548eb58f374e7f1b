"""Gets and sets the elements that integer arrays and masks pick. No value is converted here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

from ..backends import device_for
from ..cpu.device import CPU
from ..dtypes import BOOL, INT64, DType
from ..expr import Element, Value, constant, load
from ..expr import select as choose
from ..graph.call import Call
from ..graph.deferring import moved
from ..graph.transfers import transfer
from ..interop.operands import Wrapper, as_memory, new_form
from ..plan.cache import plans, remember
from ..plan.device import SKIPPED, Accelerator, Device, Memory
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import axes_of
from ..plan.operations import Map
from ..plan.overlap import overlaps
from ..plan.shapes import Strides, broadcast_shape, dense_strides
from .axiswise import Operand
from .indices import Selection, index_forms, on_host, pick, select

_WORD = shared_form(IMMEDIATE, INT64, (), ())


def gather(array: Wrapper, key: Any) -> Any:
    """`array[key]`, as a new array: a map that loads."""
    device = device_for("indexing", [array._form, *index_forms(key)])
    if array._form.device != device.name:
        array = moved(array, device)
    form = array._form
    shape, first, picked, origin, strides, indices = pick(form, key)
    after = len(shape) - first - len(picked)
    operands: list[Any] = [array._at(array._buffer, array._offset + origin, form)]
    forms = [shared_form(IMMEDIATE, INT64, shape, strides, 0, None, False, True)]
    for x, own, length, stride in indices:
        placed = own.device, own.dtype, own.shape + (1,) * after, own.strides + (0,) * after
        operands += [x, _word(length), _word(stride)]
        forms += [shared_form(*placed, own.misalignment), _WORD, _WORD]
    steps = form.misalignment, *form.strides_for(len(form.shape))
    aligned = math.gcd(*steps) % form.dtype.part.itemsize == 0
    op = _gathering(form.dtype, tuple(index.form.dtype for index in indices), aligned)
    if (call := plans.get(key := (op, *forms))) is None:
        target = new_form(device.name, form.dtype, shape).held_by(type(array))
        call = remember(key, Call(op, device, forms, [target]))
    return call.run(*operands)


def _word(number: int) -> bytes:
    return number.to_bytes(8, "little", signed=True)


@lru_cache(maxsize=256)
def _gathering(dtype: DType, indices: tuple[DType, ...], aligned: bool) -> Map:
    """Its inputs: the block's address, then each index with its axis's length and stride."""

    def body(address: Value, *rest: Value) -> list[Element]:
        present = constant(True, BOOL)
        for index, length, stride in zip(rest[::3], rest[1::3], rest[2::3]):
            place = index.to(INT64)
            place = choose(place < 0, place + length, place) if index.dtype.kind == "i" else place
            # The indices have been checked, but spare lanes and racing threads hold anything.
            present, address = present & (place.bits < length.bits), address + place * stride
        return [load(address, present, dtype, aligned=aligned)]

    inputs = (INT64, *(each for index in indices for each in (index, INT64, INT64)))
    return Map("gather", body, inputs, (dtype,))


def put(target: Wrapper, key: Any, new: Wrapper) -> None:
    """`target[key] = new`, of the same dtype. Of duplicate indices the last one wins."""
    array, values = as_memory(target), as_memory(new)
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
    if given.device != device.name or overlaps(
        given, form, device.address(memory) - device.address(source)
    ):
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
