"""The two loops of a scan, in the order that `plan/passes.py` defines.

Both keep a stack of the totals of the aligned blocks so far, as a binary counter would.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..expr.reducer import Reducer
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.reduction import Pieces, ReductionLayout
from . import compiler, launcher
from .ir import Builder, Counter, Variable, Word
from .lower import Lanes
from .streams import Parts, reading, run_streams, writing
from .target import Target, host
from .tasks import TILE, Loop, States, Task, at_leaf, bind, goes_across, tasks

_MOST_BLOCKS = 48
_SHORT = 20
"""Scans of fewer leaves are done side by side."""


def scan(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
) -> Kernel:
    """See `Device.scan`. There is one piece."""
    return bind(
        reducer,
        partial(_source, reducer),
        forms,
        layout,
        pieces,
        across=goes_across(layout, _SHORT),
        outputs=len(reducer.outputs),
        nanoseconds=launcher.element_time(reducer.leaf)
        + 4 * launcher.element_time(reducer.combine),
        variant="scan",
    )


def scan_code(reducer: Reducer, loop: Loop) -> compiler.Code:
    return compiler.function(reducer, ("scan", loop), partial(_source, reducer, loop, host()))


def _source(reducer: Reducer, loop: Loop, target: Target) -> str:
    builder = Builder(*launcher.PARAMETERS)
    registers = 4 if len(reducer.combine.results) == 1 and reducer.combine.cost < 4 else 1
    lanes = loop.lanes(builder, target, max(reducer.leaf.widest, reducer.combine.widest), registers)
    with tasks(builder, loop) as task:
        (_scan_across if loop.across else _scan_along)(lanes, reducer, loop, task)
    return builder.finish()


def _run(
    lanes: Lanes,
    reducer: Reducer,
    loop: Loop,
    operands: tuple[Sequence[Word], Sequence[Word]],
    scanned: Callable[[Parts], Parts],
    length: Word,
) -> None:
    run_streams(
        lanes,
        lambda parts: lanes.run(reducer.finish, scanned(lanes.run(reducer.leaf, parts))),
        reading(lanes, reducer.inputs, loop.accesses, *operands),
        writing(lanes, reducer.outputs, loop.accesses, *operands),
        length,
    )


def _join_to_stack(
    lanes: Lanes,
    reducer: Reducer,
    state: Parts,
    number: Word,
    total_at: Callable[[Word], Parts],
    keep: Callable[[Word, Parts], None],
) -> Parts:
    """Join `state`, of block `number`, to the totals before it, and keep the total it completes."""
    builder, height = lanes.builder, number.count_ones()
    kept_at = height - number.trailing_ones()
    types = [register.dtype for register in reducer.combine.results]
    values = [Variable(builder, lanes.type(dtype), part) for dtype, part in zip(types, state)]

    def join_down(top: Word, bottom: Word | int) -> Parts:
        with builder.counting(top - bottom) as below:
            both = total_at(top - below - 1) + [value.read() for value in values]
            for value, part in zip(values, lanes.run(reducer.combine, both)):
                value.set(part)
        return [value.read() for value in values]

    keep(kept_at, join_down(height, kept_at))
    return join_down(kept_at, 0)


def _scan_along(lanes: Lanes, reducer: Reducer, loop: Loop, task: Task) -> None:
    builder, width, one = lanes.builder, lanes.width, lanes.of_width(1)
    stack, vectors = States(builder, reducer.state, _MOST_BLOCKS), Counter(builder, 0)
    watch = launcher.Watch(builder, reducer.combine)

    def picked(state: Parts, picks: Sequence[int]) -> Parts:
        return [
            lanes.shuffle(lanes.type(t), x, "poison", picks) for t, x in zip(stack.parts, state)
        ]

    def scanned(state: Parts) -> Parts:
        for half in (1 << level for level in range(width.bit_length() - 1)):
            earlier = picked(state, [(i & -half) - 1 if i & half else i for i in range(width)])
            later = f"<{', '.join(f'i1 {int(bool(i & half))}' for i in range(width))}>"
            joined = lanes.run(reducer.combine, earlier + state)
            state = [lanes.select(later, *each) for each in zip(stack.parts, joined, state)]
        watch.count(width)
        number = vectors.get()
        vectors.advance(1)
        return _join_to_stack(
            lanes,
            reducer,
            state,
            number,
            partial(stack.load_repeated, lanes),
            lambda level, total: stack.store(one, level, picked(total, [width - 1])),
        )

    _run(lanes, reducer, loop, (task.addresses, task.strides), scanned, task.stop)


def _scan_across(lanes: Lanes, reducer: Reducer, loop: Loop, task: Task) -> None:
    builder = lanes.builder
    stack = States(builder, reducer.state, _MOST_BLOCKS * TILE)
    watch = launcher.Watch(builder, reducer.combine)
    with builder.counting(task.stop) as number:
        watch.count(task.tile)
        columns = Counter(builder, 0)

        def scanned(state: Parts) -> Parts:
            column = columns.get()
            columns.advance(lanes.width)
            return _join_to_stack(
                lanes,
                reducer,
                state,
                number,
                lambda level: stack.load(lanes, level * TILE + column),
                lambda level, total: stack.store(lanes, level * TILE + column, total),
            )

        addresses = at_leaf(builder, loop, task, number)
        _run(lanes, reducer, loop, (addresses, task.strides), scanned, task.tile)
