"""The Python side of `reducing.cuh`: the settings and words that reductions and scans share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..expr import Program
from ..expr.reducer import Reducer
from ..plan.form import Form
from ..plan.layout import Axis, merged
from ..plan.reduction import Pieces, ReductionLayout
from .operands import (
    CROWD,
    Settings,
    accesses_for,
    alike_type,
    axes_words,
    needs_long_offsets,
    operands_type,
)

LONG_JOIN = 24
"""A join that costs more is a call, not a copy in each of the many places where it is used."""


class Share(NamedTuple):
    """How threads take the leaves; the names are those of `reducing.cuh`."""

    along_rows: bool
    lanes: int
    unroll: int
    group: int
    turns: int = 1
    """How many times, at most, a thread loads; or, in a scan, how many loads come before it."""


def joining_type(combine: Program, name: str) -> str:
    """The `Joining` for `combine`, which has been lowered as `name`."""
    return f"Joining<{name}, {int(combine.cost > LONG_JOIN or combine.has_branches)}>"


def functions_of(reducer: Reducer) -> tuple[tuple[str, Program], ...]:
    return ("Leaf", reducer.leaf), ("Combine", reducer.combine), ("Finish", reducer.finish)


def task_axes(layout: ReductionLayout, pieces: Axis, lanes: int = 1) -> tuple[Axis, ...]:
    """The loops over tasks, with one more stride than there are operands: the piece's number.

    Neighbouring tasks take neighbouring memory.
    """
    *outer, (extent, strides) = (Axis(n, (*strides, 0)) for n, strides in layout.outer)
    outer.append(Axis(extent // lanes, tuple(lanes * stride for stride in strides)))
    pieces = Axis(pieces.extent, (*pieces.strides, 1))
    return merged([pieces, *outer] if layout.across else [*outer, pieces], len(strides))


def reducing(
    reducer: Reducer,
    forms: Sequence[Form],
    layout: ReductionLayout,
    pieces: Pieces,
    share: Share,
    outer: Sequence[Axis],
    scans: bool,
    **members: int | str,
) -> tuple[Settings, list[int]]:
    """`K`, with the loop's own `members`; and a `Reducing`, whose tasks are `outer`'s trips."""
    along_rows, lanes, unroll, group, turns = share
    tasks = math.prod(axis.extent for axis in outer)
    loops = [*layout.outer, Axis(pieces.total, pieces.strides), *layout.reduced]
    inner = loops.pop(-1 if along_rows else len(layout.outer) - 1)
    whole = inner.extent % lanes == 0
    accesses = accesses_for(forms, loops, inner.strides, lanes if whole else 1)
    if along_rows and not scans:  # these hold one element for each task
        accesses[len(reducer.inputs) :] = accesses_for(forms, loops, inner.strides, 1)[
            len(reducer.inputs) :
        ]

    ends = [len(reducer.inputs), len(reducer.extras), len(reducer.outputs)]
    inputs, extras, outputs = (range(sum(ends[:i]), sum(ends[: i + 1])) for i in range(3))
    state = len(reducer.state)
    reduced = [Axis(extent, (*strides, 0)) for extent, strides in layout.reduced]
    reduced_strides = [axis.strides for axis in reduced]
    held = min(pieces.span, group * lanes) if along_rows else unroll
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, max(tasks, pieces.total * pieces.span)),
        count=len(forms),
        slots=len(forms),
        input_count=len(inputs),
        outer_rank=len(outer),
        rank=len(layout.reduced),
        lanes=lanes,
        unroll=unroll,
        group=group,
        depth=1 if turns == 1 else 8 * math.ceil(turns.bit_length() / 8),
        whole=whole,
        ragged=layout.length % held != 0,
        indexed=reducer.indexed,
        resumes=outputs.stop < len(forms),
        SameOuter=alike_type([axis.strides for axis in outer], is_wanted=len(inputs) >= CROWD),
        Leaf="::Leaf",
        Join=joining_type(reducer.combine, "Combine"),
        Finish="::Finish",
        Inputs=operands_type(forms, accesses, inputs),
        Extras=operands_type(forms, accesses, extras, range(state, state + len(extras))),
        Outputs=operands_type(forms, accesses, outputs),
        Totals=operands_type(forms, accesses, range(outputs.stop, len(forms))),
        **{"SameReduced": alike_type(reduced_strides, is_wanted=len(inputs) >= CROWD)} | members,
    )
    words = [*inner.strides, 0, *pieces.strides, 0, tasks, layout.length, pieces.span]
    return settings, [*words, *axes_words(outer), *axes_words(reduced)]
