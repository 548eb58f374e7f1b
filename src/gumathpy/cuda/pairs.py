"""The loop for a reduction over all pairs, such as `abs(a[:, None] - b).sum(-1)`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..expr.reducer import Reducer
from ..plan.form import ALIGNMENT, Form
from ..plan.layout import Axis, merged
from ..plan.reduction import Pieces, ReductionLayout, power_of_two_above
from .launch import Code, Launch
from .operands import alike_type, axes_words
from .reducing import Share, functions_of, reducing, task_axes

THREADS, WIDTH = 128, 16
"""In a block; and how many of them lie side by side, if the reductions have two axes."""
LEAST_LEAVES, LEAST_EXTENT, LEAST_REUSE = 1 << 22, 128, 16
"""In all; of the longest outer loop; and how many leaves read each element of any input."""
MOST_INSTRUCTIONS, MOST_BYTES = 512, 384
"""Of a thread's turn; and of the elements and states that it holds."""
ENOUGH_THREADS, SHORTEST_SPAN = 1 << 18, 64


class Tile(NamedTuple):
    """The names are those of `pairs.cuh`."""

    others: list[Axis]
    down: Axis
    beside: Axis
    rows: int
    columns: int
    lanes: int
    unroll: int


def is_all_pairs(layout: ReductionLayout, inputs: int) -> bool:
    """Whether each of the first `inputs` operands is far smaller than the loops."""
    axes = (*layout.outer, *layout.reduced)
    reuse = (math.prod(n for n, strides in axes if not strides[i]) for i in range(inputs))
    return (
        layout.count * layout.length >= LEAST_LEAVES
        and max(axis.extent for axis in layout.outer) >= LEAST_EXTENT
        and any(layout.reduced[-1].strides[:inputs])
        and min(reuse) >= LEAST_REUSE
    )


def _tile(reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> Tile:
    """The two longest outer loops, and as much of them and of the leaves as registers hold."""
    *others, down, beside = sorted([Axis(1, (0,) * len(forms)), *layout.outer], key=lambda x: x[0])
    if down.extent >= WIDTH and layout.outer.index(down) > layout.outer.index(beside):
        down, beside = beside, down
    sizes = [dtype.itemsize for dtype in reducer.inputs]
    steps = [axis.strides for axis in (down, beside, layout.reduced[-1])]
    widest = max((size for size, step in zip(sizes, steps[-1]) if step), default=ALIGNMENT)

    def fits(shape: list[int]) -> bool:
        counts = (math.prod(n for n, s in zip(shape, steps) if s[i]) for i in range(len(sizes)))
        held = sum(max(size, 4) * count for size, count in zip(sizes, counts) if count > 1)
        held += shape[0] * shape[1] * sum(max(dtype.itemsize, 4) for dtype in reducer.state)
        work = math.prod(shape) * (reducer.leaf.cost + reducer.combine.cost)
        return held <= MOST_BYTES and work <= MOST_INSTRUCTIONS

    shape = [1, 1, 1]
    most = down.extent, beside.extent // WIDTH or 1, power_of_two_above(layout.length + 1) // 2
    for axis in (2, 2, 0, 1, 0, 1, 2):
        larger = [*shape[:axis], min(2 * shape[axis], most[axis]), *shape[axis + 1 :]]
        shape = larger if fits(larger) else shape
    rows, columns, turn = shape
    lanes = min(ALIGNMENT // widest, turn)
    return Tile(others, down, beside, rows, columns, lanes, turn // lanes)


def pairs_span(reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
    tile = _tile(reducer, forms, layout)
    leaves = layout.length * layout.count // (tile.rows * tile.columns * ENOUGH_THREADS)
    return power_of_two_above(max(leaves, SHORTEST_SPAN))


def pairs(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
) -> Launch:
    others, down, beside, rows, columns, lanes, unroll = _tile(reducer, forms, layout)
    width = THREADS // min(power_of_two_above(down.extent // rows), THREADS // WIDTH)
    blocks = -(-beside.extent // (width * columns)) * -(-down.extent // (THREADS // width * rows))
    down, beside = (Axis(extent, (*strides, 0)) for extent, strides in (down, beside))
    share = Share(True, lanes, unroll, unroll, -(-pieces.span // (lanes * unroll)))
    loops = ReductionLayout(merged(others, len(forms)), layout.reduced)
    outer = task_axes(loops, Axis(pieces.total, pieces.strides))
    settings, words = reducing(
        *(reducer, forms, layout, pieces, share, outer, False),
        SameReduced=alike_type([(*axis.strides, 0) for axis in layout.reduced]),
        threads=THREADS,
        rows=rows,
        columns=columns,
        width=width,
        SameDown=alike_type([down.strides]),
        SameBeside=alike_type([beside.strides]),
    )
    words += [0] * (len(words) % 2) + axes_words([beside, down])
    description = f"all pairs; {rows} x {columns} x {lanes * unroll} leaves a turn"
    code = Code("pairs.cuh", functions_of(reducer), settings, "Pairs", "call.run();")
    return Launch(code, description, blocks * loops.count * pieces.total, THREADS, words)
