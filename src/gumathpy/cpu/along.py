"""The loop of a reduction whose lanes are neighbouring leaves."""

from __future__ import annotations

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
        self.in_registers = loop.one_axis and not spills and is_cheap(reducer)
        self.any_order = self.in_registers and reducer.merge is not None
        self.join = reducer.merge if self.any_order and reducer.merge else reducer.combine

    def reduce(self) -> None:
        builder, task, one = self.builder, self.task, self.lanes.of_width(1)
        zero, length = builder.word(0), task.stop - task.start
        block = SPAN if self.any_order else _BLOCK
        totals = States(builder, self.reducer.state, SPAN // block)
        blocks = (length + (block - 1)) // block
        with builder.counting(blocks) as number:
            start = task.start + number * block
            count = self._stage(start, (task.stop - start).at_most(block))
            self._halve(self.staged, zero, count)
            totals.store(one, number, self.staged.load(one, zero))
        if not self.any_order:
            self._halve(totals, zero, blocks)
        finish(one, self.reducer, self.loop, task, totals.streams(one, zero), builder.word(1))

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
                row = self.task.leaves[1]
                run = run.at_most(row - first % row)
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
