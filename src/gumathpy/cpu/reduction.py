"""Chooses the loop of a reduction."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..expr.reducer import Reducer
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.reduction import Pieces, ReductionLayout
from . import compiler, launcher
from .across import reduce_across
from .along import Along
from .ir import Builder
from .lower import Lanes
from .reducing import SPAN, is_cheap
from .target import Target, host
from .tasks import SHORT, Loop, bind, goes_across, tasks

_SHARED_SPAN = 1 << 12
"""For pieces whose cache lines hold neighbouring reductions' leaves too."""
_SHORT_RUN_BYTES = 512
"""Shorter contiguous rows cost less to transpose than to join the lanes of."""
_WHOLE_ROUND, _SHORT_RAGGED = 64, 384
"""Leaves. So do longer rows, if the last of their leaves would have to be joined in memory."""


def reduction_span(layout: ReductionLayout) -> int:
    """See `Device.reduction_span`."""
    return _SHARED_SPAN if layout.across else SPAN


def reduction(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
) -> Kernel:
    """See `Device.reduce`."""
    first, steps = forms[0].dtype, [axis.strides[0] for axis in layout.reduced]
    runs = steps == [first.itemsize] and first.kind != "c" and is_cheap(reducer)
    short = _SHORT_RUN_BYTES // first.itemsize if runs else SHORT
    if runs and layout.length % _WHOLE_ROUND and not reducer.fast_path:
        short = max(short, _SHORT_RAGGED)
    return bind(
        reducer,
        partial(_source, reducer),
        forms,
        layout,
        pieces,
        across=goes_across(layout, short),
        runs=runs,
        outputs=len(reducer.outputs),
        nanoseconds=launcher.element_time(reducer.leaf)
        + launcher.element_time(reducer.combine) / 4,
    )


def reduction_code(reducer: Reducer, loop: Loop) -> compiler.Code:
    return compiler.function(reducer, (None, loop), partial(_source, reducer, loop, host()))


def _source(reducer: Reducer, loop: Loop, target: Target) -> str:
    builder = Builder(*launcher.PARAMETERS)
    widest = max(reducer.leaf.widest, reducer.combine.widest)
    with tasks(builder, loop) as task:
        if loop.across:
            reduce_across(loop.lanes(builder, target, widest, 2), reducer, loop, task)
        else:
            lanes = Lanes(builder, target, target.register_bytes // widest)
            Along(lanes, reducer, loop, task).reduce()
    return builder.finish()
