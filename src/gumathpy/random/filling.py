"""Plans how the elementwise loop fills an array with a distribution."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..backends import get_device
from ..dtypes import UINT32, UINT64
from ..expr import Program
from ..plan.device import Memory
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import Axis, Layout, axes_of, elementwise_layout, merged
from ..plan.shapes import dense_strides
from .distributions import Distribution
from .programs import by_blocks, by_elements, per_block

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


def word(number: int) -> bytes:
    """An immediate uint64."""
    return (number % 2**64).to_bytes(8, "little")


@lru_cache(maxsize=1024)
def filler(distribution: Distribution, parameters: tuple[Form, ...], target: Form) -> Filler:
    """Fills arrays of the form `target`. Parameters are immediate, or on its device."""
    device, zero = get_device(target.device), word(0)
    launches = [
        device.elementwise(*piece).launch for piece in pieces(distribution, parameters, target)
    ]

    def fill(key: Key, position: bytes, given: Sequence[Memory], out: Memory) -> None:
        for launch in launches:
            launch(*key, position, zero, *given, out)

    return fill


def pieces(
    distribution: Distribution, parameters: tuple[Form, ...], target: Form
) -> Iterator[Piece]:
    """The launches that fill `target`: by blocks where it can be, and the rest by elements."""
    if not target.size:
        return
    dtype, types = target.dtype, tuple(form.dtype for form in parameters)
    count, ndim, done = per_block(distribution, dtype), len(target.shape), 0
    index = Form(IMMEDIATE, UINT64, (target.size,), (1,), counts=True)
    strides = [
        dense_strides(target.shape, 1),
        *(f.strides_for(ndim) for f in (*parameters, target)),
    ]
    loops = merged(axes_of(target.shape, strides), len(strides))
    still, width = (0,) * len(types), count * dtype.itemsize
    if (
        loops == (Axis(target.size, (1, *still, dtype.itemsize)),)
        and target.misalignment % width == 0
        and (target.size % count == 0 or target.size >= _LEAST_FOR_TAIL)
    ):
        blocks, program = target.size // count, by_blocks(distribution, dtype, types)
        packed = Form(target.device, program.outputs[0], (blocks,), (width,), target.misalignment)
        whole = [Axis(blocks, (1, *still, width))]
        yield _piece(program, [index, *parameters, packed], whole, (0, *still, 0))
        done = blocks * count
        loops = (Axis(target.size - done, loops[0].strides),)
    if done < target.size:
        program, origins = (
            by_elements(distribution, dtype, types),
            (done, *still, done * dtype.itemsize),
        )
        yield _piece(program, [index, *parameters, target], loops, origins)


def _piece(
    program: Program, forms: Sequence[Form], loops: Sequence[Axis], origins: Sequence[int]
) -> Piece:
    strides = zip(*((0, 0, 0, *loop.strides) for loop in loops))
    layout = elementwise_layout(tuple(loop.extent for loop in loops), list(strides))
    starts = tuple(a + b for a, b in zip(layout.offsets, (0, 0, 0, *origins)))
    return Piece(program, [_KEY, _KEY, _WORD, *forms], Layout(layout.axes, starts))
