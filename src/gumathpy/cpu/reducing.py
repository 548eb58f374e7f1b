"""What the two loops of a reduction share. Each follows the tree of `expr/reducer.py`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..expr import Program
from ..expr.reducer import Reducer
from .ir import Word
from .lower import Lanes
from .streams import (
    Parts,
    Stream,
    reading,
    run_streams,
    writing,
)
from .tasks import Loop, Task

SPAN = 1 << 18
"""The longest piece. Longer reductions take passes, which is how threads share them."""
_CHEAP = 32


def is_cheap(reducer: Reducer) -> bool:
    """Whether several copies of the programs are worth their time to compile."""
    return reducer.leaf.cost + reducer.combine.cost <= _CHEAP and not reducer.combine.has_branches


def finish(
    lanes: Lanes, reducer: Reducer, loop: Loop, task: Task, states: Sequence[Stream], count: Word
) -> None:
    operands = loop.accesses, task.at_piece(task.piece), task.strides
    rest = slice(len(reducer.inputs), None)
    extras = reading(
        lanes, reducer.extras, loop.accesses[rest], operands[1][rest], task.strides[rest]
    )
    outputs = writing(lanes, reducer.outputs, *operands)
    run_streams(lanes, partial(lanes.run, reducer.finish), [*states, *extras], outputs, count)


def tree_of(lanes: Lanes, combine: Program, states: Sequence[Parts]) -> Parts:
    """The total of a power of two of states."""
    while len(states) > 1:
        states = [lanes.run(combine, a + b) for a, b in zip(states[::2], states[1::2])]
    return states[0]
