"""Where a serial program holds an array: in registers, or in memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from ...dtypes import BOOL, INT64, UINT8, DType
from ...expr import Element, Value, cast, constant, load, select
from ...expr.control import leaves
from ...expr.effects import after, enabled, repeat, store
from ...expr.graph import Trips
from ...plan.shapes import Shape

Index = Any
"""A Python int, or an int64 `Value`."""

MOST_REGISTERS = 64
"""Elements of an array that is held in registers, and of a loop that is written out."""


def as_value(index: Index) -> Value:
    return index if isinstance(index, Value) else constant(index, INT64)


def zero(dtype: DType) -> Element:
    return cast(constant(0, BOOL), dtype)


def weighted(start: Index, position: Sequence[Index], steps: Sequence[Index]) -> Index:
    """`start` plus each index times its step, with no operation that is not needed."""
    for index, step in zip(position, steps):
        if not any(type(x) is int and x == 0 for x in (index, step)):
            term = index if type(step) is int and step == 1 else index * step
            start = term if type(start) is int and start == 0 else start + term
    return start


class Machine:
    """Keeps a program's effects in order, and hands out its scratch memory, if it has any."""

    def __init__(self, scratch: tuple[Value, Value] | None) -> None:
        self.token = constant(False, BOOL)
        self.scratch, self.cells, self.cell = scratch, 0, 1
        self.recent: dict[Storage, tuple[Index, Element]] = {}
        """The last store to each array. A recurrence reads it back without waiting for memory."""

    def wait_for(self, x: Element) -> None:
        self.token = after(x, self.token)

    def is_written_out(self, size: int) -> bool:
        return size <= MOST_REGISTERS or self.scratch is None

    def allocate(self, dtype: DType, size: int, *, indexed: bool = False) -> Storage:
        if self.scratch is None or size <= (1 if indexed else MOST_REGISTERS):
            return Registers([zero(dtype)] * size)
        (base, step), first = self.scratch, self.cells
        self.cells, self.cell = first + size, max(self.cell, dtype.itemsize)
        return Memory(self, dtype, weighted(base, [first], [step]), step)

    def each(self, shape: Shape, body: Callable[[tuple[Index, ...]], None]) -> None:
        """Run `body` at each position."""
        if self.is_written_out(math.prod(shape)):
            for position in product(*map(range, shape)):
                body(position)
        else:
            self._nest(shape, body, ())

    def _nest(self, shape: Shape, body: Callable[..., None], outer: tuple[Index, ...]) -> None:
        if len(outer) == len(shape):
            body(outer)
            return
        extent = shape[len(outer)]

        def step(state: Sequence[Any]) -> tuple[Value, list[Element]]:
            self._nest(shape, body, (*outer, state[0]))
            return state[0] + 1 < extent, [state[0] + 1]

        self.repeat(constant(True, BOOL), [as_value(0)], step, Trips(extent, in_step=True))

    def repeat(
        self,
        enters: Value,
        state: Sequence[Element],
        step: Callable[[Sequence[Any]], tuple[Value, Sequence[Element]]],
        trips: Trips,
    ) -> Sequence[Element]:
        def ordered(token: Value, current: Sequence[Element]) -> Any:
            self.token, self.recent = token, {}
            again, following = step(current)
            return self.token, again, following

        self.token, final = repeat(self.token, enters, state, ordered, trips)
        self.recent = {}
        return final


class Storage:
    """Elements are numbered as they lie in the node's own layout."""

    def get(self, index: Index) -> Element:
        raise NotImplementedError

    def set(self, index: Index, x: Element) -> None:
        raise NotImplementedError


class Computed(Storage):
    def __init__(self, element: Callable[[Index], Element]) -> None:
        self._element = element

    def get(self, index: Index) -> Element:
        return self._element(index)


class Registers(Storage):
    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = list(elements)

    def get(self, index: Index) -> Element:
        if not isinstance(index, Value):
            return self.elements[int(index)]
        found = self.elements[0]
        for number, x in enumerate(self.elements[1:], 1):
            (found,) = select(index == number, (x,), (found,))
        return found

    def set(self, index: Index, x: Element) -> None:
        if not isinstance(index, Value):
            self.elements[index] = x
            return
        for number, old in enumerate(self.elements):
            (self.elements[number],) = select(index == number, (x,), (old,))


class Memory(Storage):
    """Elements `step` bytes apart. With no `machine`, nothing writes to them."""

    def __init__(
        self, machine: Machine | None, dtype: DType, base: Value, step: Index, aligned: bool = True
    ) -> None:
        self._machine, self._dtype, self._aligned = machine, dtype, aligned
        self._base, self._step = base, step

    def get(self, index: Index) -> Element:
        address, machine = weighted(self._base, [index], [self._step]), self._machine
        if machine is None:
            return load(address, enabled(), self._dtype, aligned=self._aligned)
        place, stored = machine.recent.get(self, (None, None))
        is_recent = place is not None and index == place
        if stored is not None and is_recent is True:
            return stored
        present = enabled() if is_recent is False else enabled() & ~is_recent
        x = load(after(machine.token, address), present, self._dtype, aligned=self._aligned)
        machine.wait_for(x)
        return x if is_recent is False else select(is_recent, (stored,), (x,))[0]  # type: ignore[return-value]

    def set(self, index: Index, x: Element) -> None:
        address, machine = weighted(self._base, [index], [self._step]), self._machine
        assert machine is not None
        machine.recent[self] = index, x
        if self._aligned:
            machine.token = store(machine.token, address, x)
            return
        size = self._dtype.part.itemsize
        pieces = ((part.bits >> 8 * i).to(UINT8) for part in leaves(x) for i in range(size))
        for number, byte in enumerate(pieces):
            machine.token = store(machine.token, address + number, byte)
