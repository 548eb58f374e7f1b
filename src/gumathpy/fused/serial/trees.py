"""Reductions and scans done by one lane, in the same tree as everywhere else."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...dtypes import BOOL
from ...expr import Element, Value, constant, select
from ...expr.graph import Trips
from ...expr.reducer import Reducer, State
from .storage import Index, Machine, as_value, zero

Leaf = Callable[[Index], State]
_BLOCK = 3
"""The levels that are written out inside a loop."""


def total(machine: Machine, reducer: Reducer, leaf: Leaf, count: int) -> State:
    """The state of `count` leaves, at least one."""
    combine = reducer.recipe.combine

    def written_out(start: Index, size: int) -> State:
        if size == 1:
            return tuple(leaf(start))
        half = 1 << (size - 1).bit_length() - 1
        return tuple(combine(written_out(start, half), written_out(start + half, size - half)))

    def blocks(start: Value, level: int, stop: int) -> State:
        """Of the whole blocks before `stop`, among the 2**level leaves from `start`."""
        if level == _BLOCK:
            return written_out(start, 1 << _BLOCK)

        def step(state: Sequence[Any]) -> tuple[Value, list[Element]]:
            at, *left = state
            right, is_first = blocks(at, level - 1, stop), at == start
            joined = select(is_first, right, tuple(combine(tuple(left), right)))
            at += 1 << level - 1
            return is_first & (at < stop), [at, *joined]

        initial = [start, *map(zero, reducer.state)]
        return tuple(machine.repeat(constant(True, BOOL), initial, step, Trips(2, False))[1:])

    def tree(start: int, size: int) -> State:
        if size <= 1 << _BLOCK or machine.is_written_out(count):
            return written_out(start, size)
        if size % (1 << _BLOCK) == 0:
            return blocks(as_value(start), (size - 1).bit_length(), start + size)
        half = 1 << (size - 1).bit_length() - 1
        return tuple(combine(tree(start, half), tree(start + half, size - half)))

    return tree(0, count)


def prefixes(machine: Machine, reducer: Reducer, leaf: Leaf, count: int) -> Leaf:
    """The state of the leaves up to each one. This is Sklansky's scan."""
    parts = [machine.allocate(dtype, count) for dtype in reducer.state]

    def get(index: Index) -> State:
        return tuple(part.get(index) for part in parts)

    def put(index: Index, state: State) -> None:
        for part, x in zip(parts, state):
            part.set(index, x)

    machine.each((count,), lambda at: put(at[0], leaf(at[0])))
    for level in range((count - 1).bit_length()):

        def join(at: tuple[Index, ...], level: int = level) -> None:
            last = (at[0] >> level << level + 1) + ((1 << level) - 1)
            index = last + 1 + (at[0] & (1 << level) - 1)
            put(index, reducer.recipe.combine(get(last), get(index)))

        pairs, rest = divmod(count, 2 << level)
        machine.each(((pairs << level) + max(rest - (1 << level), 0),), join)
    return get
