"""Cuts a gufunc's tape at its reductions, and makes the programs that run between them.

Reductions that do not depend on each other, along one dimension, make one stage.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..expr import Element, Program, cast, trace
from ..expr.reducer import Recipe, Reducer, Staged, State, joining
from ..forks import cached_property
from ..typetable import Types
from .tape import Entry, Slot, Tape


class Stage(NamedTuple):
    core: str
    reductions: list[Entry]

    @property
    def leaves(self) -> list[Slot]:
        return [slot for entry in self.reductions for slot in entry.arguments]

    @property
    def totals(self) -> list[Slot]:
        return [slot for entry in self.reductions for slot in entry.results]

    def join(self, a: State, b: State, how: str = "combine") -> State:
        joined: list[Any] = []
        for recipe, leaves, _ in self.reductions:
            own = slice(len(joined), len(joined) + len(leaves))
            joined += getattr(recipe, how)(a[own], b[own])
        return tuple(joined)

    @property
    def any_order(self) -> bool:
        return all(getattr(entry.compute, "merge", None) for entry in self.reductions)


class Pass(NamedTuple):
    """One kernel. It reads slots and writes slots, or, given as numbers, the call's outputs."""

    worker: Reducer | Program
    core: str | None
    reads: list[Slot]
    writes: list[Slot | int]


class Stages:
    """`sources` and `targets` are the types that the kernel's inputs and outputs have in memory."""

    def __init__(self, tape: Tape, sources: Types, targets: Types) -> None:
        self.operands = [*tape.inputs, *tape.parameters]
        self._tape, self._targets = tape, targets
        self._stored = dict(zip(self.operands, sources))
        self._entries = tape.needed(tape.outputs)[0]
        depths: dict[Slot, int] = {}
        grouped: dict[tuple[int, str], list[Entry]] = {}
        for entry in self._entries:
            depth = max((depths.get(slot, 0) for slot in entry.arguments), default=0)
            if isinstance(entry.compute, Recipe):
                depth += 1
                grouped.setdefault((depth, str(entry.arguments[0].core)), []).append(entry)
            depths.update(dict.fromkeys(entry.results, depth))
        self._stages = [Stage(key[1], grouped[key]) for key in sorted(grouped)]

    @cached_property
    def passes(self) -> list[Pass]:
        """A reduction for each stage, which stores only scalars; then the outputs that remain."""
        tape, passes = self._tape, []
        known, unwritten = list(self.operands), dict(enumerate(tape.outputs))
        for stage, products in zip(self._stages, self._products()):
            outputs = [i for i, slot in unwritten.items() if slot in products[1]]
            passes.append(self._reduction(stage, known, [*products[0], *outputs]))
            known += products[0]
            unwritten = {i: slot for i, slot in unwritten.items() if i not in outputs}
        for core in dict.fromkeys(slot.core for slot in unwritten.values()):
            writes: list[Slot | int] = [i for i, slot in unwritten.items() if slot.core == core]
            reads = tape.needed(map(self._slot, writes), known)[1]
            passes.append(Pass(self._step(reads, writes), core, reads, writes))
        return passes

    @cached_property
    def in_registers(self) -> Staged | None:
        """The whole function for a device that holds a row. None if there is no one row to hold."""
        tape = self._tape
        if len(tape.positions) != 1 or not self._stages:
            return None
        (index,) = tape.positions.values()
        uniform = [slot for slot in self.operands if slot.core is None]
        uniform += [slot for stage in self._stages for slot in stage.totals]
        carried = [slot for slot in self.operands if slot.core]
        later = [slot for stage in self._stages for slot in stage.leaves] + tape.outputs
        steps: list[Program] = []
        for stage in self._stages:
            reads = [*uniform, index, *carried]
            done = [
                s for entry in tape.needed(stage.leaves, reads)[0] for s in entry.results if s.core
            ]
            later = later[len(stage.leaves) :]
            needed = tape.needed(later, [*reads, *done])[1]
            carried = [*stage.leaves, *(slot for slot in needed if slot.core and slot != index)]
            steps.append(self._step(reads, carried, steps[-1].outputs if steps else ()))
        reads = [*uniform, index, *carried]
        steps.append(self._step(reads, range(len(tape.outputs)), steps[-1].outputs))
        combines = [
            joining(stage.join, [slot.dtype for slot in stage.leaves]) for stage in self._stages
        ]
        along = [slot.core is not None for slot in (*self.operands, *tape.outputs)]
        return Staged(tuple(steps), tuple(combines), tuple(along))

    def _products(self) -> list[tuple[list[Slot], set[Slot]]]:
        """For each stage, the scalars that it makes known: those used later, and all of them."""
        ready = {slot: i for i, stage in enumerate(self._stages) for slot in stage.totals}
        used_later: dict[Slot, None] = {}
        for entry in self._entries:
            times = [ready.get(slot, -1) for slot in entry.arguments]
            time = ready.get(entry.results[0], max(times, default=-1))
            ready.update(dict.fromkeys(entry.results, time))
            for slot, since in zip(entry.arguments, times):
                if slot.core is None and (entry.results[0].core or since < time):
                    used_later[slot] = None
        return [
            (
                [slot for slot in used_later if ready.get(slot) == i],
                {slot for slot, time in ready.items() if time == i and slot.core is None},
            )
            for i in range(len(self._stages))
        ]

    def _reduction(self, stage: Stage, known: list[Slot], writes: list[Slot | int]) -> Pass:
        tape, index = self._tape, self._tape.positions[stage.core]
        needed = tape.needed(stage.leaves, known)[1]
        # The first input decides the loop, so it is one that runs along the dimension.
        inputs = sorted((slot for slot in needed if slot != index), key=lambda slot: not slot.core)
        numbered = [*inputs, index] if index in needed else inputs
        totals = stage.totals
        extras = [
            s for s in tape.needed(map(self._slot, writes), known + totals)[1] if s not in totals
        ]
        reducer = Reducer.of(
            self._types(inputs),
            lambda *x: tuple(tape.replay(self._read(numbered, x), stage.leaves)),
            stage.join,
            lambda state, *x: self._results(self._read([*totals, *extras], (*state, *x)), writes),
            self._types(extras),
            index=index.dtype if index in needed else None,
            merge=(lambda a, b: stage.join(a, b, "merge")) if stage.any_order else None,
        )
        return Pass(reducer, stage.core, [*inputs, *extras], writes)

    def _step(
        self, reads: Sequence[Slot], writes: Sequence[Slot | int], last: Types = ()
    ) -> Program:
        """`last` are the types of the last `reads`, if an earlier step made them."""
        types = self._types(reads[: len(reads) - len(last)]) + last
        return trace(lambda *x: self._results(self._read(reads, x), writes), types)

    def _slot(self, write: Slot | int) -> Slot:
        return write if isinstance(write, Slot) else self._tape.outputs[write]

    def _types(self, slots: Sequence[Slot]) -> Types:
        return tuple(self._stored.get(slot, slot.dtype) for slot in slots)

    def _read(self, slots: Sequence[Slot], elements: Sequence[Element]) -> dict[Slot, Element]:
        return {slot: cast(x, slot.dtype) for slot, x in zip(slots, elements)}

    def _results(
        self, known: Mapping[Slot, Element], writes: Sequence[Slot | int]
    ) -> list[Element]:
        values = self._tape.replay(known, list(map(self._slot, writes)))
        types = (w.dtype if isinstance(w, Slot) else self._targets[w] for w in writes)
        return list(map(cast, values, types))
