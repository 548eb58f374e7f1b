"""The loop of a fold from the left. Lanes are neighbouring folds, or there is only one lane."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..expr.reducer import LeftFold
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.reduction import Pieces, ReductionLayout
from . import launcher
from .ir import Builder, Word
from .streams import Stream, reading, run_streams, writing
from .target import Target
from .tasks import TILE, Loop, States, at_leaf, bind, goes_across, tasks


def fold(
    left_fold: LeftFold,
    forms: Sequence[Form],
    layout: ReductionLayout,
    pieces: Pieces,
    scans: bool,
) -> Kernel:
    """See `Device.fold`."""
    return bind(
        left_fold,
        partial(_source, left_fold, scans),
        forms,
        layout,
        pieces,
        across=goes_across(layout),
        outputs=len(left_fold.outputs),
        nanoseconds=4 * launcher.element_time(left_fold.step),
        variant=scans,
    )


def _source(left_fold: LeftFold, scans: bool, loop: Loop, target: Target) -> str:
    builder = Builder(*launcher.PARAMETERS)
    zero = builder.word(0)
    lanes = loop.lanes(builder, target, left_fold.step.widest, 1)
    lanes = lanes if loop.across else lanes.of_width(1)
    states, watch = States(builder, left_fold.state, TILE), launcher.Watch(builder, left_fold.step)

    with tasks(builder, loop) as task:
        task = task._replace(addresses=task.at_piece(task.piece))
        count = task.tile if loop.across else builder.word(1)

        def finish(addresses: Sequence[Word]) -> None:
            outputs = writing(lanes, left_fold.outputs, loop.accesses, addresses, task.strides)
            run_streams(
                lanes,
                partial(lanes.run, left_fold.finish),
                states.streams(lanes, zero),
                outputs,
                count,
            )

        with builder.counting(task.stop, start=task.start) as number:
            watch.count(count * 4)
            addresses = at_leaf(builder, loop, task, number)
            inputs = [
                *states.streams(lanes, zero),
                Stream([lanes.splat("i1", number.equals(task.start))]),
                *reading(lanes, left_fold.inputs, loop.accesses, addresses, task.strides),
            ]
            run_streams(
                lanes,
                partial(lanes.run, left_fold.step),
                inputs,
                states.streams(lanes, zero),
                count,
            )
            if scans:
                finish(addresses)
        if not scans:
            finish(task.addresses)
    return builder.finish()
