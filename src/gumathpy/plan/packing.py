"""Copies the strided operands that a kernel reads many times, so that they lie side by side."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..dtypes import UINT8
from ..expr.reducer import identity
from .device import Device, Kernel
from .form import ALIGNMENT, Form
from .operations import map_kernel
from .reduction import ReductionLayout
from .shapes import Shape, dense_strides

LEAST_READS = 16
"""Of each element."""
LEAST_MAP, LEAST_LANES = 1 << 17, 16
"""The elements of a map, and the trips of a loop, that are worth a launch to pack for."""


def packing_for_map(forms: Sequence[Form]) -> Sequence[int]:
    """The loop to pack along, if that is worth it."""
    out = forms[-1]
    inner = [loop for loop in out.axis_order if out.shape[loop] > 1][-1:]
    is_large = out.size >= LEAST_MAP and out.shape[inner[0]] >= LEAST_LANES
    return inner if is_large and _scattered(forms, inner[0]) else ()


def packing_for_rows(
    forms: Sequence[Form], layout: ReductionLayout, row: Sequence[int]
) -> Sequence[int]:
    """The loops to pack along, if that is worth it."""
    is_along = len(layout.reduced) == 1 and (len(layout.outer) == 1 or not layout.across)
    return row if is_along and _scattered(forms, row[-1]) else ()


def _scattered(forms: Sequence[Form], inner: int) -> list[int]:
    """The operands that are worth packing along the loop `inner`. They share one shape."""
    found = [
        i
        for i, form in enumerate(forms)
        if abs(form.strides[inner]) > form.dtype.itemsize and not form.counts
        if form.size >= LEAST_READS * (count := math.prod(_own_shape(form)))
        if count * form.itemsize <= form.span[1] - form.span[0]  # sliding windows would grow
    ]
    return [i for i in found if _own_shape(forms[i]) == _own_shape(forms[found[0]])]


def _own_shape(form: Form) -> Shape:
    return tuple(extent if stride else 1 for extent, stride in zip(form.shape, form.strides))


def packed(
    device: Device,
    forms: Sequence[Form],
    inner: Sequence[int],
    kernel_for: Callable[[list[Form]], Kernel],
) -> Kernel:
    """The kernel for `forms`, on copies of the scattered ones whose fastest loops are `inner`."""
    places = _scattered(forms, inner[-1])
    once, given, offsets = _own_shape(forms[places[0]]), list(forms), [0]
    order = [*(loop for loop in range(len(once)) if loop not in inner), *inner]
    for i in places:
        dtype, shape = forms[i].dtype, forms[i].shape
        dense = Form(device.name, dtype, once, dense_strides(once, dtype.itemsize, order))
        given[i] = Form(device.name, dtype, shape, dense.strides_for(len(shape)))
        offsets.append(offsets[-1] + -(-dense.span[1] // ALIGNMENT) * ALIGNMENT)
    ends = [replace(each[i], shape=once) for each in (forms, given) for i in places]
    copy = map_kernel(device, identity(tuple(forms[i].dtype for i in places)), ends)
    kernel = kernel_for(given)
    allocate = device.allocator(UINT8, (offsets.pop(),), (1,))

    def launch(*operands: Any) -> None:
        start, changed = device.address(_memory := allocate()), list(operands)
        for i, offset in zip(places, offsets):
            changed[i] = start + offset
        copy.launch(*[operands[i] for i in places], *[changed[i] for i in places])
        kernel.launch(*changed)

    return kernel._replace(launch=launch, loop=f"{copy.loop}; then {kernel.loop}")
