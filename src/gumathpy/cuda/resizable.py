"""The usual kernels at their plainest, with their words worked out at each launch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter

from ..expr import Program
from ..expr.reducer import Reducer
from ..plan.form import Form
from ..plan.layout import Axis
from .elementwise import one_a_thread
from .launch import THREADS, Launch
from .operands import axes_words
from .reduction import ONE_BLOCK, in_one_block

_MOST_ELEMENTS = 1 << 18

Sizing = Callable[[tuple[int, ...]], tuple[int, list[int]]]
"""From a geometry to the number of blocks, and the words."""


def resizable(
    worker: Program | Reducer, forms: Sequence[Form], loops: Sequence[Axis]
) -> tuple[Launch, Sizing, int]:
    """See `Device.resizable`. The last is the most elements."""
    getters = [itemgetter(extent, *strides) for extent, strides in loops]
    zeros = [0] * len(forms)

    def of_a_map(geometry: tuple[int, ...]) -> tuple[int, list[int]]:
        axes = [(row[0], row[1:]) for row in [get(geometry) for get in getters]]
        items = axes[0][0] * axes[1][0] if len(axes) > 1 else axes[0][0]
        return -(-items // THREADS), [*zeros, *zeros, items, 0, *axes_words(axes)]

    once = axes_words([(1, (*zeros, 0))])

    def of_a_total(geometry: tuple[int, ...]) -> tuple[int, list[int]]:
        length, *steps = getters[0](geometry)
        leaves = [length, 0, 0, *steps, 0]
        return 1, [*steps, 0, *zeros, 0, 1, length, ONE_BLOCK, *once, *leaves]

    if isinstance(worker, Program):
        return one_a_thread(worker, forms, len(loops)), of_a_map, _MOST_ELEMENTS
    return in_one_block(worker, forms), of_a_total, ONE_BLOCK
