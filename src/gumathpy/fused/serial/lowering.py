"""Runs a trace's nodes in order, on the primitives."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from ...dtypes import DType
from ...expr import Complex, Element, Value, cast, constant, only_where, quotient, select
from ...expr.context import setting
from ...expr.effects import after
from ...plan.nodes import EMPTY, NOWHERE, SOURCE, UPDATE, Read, outputs_of
from ...plan.operations import Map, Reduce, Scan
from . import trees
from .analysis import Analysis, inputs_of
from .nodes import Offset, Table
from .storage import Computed, Index, Machine, Registers, Storage, as_value, weighted, zero

Position = tuple[Index, ...]
_NODE_SHIFT = 40
"""The made-up address of an array's element is its offset, below the number of its node."""


class Lowering:
    """`values` has the sources and the scalars. `homes` says where some roots are to lie."""

    def __init__(
        self,
        analysis: Analysis,
        machine: Machine,
        values: dict[int, Storage],
        homes: Mapping[int, Storage],
    ) -> None:
        self._analysis, self._nodes, self._machine = analysis, analysis.nodes, machine
        self._values, self._homes = values, homes
        for number in analysis.order:
            if isinstance(op := self._nodes[number][0], Table):
                values[number] = Computed(lambda i, op=op: op.compute(as_value(i))[0])  # type: ignore[misc]
        self._run(0, len(self._nodes))

    def element(self, read: Read, position: Position) -> Element:
        """Of a view, which is broadcast to as many axes as `position` has."""
        value, offset, view = read
        if view.counts:
            start = self._offset(offset, 1) + (max(value, 0) << _NODE_SHIFT)
            return cast(
                as_value(weighted(start, position, view.strides_for(len(position)))), view.dtype
            )
        if value in self._analysis.inlined:
            own = position[len(position) - len(view.shape) :]
            return self._mapped(value, tuple(i if n > 1 else 0 for i, n in zip(own, view.shape)))[0]
        return self._values[value].get(self._index(read, position))

    def _offset(self, offset: int | Offset, size: int) -> Index:
        if not isinstance(offset, Offset):
            return offset // size
        indices = [self._values[index].get(0) for index, _ in offset.terms]
        return weighted(offset.constant // size, indices, [n // size for _, n in offset.terms])

    def _index(self, read: Read, position: Position) -> Index:
        _, offset, view = read
        size = view.dtype.itemsize
        steps = [stride // size for stride in view.strides_for(len(position))]
        return weighted(self._offset(offset, size), position, steps)

    def _between(self, start: int, stop: int) -> list[int]:
        order = self._analysis.order
        return order[bisect_left(order, start) : bisect_left(order, stop)]

    def _run(self, start: int, stop: int) -> None:
        analysis = self._analysis
        for number in self._between(start, stop):
            op, reads, form, _ = self._nodes[number]
            if op is SOURCE:
                self._source(number)
            if number < start or number in self._values or number in analysis.inlined:
                continue
            if number in analysis.loops:
                self._loop(start := analysis.loops[number])
            elif op is EMPTY:
                self._new(number)
            elif op is UPDATE:
                old = self._values[reads[1][0]]
                self._values[number] = (
                    Registers(old.elements) if isinstance(old, Registers) else old
                )
                self._machine.each(reads[1][2].shape, partial(self._assign, number))
            elif isinstance(op, Map):
                self._map(number)
            elif form.size:
                self._along_axes(number)

    def _new(self, number: int) -> Storage:
        form, indexed = self._nodes[number][2], number in self._analysis.indexed
        storage = self._homes.get(number)
        storage = storage or self._machine.allocate(form.dtype, form.size, indexed=indexed)
        self._values[number] = storage
        return storage

    def _source(self, number: int) -> None:
        """One that is written to is copied first, and a small one is loaded once."""
        analysis, size = self._analysis, self._nodes[number][2].size
        is_small = self._machine.is_written_out(size) and number not in analysis.indexed
        if is_small or number in analysis.changed:
            self._copy(self._values[number], self._new(number), size)

    def _copy(self, source: Storage, target: Storage, size: int) -> None:
        self._machine.each((size,), lambda at: target.set(at[0], source.get(at[0])))

    def _assign(self, number: int, position: Position) -> None:
        new, old = self._nodes[number][1]
        self._values[number].set(self._index(old, position), self.element(new, position))

    def _map(self, number: int) -> None:
        wanted = [i for i in outputs_of(self._nodes, number) if i in self._analysis.needed]
        targets = [(self._new(i), *self._nodes[i][2:]) for i in wanted]

        def compute(position: Position) -> None:
            results = self._mapped(number, position)
            for storage, form, output in targets:
                storage.set(self._index((0, 0, form), position), results[output])

        self._machine.each(self._nodes[number][2].shape, compute)

    def _mapped(self, number: int, position: Position) -> Sequence[Element]:
        op, reads, _, _ = self._nodes[number]
        assert isinstance(op, Map)
        inputs: list[Any] = [self.element(read, position) for read in reads]
        arrays = [value for value, _, view in reads if view.counts and value != NOWHERE]
        with setting(load=partial(self._load, arrays) if arrays else None):
            results = op.compute(*inputs)
        if op.program.is_partial:
            self._machine.wait_for(results[0])
        return results

    def _load(self, arrays: Sequence[int], address: Value, present: Value, dtype: DType) -> Element:
        found = cast(constant(0, dtype.part), dtype)
        for value in dict.fromkeys(arrays):
            if self._nodes[value][2].dtype is dtype and self._nodes[value][2].size:
                is_here = present & (address >> _NODE_SHIFT == value)
                index = (address & (1 << _NODE_SHIFT) - 1) >> dtype.itemsize.bit_length() - 1
                with setting(load=None), only_where(is_here):
                    (found,) = select(is_here, (self._values[value].get(index),), (found,))
        return found

    def _along_axes(self, number: int) -> None:
        op, reads, form, _ = self._nodes[number]
        assert isinstance(op, Reduce | Scan)
        reducer, shape, machine = op.worker, reads[0][2].shape, self._machine
        count, target = math.prod(shape[axis] for axis in op.axes), self._new(number)
        inputs, extras = reads[: len(reducer.inputs)], reads[len(reducer.inputs) :]
        steps = [step // form.dtype.itemsize for step in op.spread(form, len(shape))]

        def row(start: Position) -> None:
            def position(leaf: Index) -> Position:
                at = list(start)
                for axis in op.axes[:0:-1]:
                    n = shape[axis]
                    outer = quotient(leaf, n) if isinstance(leaf, Value) else leaf // n
                    at[axis], leaf = leaf - outer * n, outer
                for axis in op.axes[:1]:
                    at[axis] = leaf
                return tuple(at)

            def leaf(index: Index) -> Any:
                elements = [self.element(read, position(index)) for read in inputs]
                numbers = [as_value(index).to(t) for t in reducer.leaf.inputs[len(inputs) :]]
                return reducer.recipe.leaf(*elements, *numbers)

            def finish(state: Any, at: Position) -> None:
                (y,) = reducer.recipe.finish(state, *(self.element(x, start) for x in extras))
                target.set(weighted(0, at, steps), y)

            if isinstance(op, Reduce):
                finish(trees.total(machine, reducer, leaf, count), start)
            else:
                totals = trees.prefixes(machine, reducer, leaf, count)
                machine.each((count,), lambda at: finish(totals(at[0]), position(at[0])))

        rows = tuple(1 if axis in op.axes else n for axis, n in enumerate(shape))
        machine.each(rows, row)

    def _loop(self, first: int) -> None:
        loop, values, machine = self._analysis.loop(first), self._values, self._machine
        self._hoist(loop.variables[0], first)
        carried = [k for k, i in enumerate(loop.variables) if k and i in self._analysis.needed]
        enters, *before = (values[self._nodes[loop.variables[k]][1][0][0]] for k in (0, *carried))

        def packed(storages: Sequence[Storage]) -> list[Element]:
            """The state: the elements of an array in registers, the last store to any other."""
            state: list[Element] = []
            for k, own, storage in zip(carried, before, storages):
                form = self._nodes[first + k][2]
                if isinstance(own, Registers):
                    state += map(storage.get, range(form.size))
                    continue
                if storage is not own:
                    self._copy(storage, own, form.size)
                place, x = machine.recent.get(own, (-1, zero(form.dtype)))
                state += [as_value(place), x]
            return state

        def unpack(state: Sequence[Element], numbers: Sequence[int]) -> None:
            rest = iter(state)
            for k, storage in zip(carried, before):
                if isinstance(storage, Registers):
                    storage = Registers(list(islice(rest, len(storage.elements))))
                else:
                    machine.recent[storage] = next(rest), next(rest)
                values[numbers[k]] = storage

        def step(state: Sequence[Element]) -> tuple[Any, list[Element]]:
            unpack(state, loop.variables)
            self._run(loop.variables[0] + 1, first)
            following = packed([values[loop.following[k]] for k in carried])
            return values[loop.following[0]].get(0), following

        condition = enters.get(0)
        assert isinstance(condition, Value)
        final = machine.repeat(condition, packed(before), step, loop.trips)
        unpack(final, range(first, first + len(loop.variables)))
        values[first] = Registers([machine.token])

    def _hoist(self, start: int, stop: int) -> None:
        """Compute before a loop what does not change in it, and all that it reads from outside."""
        for number in self._between(start, stop):
            op, _, form, _ = node = self._nodes[number]
            held = [self._values.get(value) for value in inputs_of(node)]
            is_pure = isinstance(op, Map) and not op.program.is_partial
            if is_pure and form.size == 1 and all(isinstance(x, Registers) for x in held):
                if number not in self._values:
                    self._map(number)
                continue
            for storage in held:
                for x in storage.elements if isinstance(storage, Registers) else ():
                    self._machine.wait_for(x)

    def finished(self, x: Element) -> Element:
        """`x`, once all the program's effects are done."""
        token = self._machine.token
        return after(token, x) if isinstance(x, Value) else Complex(*(after(token, p) for p in x))
