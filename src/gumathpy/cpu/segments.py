"""The loop that reduces listed stretches of an axis, which may be of any length."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..dtypes import INT64
from ..expr.reducer import Reducer
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.reduction import Pieces, ReductionLayout
from . import access, launcher
from .across import reduce_across
from .ir import Builder, Counter, Variable, Word
from .lower import Lanes
from .reducing import finish, is_cheap
from .streams import Access, Parts
from .target import Target
from .tasks import Loop, States, Task, bind, goes_across, tasks

_RUN, _LONG_RUN = 8, 64
"""Leaves that are joined in registers."""
_LEVELS = 64


def segments(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
) -> Kernel:
    """See `Indexer.segments`."""
    return bind(
        reducer,
        partial(_source, reducer),
        forms,
        layout,
        pieces,
        across=goes_across(layout, 0),
        outputs=1,
        nanoseconds=launcher.element_time(reducer.leaf) + 8 * pieces.total / layout.length,
    )


def _source(reducer: Reducer, loop: Loop, target: Target) -> str:
    builder = Builder(*launcher.PARAMETERS)
    widest = max(reducer.leaf.widest, reducer.combine.widest)
    with tasks(builder, loop) as task:
        if loop.across:
            reduce_across(loop.lanes(builder, target, widest, 2), reducer, loop, task)
        else:
            _along(Lanes(builder, target, 1), reducer, loop, task)
    return builder.finish()


def _along(one: Lanes, reducer: Reducer, loop: Loop, task: Task) -> None:
    """Totals of whole runs go on a stack, like a binary counter. The last run takes no branch."""
    builder, (dtype,), step = one.builder, reducer.inputs, task.strides[0]
    stack, height = States(builder, reducer.state, _LEVELS), Counter(builder, 0)
    total = [Variable(builder, one.type(part.dtype)) for part in reducer.leaf.results]
    first, length = task.addresses[0] + task.start * step, task.stop - task.start
    done, is_contiguous = Counter(builder, 0), loop.accesses[0] is Access.CONTIGUOUS
    is_quick = is_cheap(reducer)

    def push(state: Parts, carries: Word) -> None:
        for variable, part in zip(total, state):
            variable.set(part)
        with builder.counting(carries):
            height.advance(-1)
            both = stack.load(one, height.get()) + [variable.read() for variable in total]
            for variable, part in zip(total, one.run(reducer.combine, both)):
                variable.set(part)
        stack.store(one, height.get(), [variable.read() for variable in total])
        height.advance(1)

    last_run = _RUN if is_quick else 1
    for run in [_LONG_RUN] * (is_quick and is_contiguous) + [last_run]:
        with builder.as_long_as(lambda run=run: length - done.get() > run):  # type: ignore[misc]
            lanes, at = one.of_width(run), first + done.get() * step
            leaves = access.load(lanes, dtype, at, None if is_contiguous else step)
            push(_tree(lanes, reducer, leaves), (done.get() // run).trailing_ones())
            done.advance(run)
    lanes, left, at = one.of_width(last_run), length - done.get(), first + done.get() * step
    places = [at + (left - 1).at_most(i) * step for i in range(last_run)]
    push(_tree(lanes, reducer, access.load_each(lanes, dtype, places), left), height.get())
    finish(one, reducer, loop, task, stack.streams(one, builder.word(0)), builder.word(1))


def _tree(lanes: Lanes, reducer: Reducer, elements: Parts, count: Word | None = None) -> Parts:
    """The total of the leaves in all the lanes, or in the first `count`."""
    state, parts, leaves = lanes.run(reducer.leaf, elements), reducer.leaf.results, 1
    while lanes.width > 1:
        earlier, later = (
            [
                lanes.shuffle(lanes.type(part.dtype), vector, "poison", range(side, lanes.width, 2))
                for part, vector in zip(parts, state)
            ]
            for side in (0, 1)
        )
        lanes = lanes.of_width(lanes.width // 2)
        state = lanes.run(reducer.combine, earlier + later)
        if count is not None:
            starts, limit = lanes.ramp(INT64, 2 * leaves), lanes.splat("i64", count - leaves)
            has_later = lanes.builder.let(f"icmp slt {lanes.type(INT64)} {starts}, {limit}")
            state = [lanes.select(has_later, p.dtype, *x) for p, *x in zip(parts, state, earlier)]
        leaves *= 2
    return state
