"""Plans how the elementwise loop fills an array with a distribution.

That loop tells a program nothing of where it is. So each of its loops gets an operand that reads
0, 1, 2, ... from one short vector, and a loop that is longer than the vector is cut in two.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..cpu.device import CPU
from ..dispatch.devices import get_device
from ..dispatch.operands import as_memory, new_form
from ..dispatch.transfers import transfer
from ..dtypes import UINT32, UINT64
from ..expr import Program
from ..plan.device import Memory
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import Axis, Layout, axes_of, elementwise_layout, merged
from ..plan.shapes import dense_strides
from .laws import Law
from .programs import by_blocks, by_elements, per_block

_MOST_TRIPS = 1 << 16
_CUT = 1 << 12
"""The inner part of a long loop. Its trip numbers stay in the nearest cache."""
_LEAST_FOR_TAIL = 1 << 10
"""Below this size, one launch by elements is quicker than one by blocks and one for the tail."""

_KEY, _WORD = (shared_form(IMMEDIATE, dtype, (), ()) for dtype in (UINT32, UINT64))

Key = tuple[bytes, bytes]

Filler = Callable[[Key, bytes, Sequence[Memory], Memory], None]
"""Takes the key, the position, the parameters and the array to fill."""


class Piece(NamedTuple):
    """One launch."""

    program: Program
    forms: list[Form]
    layout: Layout
    numbers: list[int]
    """The first index, then the step in the index of each loop but the innermost."""


def word(number: int) -> bytes:
    """An immediate uint64."""
    return (number % 2**64).to_bytes(8, "little")


@lru_cache(maxsize=1024)
def filler(law: Law, parameters: tuple[Form, ...], target: Form) -> Filler:
    """Fills arrays of the form `target`. Parameters are immediate, or on its device."""
    device, trips = get_device(target.device), _trip_numbers(target.device)
    launches = [
        (
            device.elementwise(piece.program, piece.forms, piece.layout).launch,
            [operand for number in piece.numbers for operand in (word(number), trips)],
        )
        for piece in pieces(law, parameters, target)
    ]

    def fill(key: Key, position: bytes, given: Sequence[Memory], out: Memory) -> None:
        for launch, index in launches:
            launch(*key, position, *index, *given, out)

    return fill


def pieces(law: Law, parameters: tuple[Form, ...], target: Form) -> Iterator[Piece]:
    """The launches that fill `target`: by blocks where it can be, and the rest by elements."""
    if not target.size:
        return
    dtype, types = target.dtype, tuple(form.dtype for form in parameters)
    count, ndim, done = per_block(law, dtype), len(target.shape), 0
    # The last stride of each loop is its step in the index.
    strides = [form.strides_for(ndim) for form in (*parameters, target)]
    loops = merged(
        axes_of(target.shape, [*strides, dense_strides(target.shape, 1)]), len(types) + 2
    )
    still, width = (0,) * len(types), count * dtype.itemsize
    if (
        loops == (Axis(target.size, (*still, dtype.itemsize, 1)),)
        and target.misalignment % width == 0
        and (target.size % count == 0 or target.size >= _LEAST_FOR_TAIL)
    ):
        blocks = target.size // count
        for axes, origins in _cut_up([Axis(blocks, (*still, width, 1))], (*still, 0, 0)):
            program = by_blocks(law, dtype, types, len(axes))
            packed = Form(
                target.device, program.outputs[0], (blocks,), (width,), target.misalignment
            )
            yield _piece(program, [*parameters, packed], axes, origins)
        done = blocks * count
        loops = (Axis(target.size - done, loops[0].strides),)
    if done < target.size:
        for axes, origins in _cut_up(loops, (*still, done * dtype.itemsize, done)):
            program = by_elements(law, dtype, types, len(axes))
            yield _piece(program, [*parameters, target], axes, origins)


def _cut_up(
    loops: Sequence[Axis], origins: Sequence[int]
) -> Iterator[tuple[Sequence[Axis], Sequence[int]]]:
    """Nests of short loops, each with where it starts, that together cover `loops`."""
    for i, (extent, strides) in enumerate(loops):
        if extent > _MOST_TRIPS:
            before, after, (rows, rest) = loops[:i], loops[i + 1 :], divmod(extent, _CUT)
            halves = Axis(rows, tuple(_CUT * step for step in strides)), Axis(_CUT, strides)
            yield from _cut_up([*before, *halves, *after], origins)
            if rest:
                moved = [start + rows * _CUT * step for start, step in zip(origins, strides)]
                yield from _cut_up([*before, Axis(rest, strides), *after], moved)
            return
    yield loops, origins


def _piece(
    program: Program, arrays: Sequence[Form], loops: Sequence[Axis], origins: Sequence[int]
) -> Piece:
    rank, (*offsets, first) = len(loops), origins
    *own, steps = zip(*(loop.strides for loop in loops))
    trips, still = new_form(arrays[-1].device, UINT32, (_MOST_TRIPS,)), (0,) * rank
    forms, strides = [_KEY, _KEY, _WORD], [still] * 3
    for axis in reversed(range(rank)):
        forms += [_WORD, trips]
        strides += [still, tuple(UINT32.itemsize * (i == axis) for i in range(rank))]
    layout = elementwise_layout(tuple(loop.extent for loop in loops), [*strides, *own])
    starts = tuple(a + b for a, b in zip(layout.offsets, [0] * len(forms) + offsets))
    return Piece(program, [*forms, *arrays], Layout(layout.axes, starts), [first, *steps[-2::-1]])


@cache
def _trip_numbers(device: str) -> Memory:
    memory, form = transfer(*as_memory(np.arange(_MOST_TRIPS, dtype=np.uint32)), get_device(device))
    transfer(memory, form, CPU)  # waits for the upload, after which any stream may read it
    return memory
