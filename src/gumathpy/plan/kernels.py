"""Turns a group into launches."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ..expr import Program
from . import costs
from .affine import Box, Use, boxed, ranges
from .bodies import LITERAL, Writer, interior
from .device import Device, Kernel
from .form import ALIGNMENT, IMMEDIATE, Form
from .groups import Group
from .nodes import NOWHERE, SCALAR, Node, outputs_of, updates
from .operations import map_kernel
from .packing import packed, packing_for_map
from .rows import row_kernel
from .terms import program_of


class Launch(NamedTuple):
    kernel: Kernel
    operands: list[Use]
    """Only their nodes and offsets count, and the dtype of a literal."""


def launches(
    device: Device, group: Group, nodes: Sequence[Node], misalignment: Callable[[int], int]
) -> Iterator[Callable[[], Launch]]:
    """What compiles each. `misalignment` gives that of the memory in which a node lies."""

    def form_of(use: Use, shape: tuple[int, ...], strides: tuple[int, ...]) -> Form:
        if use.value in (NOWHERE, LITERAL) or use.counts:
            return Form(IMMEDIATE, use.dtype, shape, strides, counts=use.counts)
        if nodes[use.value][0] is SCALAR:
            return Form(IMMEDIATE, use.dtype, shape, strides)
        place = nodes[use.value][2].device
        start = (misalignment(use.value) + use.offset) % device.alignment
        return Form(place, use.dtype, shape, strides, start)

    if group.call_out is not None:
        op, reads, _, _ = nodes[group.call_out]
        views = [*reads, *((i, 0, nodes[i][2]) for i in outputs_of(nodes, group.call_out))]
        if updates(op):
            views[-2:] = [(group.call_out, *reads[-1][1:])]
        uses = [Use(value, offset, (), view.dtype) for value, offset, view in views]
        forms = [form_of(use, view.shape, view.strides) for use, (_, _, view) in zip(uses, views)]
        yield partial(Launch, op.kernel(device, forms), uses)
        return

    def launch(writer: Writer, box: Box) -> Callable[[], Launch]:
        bounds = ranges(box, group.loops)
        shape = tuple(stop - start for start, stop in bounds)
        uses, forms = [], []
        for use in (*writer.operands, *(output.place for output in group.outputs)):
            steps = dict(use.strides)
            offset = use.offset + sum(step * bounds[loop][0] for loop, step in use.strides)
            uses.append(use._replace(offset=offset))
            strides = tuple(steps.get(loop, 0) for loop in range(len(shape)))
            forms.append(form_of(uses[-1], shape, strides))
        if group.row:
            return lambda: Launch(row_kernel(device, writer.body, forms, group.row), uses)
        program, arrays = program_of(writer.body), tuple(use[:2] for use in uses)
        return lambda: Launch(_fused_map(device, program, forms, arrays), uses)

    for writer, box in _parts(device, group, nodes):
        yield launch(writer, box)


def _fused_map(
    device: Device, program: Program, forms: list[Form], arrays: tuple[tuple[int, int], ...]
) -> Kernel:
    if inner := packing_for_map(forms):
        return packed(device, forms, inner, partial(map_kernel, device, program))
    return map_kernel(device, program, forms, arrays)


def _parts(device: Device, group: Group, nodes: Sequence[Node]) -> Iterator[tuple[Writer, Box]]:
    """Large boxes with no tests each get a body. So do the rest if they only copy; or else they
    share one that tests."""
    if not group.is_piecewise or group.row:
        yield Writer(group, nodes), ()
        return
    parts: list[Box] = [()]
    borders = []
    for part in parts:
        inside = interior(group, part)
        inside = _aligned(group, inside) if device.coalesces else inside
        least = max(device.balance.least_peeled, group.trips() // costs.MOST_PARTS if part else 0)
        if inside and group.trips(inside) >= least:
            yield Writer(group, nodes, inside), inside
            parts += _borders(inside, part, group.loops)
        else:
            borders.append(part)
    copies = []
    for part in borders:
        if not part or interior(group, part) != part:
            break
        if not (writer := Writer(group, nodes, part)).only_copies:
            break
        copies.append(writer)
    if len(copies) < len(borders):
        copies = [Writer(group, nodes)] * len(borders)
    yield from zip(copies, borders)


def _aligned(group: Group, box: Box) -> Box:
    """`box`, cut so that along the output's rows it holds whole vectors."""
    place, bounds = group.outputs[-1].place, ranges(box, group.loops)
    lanes = max(ALIGNMENT // place.dtype.itemsize, 1)
    for loop, stride in place.strides:
        start, stop = bounds[loop]
        if stride == place.dtype.itemsize and stop - start > 16 * lanes:
            bounds[loop] = start + -start % lanes, stop - stop % lanes
    return boxed(bounds, group.loops)


def _borders(inside: Box, within: Box, loops: Sequence[int]) -> Iterator[Box]:
    bounds = ranges(within, loops)
    for loop, start, stop in inside:
        low, high = bounds[loop]
        for bounds[loop] in ((low, start), (stop, high)):
            if bounds[loop][0] < bounds[loop][1]:
                yield boxed(bounds, loops)
        bounds[loop] = start, stop
