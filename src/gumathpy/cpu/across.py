"""The loop of a reduction whose lanes are neighbouring reductions."""

from __future__ import annotations

from functools import partial

from ..expr.reducer import Reducer
from .access import RUN
from .ir import Counter, Word
from .lower import Lanes
from .reducing import SPAN, finish, is_cheap, tree_of
from .streams import (
    Parts,
    Stream,
    reading,
    reading_runs,
    run_streams,
)
from .tasks import TILE, Loop, States, Task, at_leaf

_ROWS_AT_ONCE = 4


def reduce_across(lanes: Lanes, reducer: Reducer, loop: Loop, task: Task) -> None:
    """A stack holds rows of totals, like a binary counter."""
    builder = lanes.builder
    stack = States(builder, reducer.state, TILE * (64 if loop.listed else SPAN.bit_length()))
    height, done, length = Counter(builder, 0), Counter(builder, 0), task.stop - task.start
    carries = Counter(builder, 0)
    sizes = [_ROWS_AT_ONCE, 1] if is_cheap(reducer) else [1]
    if loop.runs:
        sizes.insert(0, 2 * RUN)

    def push(rows: int, first: Word, number: Word) -> None:
        in_runs = loop.runs and rows % RUN == 0 and lanes.width % RUN == 0
        firsts: list[Stream] = []
        others: list[Stream] = []
        for row in range(rows):
            leaf = task.start + first + row
            addresses = at_leaf(builder, loop, task, leaf)
            streams = reading(lanes, reducer.inputs, loop.accesses, addresses, task.strides)
            if not in_runs:
                firsts.append(streams[0])
            elif row % RUN == 0:
                firsts.append(reading_runs(lanes, reducer.inputs[0], addresses[0], task.strides[0]))
            others += streams[1:]
            if reducer.indexed:
                others.append(Stream([lanes.splat_word(leaf, reducer.leaf.inputs[-1])]))

        def total(parts: Parts) -> Parts:
            split = rows * len(reducer.inputs[0].parts)
            each = zip(_shared_out(parts[:split], rows), _shared_out(parts[split:], rows))
            states = [lanes.run(reducer.leaf, own + rest) for own, rest in each]
            return tree_of(lanes, reducer.combine, states)

        outputs = stack.streams(lanes, height.get() * TILE)
        run_streams(lanes, total, [*firsts, *others], outputs, task.tile)
        done.set(first + rows)
        carries.set(number.trailing_ones())

    with builder.as_long_as(lambda: done.get() < length):
        first = done.get()
        for rows in sizes:
            with builder.when(done.get().equals(first)), builder.when(length - first > rows - 1):
                push(rows, first, first // rows)
        with builder.counting(builder.choose(done.get() < length, carries.get(), height.get())):
            height.advance(-1)
            below, top = height.get() * TILE, (height.get() + 1) * TILE
            both = [*stack.streams(lanes, below), *stack.streams(lanes, top)]
            join = partial(lanes.run, reducer.combine)
            run_streams(lanes, join, both, stack.streams(lanes, below), task.tile)
        height.advance(1)
    finish(lanes, reducer, loop, task, stack.streams(lanes, builder.word(0)), task.tile)


def _shared_out(parts: Parts, count: int) -> list[Parts]:
    size = len(parts) // count
    return [parts[i * size : (i + 1) * size] for i in range(count)]
