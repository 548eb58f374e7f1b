"""The loop of a reduction whose lanes are neighbouring leaves."""

from __future__ import annotations

from copy import copy
from functools import partial

from ..dtypes import BOOL
from ..expr import Program, Value, constant, trace
from ..expr.reducer import Reducer
from .ir import Counter, Variable, Word
from .lower import Lanes
from .reducing import SPAN, finish, is_cheap, tree_of
from .streams import (
    Access,
    Counting,
    Parts,
    Stream,
    read_all,
    reading,
    run_streams,
    write_all,
)
from .tasks import Loop, States, Task, at_leaf

_BLOCK = 4096
"""Leaves that are staged at once along a row."""
_LEVELS_IN_REGISTERS = 3
_VECTORS_AT_ONCE, _ROUNDS_UNCHECKED = 4, 64
_MOST_STRIDED = 16
"""Lanes. More, or the leaves of a tree's lowest levels, take too many addresses at once."""


class Along:
    """Each block's states are staged, then halved in place."""

    def __init__(self, lanes: Lanes, reducer: Reducer, loop: Loop, task: Task) -> None:
        self.lanes, self.reducer, self.loop, self.task = lanes, reducer, loop, task
        self.builder = lanes.builder
        self.staged = States(self.builder, reducer.state, _BLOCK)
        strided = Access.STRIDED in loop.accesses[: len(reducer.inputs)]
        spills = strided and (reducer.merge is None or lanes.width > _MOST_STRIDED)
        is_quick = is_cheap(reducer) and not (spills or loop.short_rows)
        self.any_order = is_quick and reducer.merge is not None
        self.in_registers = self.any_order or (is_quick and loop.one_axis)
        self.join = reducer.merge if self.any_order and reducer.merge else reducer.combine

    def reduce(self) -> None:
        builder, task, one = self.builder, self.task, self.lanes.of_width(1)
        zero, totals = builder.word(0), States(builder, self.reducer.state, SPAN // _BLOCK)
        done, held = Counter(builder, task.start), Counter(builder, 0)
        with builder.as_long_as(lambda: done.get() < task.stop):
            start, count, block = done.get(), task.stop - done.get(), self
            if not self.any_order:
                count = count.at_most(_BLOCK)
            elif not self.loop.one_axis:
                count, block = count.at_most(self._left_in_row(start)), self._for_row(start)
                with builder.when(held.get().equals(SPAN // _BLOCK), seldom=True):
                    held.set(self._halve(totals, zero, held.get()))
            self._halve(self.staged, zero, block._stage(start, count))
            totals.store(one, held.get(), self.staged.load(one, zero))
            done.advance(count)
            held.advance(1)
        if not (self.any_order and self.loop.one_axis):
            self._halve(totals, zero, held.get())
        finish(one, self.reducer, self.loop, task, totals.streams(one, zero), builder.word(1))

    def _left_in_row(self, first: Word) -> Word:
        return self.task.leaves[1] - first % self.task.leaves[1]

    def _for_row(self, first: Word) -> Along:
        """The same, for the leaves in the row of `first`, which lie along one loop."""
        row, addresses = copy(self), at_leaf(self.builder, self.loop, self.task, first)
        origins = [at - first * self.task.leaves[2 + i] for i, at in enumerate(addresses)]
        row.loop, row.task = (
            self.loop._replace(one_axis=True),
            self.task._replace(addresses=origins),
        )
        return row

    def _leaves(self, lanes: Lanes, first: Word) -> list[Stream]:
        reducer, task = self.reducer, self.task
        addresses = at_leaf(self.builder, self.loop, task, first)
        inputs = reading(lanes, reducer.inputs, self.loop.accesses, addresses, task.strides)
        return (
            [*inputs, Counting(lanes, reducer.leaf.inputs[-1], first)]
            if reducer.indexed
            else inputs
        )

    def _stage(self, start: Word, count: Word) -> Word:
        """Stage `count` leaves as nodes of one level of the tree; returns how many nodes."""
        builder, lanes = self.builder, self.lanes
        taken = nodes = builder.word(0)
        if self.in_registers:
            stage_whole_vectors = self._accumulate if self.any_order else self._pair_up
            taken, nodes = stage_whole_vectors(start, count)
        done = Counter(builder, taken)
        with builder.as_long_as(lambda: done.get() < count):
            first, run = start + done.get(), count - done.get()
            if not self.loop.one_axis:
                run = run.at_most(self._left_in_row(first))
            outputs = self.staged.streams(lanes, nodes + done.get() - taken)
            run_streams(
                lanes,
                partial(lanes.run, self.reducer.leaf),
                self._leaves(lanes, first),
                outputs,
                run,
            )
            done.advance(run)
        if self.in_registers and not self.any_order:
            return nodes + self._halve(self.staged, nodes, count - taken, _LEVELS_IN_REGISTERS)
        return nodes + count - taken

    def _pair_up(self, start: Word, count: Word) -> tuple[Word, Word]:
        """The lowest levels of the tree, in registers. Returns leaves taken and nodes made."""
        wide = self.lanes.of_width(self.lanes.width << _LEVELS_IN_REGISTERS)
        inputs, outputs = (
            self._leaves(wide, start),
            self.staged.streams(self.lanes, self.builder.word(0)),
        )
        vectors = count // wide.width
        with self.builder.counting(vectors):
            state = wide.run(self.reducer.leaf, read_all(inputs))
            write_all(outputs, _join_pairs(wide, self.join, state, self.lanes.width))
        return vectors * wide.width, vectors * self.lanes.width

    def _accumulate(self, start: Word, count: Word) -> tuple[Word, Word]:
        """Each lane gathers its own leaves. Returns leaves taken and nodes made."""
        builder, one, fast_path = self.builder, self.lanes.of_width(1), self.reducer.fast_path
        size, nodes = _VECTORS_AT_ONCE * self.lanes.width, Counter(builder, 0)
        # An extremum may see a leaf twice, so its last round overlaps the one before.
        taken = builder.choose(count < size, 0, count) if fast_path else count & -size
        with builder.when(taken > 0):
            nodes.set(1)
            in_doubt = "true"
            if fast_path:
                *state, doubt = one.run(fast_path.finish, self._total(fast_path, start, taken))
                self.staged.store(one, builder.word(0), state)
                in_doubt = one.lane("i1", doubt, 0)
            with builder.when(in_doubt):
                self.staged.store(one, builder.word(0), self._total(self.reducer, start, taken))
        return taken, nodes.get()

    def _total(self, reducer: Reducer, start: Word, count: Word) -> Parts:
        builder, lanes, size = self.builder, self.lanes, _VECTORS_AT_ONCE * self.lanes.width

        def round_at(first: Word) -> Parts:
            inputs = self._leaves(lanes, first)
            states = [lanes.run(reducer.leaf, read_all(inputs)) for _ in range(_VECTORS_AT_ONCE)]
            return tree_of(lanes, reducer.combine, states)

        first = zip(reducer.leaf.results, round_at(start))
        totals = [Variable(builder, lanes.type(part.dtype), x) for part, x in first]
        rounds, merge = (count + (size - 1)) // size, reducer.merge
        assert merge

        def joined() -> Parts:
            return _join_pairs(lanes, merge, [x.read() for x in totals], 1, halves=True)

        with builder.block() as done_if, builder.counting(rounds, start=1) as number:
            if reducer.state == (BOOL,) and not reducer.leaf.is_partial:
                with builder.when((number % _ROUNDS_UNCHECKED).equals(1), seldom=True):
                    one = lanes.of_width(1)
                    done_if(one.lane("i1", one.run(_is_final(reducer), joined())[0], 0))
            state = [total.read() for total in totals]
            state += round_at(start + (number * size).at_most(count - size))
            for total, value in zip(totals, lanes.run(reducer.combine, state)):
                total.set(value)
        return joined()

    def _halve(self, states: States, first: Word, count: Word, levels: int = 64) -> Word:
        """Climb the tree over `count` states, in place, by at most `levels`; returns the count."""
        builder, lanes, one = self.builder, self.lanes, self.lanes.of_width(1)
        double, left, climbed = (
            lanes.of_width(2 * lanes.width),
            Counter(builder, count),
            Counter(builder, 0),
        )
        with builder.as_long_as(
            lambda: builder.let(f"and i1 {left.get() > 1}, {climbed.get() < levels}")
        ):
            size = left.get()
            last, pairs = states.load(one, first + size - 1), size >> 1
            inputs, outputs = states.streams(double, first), states.streams(lanes, first)
            with builder.counting((pairs + (lanes.width - 1)) // lanes.width):
                write_all(outputs, _join_pairs(double, self.join, read_all(inputs), lanes.width))
            with builder.when((size & 1) > 0):
                states.store(one, first + pairs, last)
            left.set(size - pairs)
            climbed.advance(1)
        return left.get()


def _is_final(reducer: Reducer) -> Program:
    """Whether a state of one bool stays as it is, whatever comes after it."""

    def body(x: Value) -> list[Value]:
        no, yes = (reducer.recipe.combine((x,), (constant(y, BOOL),))[0] for y in (False, True))
        return [(no == x) & (yes == x)]

    return trace(body, [BOOL])


def _join_pairs(
    lanes: Lanes, join: Program, state: Parts, width: int, *, halves: bool = False
) -> Parts:
    """Join neighbouring lanes, or else `halves`, level by level, until `width` are left."""
    while lanes.width > width:
        every, half = range(lanes.width), lanes.width // 2
        sides = [
            lanes.shuffle(lanes.type(part.dtype), vector, "poison", picks)
            for picks in ((every[:half], every[half:]) if halves else (every[::2], every[1::2]))
            for part, vector in zip(join.results, state)
        ]
        lanes = lanes.of_width(half)
        state = lanes.run(join, sides)
    return state
