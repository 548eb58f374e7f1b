"""The launch of a fold from the left."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..expr.reducer import LeftFold
from ..plan.form import Form
from ..plan.layout import Axis
from ..plan.reduction import Pieces, ReductionLayout
from .launch import Code, Launch
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type
from .reducing import task_axes

_THREADS = 64
"""Few, so that a few long folds still spread over the multiprocessors."""


def fold(
    left_fold: LeftFold,
    forms: Sequence[Form],
    layout: ReductionLayout,
    pieces: Pieces,
    scans: bool,
) -> Launch:
    """See `Device.fold`."""
    (leaves,) = layout.reduced
    outer = task_axes(layout, Axis(pieces.total, (0,) * len(forms)))
    tasks = math.prod(axis.extent for axis in outer)
    loops = [*layout.outer, leaves, Axis(2, pieces.strides)]
    accesses = accesses_for(forms, loops, (0,) * len(forms), 1)
    tables = 2 * pieces.listed
    inputs, first = range(len(left_fold.inputs)), len(left_fold.state) + 1
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, tasks),
        count=len(forms),
        slots=len(forms) + tables,
        outer_rank=len(outer),
        threads=_THREADS,
        unroll=8 if left_fold.step.cost <= 32 and not left_fold.step.has_branches else 1,
        listed=pieces.listed,
        scans=scans,
        Step="::Step",
        Finish="::Finish",
        Inputs=operands_type(forms, accesses, inputs, [first + i for i in inputs]),
        Outputs=operands_type(forms, accesses, range(len(inputs), len(forms))),
    )
    words = [*leaves.strides, 0, *pieces.strides, 0, tasks, leaves.extent, *axes_words(outer)]
    functions = (("Step", left_fold.step), ("Finish", left_fold.finish))
    code = Code("fold.cuh", functions, settings, "Fold", "call.run();")
    return Launch(code, "fold", -(-tasks // _THREADS), _THREADS, words, tables=tables)
