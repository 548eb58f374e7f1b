"""The launches that reduce listed stretches of an axis."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..dtypes import INT64
from ..expr.reducer import Reducer
from ..plan.form import Form
from ..plan.layout import Axis, merged
from ..plan.reduction import Pieces, ReductionLayout, power_of_two_above
from .launch import THREADS, WARP, Code, Launch
from .launches import Launches, blocks_for
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type
from .reducing import joining_type

_LEAST_WARPS = 8192
_PART, _PART_ACROSS = 2048, 128
"""The leaves that a warp should get, on average; and a thread, beside others that read the same
lines of memory."""


def add_segments(
    launches: Launches, reducer: Reducer, layout: ReductionLayout, pieces: Pieces
) -> None:
    """See `Indexer.segments`."""
    ((length, (step, _)),), across = layout.reduced, layout.across
    launches.forms += [Form(launches.device.name, INT64, (pieces.total,), (8,))] * 2
    parts = power_of_two_above(length // pieces.total // (_PART_ACROSS if across else _PART))

    # Two more strides than there are operands: the numbers of the segment and of the part.
    outer = [Axis(extent, (*strides, 0, 0)) for extent, strides in layout.outer]
    listed = [Axis(pieces.total, (*pieces.strides, 1, 0)), Axis(parts, (0, 0, 0, 1))]
    axes, cut = ([*listed, *outer], 1) if across else ([*outer, *listed], len(outer) + 1)
    if parts == 1:
        _add_pass(launches, reducer, [0, 1], axes, [step], parts, across)
        return
    states = [launches.dense(dtype, *(axis.extent for axis in axes)) for dtype in reducer.state]
    between = list(zip(*(launches.forms[number].strides for number in states)))
    first = [Axis(n, (own[0], *new, *own[2:])) for (n, own), new in zip(axes, between)]
    second = [Axis(n, (*new, *own[1:])) for (n, own), new in zip(axes, between)]
    del second[cut]
    _add_pass(launches, reducer.unfinished, [0, *states], first, [step], parts, across)
    _add_pass(launches, reducer.resumed, [*states, 1], second, between[cut], parts, False)


def _add_pass(
    launches: Launches,
    reducer: Reducer,
    numbers: Sequence[int],
    axes: Sequence[Axis],
    steps: Sequence[int],
    parts: int,
    across: bool,
) -> None:
    """`steps` are the inputs', from leaf to leaf."""
    forms, count = [launches.forms[number] for number in numbers], len(numbers)
    outer, leaves = merged(axes, count + 2), (*steps, *[0] * (count + 2 - len(steps)))
    tasks, accesses = math.prod(axis.extent for axis in outer), accesses_for(forms, axes, leaves, 1)
    in_warp = WARP if across else min(max(tasks // _LEAST_WARPS, 1), WARP)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, tasks),
        count=count,
        rank=len(outer),
        threads=THREADS,
        unroll=8,
        cuts=parts > 1 and numbers[0] == 0,
        resumes=numbers[0] != 0,
        Leaf="::Leaf",
        Join=joining_type(reducer.combine, "Combine"),
        Finish="::Finish",
        Inputs=operands_type(forms, accesses, range(len(steps))),
        Outputs=operands_type(forms, accesses, range(len(steps), count)),
    )
    functions = (("Leaf", reducer.leaf), ("Combine", reducer.combine), ("Finish", reducer.finish))
    code = Code("segments.cuh", functions, settings, "Segments", "call.run();")
    words = [*leaves, tasks, in_warp, 8 * _PART_ACROSS if across else 64, parts, *axes_words(outer)]
    launch = Launch(code, "segments", blocks_for(blocks_for(tasks, in_warp) * WARP), THREADS, words)
    launches.launch(launch, [*numbers, 2, 3])
