"""A graph that is put together from the steps of a recording, and becomes one step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..backends import get_device
from ..locations import Location
from ..plan.form import Form, shared_form
from ..plan.nodes import NOWHERE, SCALAR, SOURCE, Node, Read, updates
from ..plan.operations import Operation, copying
from .pending import planner
from .replays import Planned, Slot


class Draft:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.lines: list[Location] = []
        self.line: Sequence[Location] = ()
        """Where the next nodes come from, if lines are being kept."""
        self.sources: dict[int, int] = {}
        """The node of each slot that it finds in memory."""
        self.values: dict[int, int] = {}
        """The node that each slot holds by now, if it has been written to."""
        self._given: list[Any] = []
        self._scalars: dict[object, int] = {}
        self._last: tuple[Sequence[Node], list[int]] = (), []
        """The graph that was appended last, and the number here of each of its nodes."""

    def add(self, op: Operation, reads: Sequence[Read], form: Form, output: int = 0) -> Read:
        self.nodes.append((op, tuple(reads), form, output))
        self.lines += self.line
        return len(self.nodes) - 1, 0, form

    def read(self, slot: int, layout: Form) -> Read:
        if slot not in self.values and slot not in self.sources:
            self.sources[slot] = self.add(SOURCE, (), layout)[0]
            self._given.append(Slot(slot))
        return (self.values if slot in self.values else self.sources)[slot], 0, layout

    def read_new(self, slot: int, layout: Form) -> Read:
        """A slot that a plan has made for a node of this layout."""
        return self.read(
            slot, shared_form(layout.device, layout.dtype, layout.shape, layout.strides)
        )

    def scalar(self, value: Any, form: Form) -> Read:
        key = (value, form.dtype) if isinstance(value, bytes) else object()
        if key not in self._scalars:
            self._scalars[key] = self.add(SCALAR, (), form)[0]
            self._given.append(value)
        return self._scalars[key], 0, form

    def copy(self, read: Read) -> int:
        return self.add(copying(read[2].dtype), [read], read[2])[0]

    def append(self, step: Planned, added: Callable[[int, int], None]) -> None:
        """Add a step's graph. What it would change in place, it changes in a copy.

        `added` is told the number that each operation had there, and the one that it has here.
        """
        if self._last[0] is not step.nodes:  # or else that one was run ahead, and has grown
            self._last = step.nodes, []
        numbers, inputs = self._last[1], iter(step.given)
        for number, (op, reads, form, output) in enumerate(step.nodes[: len(step.plan.nodes)]):
            x = next(inputs) if op in (SOURCE, SCALAR) else None
            if number < len(numbers):
                continue
            self.line = step.lines[number : number + 1]
            if isinstance(x, Slot):
                numbers.append(self.read(x.number, form)[0])
            elif op is SCALAR:
                numbers.append(self.scalar(x, form)[0])
            else:
                moved = [(n if n == NOWHERE else numbers[n], at, view) for n, at, view in reads]
                if updates(op) and self.nodes[old := moved[-1][0]][0] is SOURCE:
                    moved[-1] = self.copy((old, 0, form)), *moved[-1][1:]
                numbers.append(self.add(op, moved, form, output)[0])
                added(number, numbers[-1])
        self.values |= {slot: numbers[n] for slot, n in (step.made | step.changed).items()}

    def planned(self, made: dict[int, int], changed: dict[int, int]) -> Planned:
        roots = [(value, NOWHERE) for value in made.values()]
        roots += [(value, self.sources[slot]) for slot, value in changed.items()]
        plan = planner().plan_of(self.nodes, roots, get_device)
        return Planned(plan, self.nodes, self.lines, self._given, made, changed)
