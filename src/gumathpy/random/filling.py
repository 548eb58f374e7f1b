"""Plans how the elementwise loop fills an array with a distribution."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ..backends import get_device
from ..dtypes import UINT32, UINT64, DType
from ..expr import Program
from ..graph.call import Call
from ..plan.cache import plans, remember
from ..plan.device import Device, Kernel
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import Axis, Layout, axes_of, elementwise_layout, merged
from ..plan.operations import Map
from ..plan.shapes import dense_strides
from ..typetable import Types
from .distributions import Distribution
from .programs import by_blocks, by_elements, per_block

_LEAST_FOR_TAIL = 1 << 10
"""Below this size, one launch by elements is quicker than one by blocks and one for the tail."""

_KEY, _WORD = (shared_form(IMMEDIATE, dtype, (), ()) for dtype in (UINT32, UINT64))


class Piece(NamedTuple):
    """One launch."""

    program: Program
    forms: list[Form]
    layout: Layout


def word(number: int) -> bytes:
    """An immediate uint64."""
    return (number % 2**64).to_bytes(8, "little")


@dataclass(frozen=True, eq=False)
class Filling(Map):
    """Its inputs are the key, the position, the element's index, then the parameters.

    Fused, each element has a block of Philox to itself. Alone, neighbours share one.
    """

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        parts = pieces(self.origin, tuple(forms[4:-1]), forms[-1])
        kernels = [device.elementwise(*piece) for piece in parts]

        def launch(*operands: Any) -> None:
            for kernel in kernels:
                kernel.launch(*operands)

        return kernels[0]._replace(launch=launch) if len(kernels) > 1 else kernels[0]


@lru_cache(maxsize=1024)
def _filling(distribution: Distribution, dtype: DType, parameters: Types) -> Filling:
    program = by_elements(distribution, dtype, parameters)
    return Filling("a random draw", program.body, program.inputs, program.outputs, distribution)


def filler(distribution: Distribution, parameters: tuple[Form, ...], target: Form) -> Call:
    """The call that fills arrays of the form `target`."""
    if (call := plans.get(key := (distribution, parameters, target))) is None:
        op = _filling(distribution, target.dtype, tuple(form.dtype for form in parameters))
        index = Form(IMMEDIATE, UINT64, target.shape, dense_strides(target.shape, 1), counts=True)
        sources = [_KEY, _KEY, _WORD, index, *parameters]
        call = remember(key, Call(op, get_device(target.device), sources, [target]))
    return call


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
