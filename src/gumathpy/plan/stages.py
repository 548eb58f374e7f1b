"""Cuts a body at its joins, and makes the programs that run between them.

Joins that do not wait for each other make one stage, unless they are very many.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..dtypes import INT32
from ..expr import Element, Program, cast, trace
from ..expr.reducer import Reducer, Staged, State, joining
from ..forks import cached_property
from .operations import Map
from .terms import POSITION, Body, Join

_WORTH_KEEPING = 16
"""Instructions. What takes more, and two passes need, is kept in the cache between them."""
_MOST_TOTALS = 16
"""In a stage. More would spill from the registers, and outgrow a GPU's shared memory."""


class Stage(NamedTuple):
    joins: list[Join]
    leaves: list[int]
    totals: list[int]

    @property
    def scans(self) -> bool:
        return self.joins[0].scans

    def join(self, a: State, b: State, how: str = "combine") -> State:
        joined: list[Any] = []
        for join in self.joins:
            own = slice(len(joined), len(joined) + len(join.reducer.state))
            joined += getattr(join.reducer.recipe, how)(a[own], b[own])
        return tuple(joined)


class Pass(NamedTuple):
    """One kernel. It reads terms, and writes terms; or outputs, given as ~ their numbers."""

    worker: Reducer | Program
    scans: bool
    along: bool
    """Whether it loops over the elements of rows."""
    reads: list[int]
    writes: list[int]


class Stages:
    def __init__(self, body: Body) -> None:
        self._body = body
        self._positions = [i for i, term in enumerate(body.terms) if term.op is POSITION]
        depths: list[int] = []
        grouped: dict[tuple[int, bool], list[Stage]] = {}
        for number, (op, arguments, part, _, _) in enumerate(body.terms):
            depths.append(max((depths[i] for i in arguments), default=0) + isinstance(op, Join))
            if isinstance(op, Join):
                alike = grouped.setdefault((depths[-1], op.scans), [])
                if not alike or (not part and len(alike[-1].totals) >= _MOST_TOTALS):
                    alike.append(Stage([], [], []))
                stage = alike[-1]
                stage.totals.append(number)
                stage.leaves.append(arguments[part])
                stage.joins.extend([] if part else [op])
        self.stages = [stage for key in sorted(grouped) for stage in grouped[key]]

    @cached_property
    def in_registers(self) -> Staged:
        """The whole body, for a device that holds a row."""
        body, terms = self._body, self._body.terms
        uniform = [i for i in body.operands if not terms[i].along]
        uniform += [i for stage in self.stages if not stage.scans for i in stage.totals]
        unread = [i for i in body.operands if terms[i].along]
        later = [i for stage in self.stages for i in stage.leaves] + list(body.outputs)
        scanned = [i for stage in self.stages if stage.scans for i in stage.totals]
        steps, reads, carried = [], [], list[int]()
        for stage in self.stages:
            known = [*uniform, *self._positions, *unread, *carried]
            made, starts = body.needed(stage.leaves, known)
            reads.append(fresh := tuple(i for i in unread if i in starts))
            unread = [i for i in unread if i not in fresh]
            done = [*fresh, *(i for i in made if terms[i].along)]
            later = later[len(stage.leaves) :]
            needed = body.needed(later, [*known, *done, *scanned])[1]
            kept = [i for i in needed if i in carried or i in done]
            steps.append(self._step(uniform, [*fresh, *carried], [*stage.leaves, *kept]))
            carried = [*(stage.totals if stage.scans else stage.leaves), *kept]
        steps.append(self._step(uniform, [*unread, *carried], body.outputs))
        return Staged(
            tuple(steps),
            tuple(joining(stage.join, body.types(stage.totals)) for stage in self.stages),
            tuple(stage.scans for stage in self.stages),
            (*reads, tuple(unread)),
        )

    def _step(self, uniform: list[int], carried: list[int], writes: Sequence[int]) -> Program:
        def step(*x: Element) -> list[Element]:
            known = dict(zip([*uniform, *carried], [*x[: len(uniform)], *x[len(uniform) + 1 :]]))
            return self._body.evaluate(known | self._numbered(x[len(uniform)]), writes)

        return trace(step, [*self._body.types(uniform), INT32, *self._body.types(carried)])

    def _numbered(self, position: Element) -> dict[int, Element]:
        return {i: cast(position, self._body.terms[i].dtype) for i in self._positions}

    def passes(self, along: tuple[bool, ...], keeps: bool) -> list[Pass]:
        """A kernel for each stage, then for the outputs that are rows (`along`), then the others.

        With `keeps`, costly elements are stored for later passes and not computed again.
        """
        body, passes = self._body, []
        known, ready = list(body.operands), self._readiness()
        rows, others = ([~i for i, x in enumerate(along) if x == kind] for kind in (True, False))
        for number, stage in enumerate(self.stages):
            later = [i for each in self.stages[number + 1 :] for i in each.leaves]
            later += body.outputs
            if keeps and (shared := self._shared(stage, known, later)):
                passes.append(self._map(known, shared, True))
                known += shared
            if stage is self.stages[-1] and not (others if stage.scans else rows):
                return [*passes, self._joining(stage, known, rows + others)]
            writes = stage.totals
            if not stage.scans:
                made = [
                    i for i, time in ready.items() if time == number and not body.terms[i].along
                ]
                writes = [i for i in self._starts(later, [*known, *made]) if i in made]
            passes.append(self._joining(stage, known, writes))
            known += writes
        last = [(rows, True), (others, False)]
        return passes + [self._map(known, writes, kind) for writes, kind in last if writes]

    def _readiness(self) -> dict[int, int]:
        """The stage after which each term can be computed; -1 for the start."""
        ready = {i: number for number, stage in enumerate(self.stages) for i in stage.totals}
        for number, term in enumerate(self._body.terms):
            ready.setdefault(number, max((ready[i] for i in term.arguments), default=-1))
        return ready

    def _starts(self, wanted: Sequence[int], known: Sequence[int]) -> list[int]:
        return self._body.needed(map(self._term, wanted), known)[1]

    def _shared(self, stage: Stage, known: list[int], later: list[int]) -> list[int]:
        """The elements that `stage` computes and `later` terms need, if they are worth keeping."""
        body = self._body
        done = [i for i in body.needed(stage.leaves, known)[0] if body.terms[i].along]
        totals = [i for each in self.stages for i in each.totals]
        shared = [i for i in self._starts(later, [*known, *done, *totals]) if i in done]
        steps = [body.terms[i].op for i in body.needed(shared, known)[0]]
        work = sum(op.program.cost for op in steps if isinstance(op, Map))
        return shared if POSITION not in steps and work > _WORTH_KEEPING * len(shared) else []

    def _map(self, known: list[int], writes: list[int], along: bool) -> Pass:
        reads = self._starts(writes, known) or known[:1]
        program = self._body.program(reads, list(map(self._term, writes)))
        return Pass(program, False, along, reads, writes)

    def _joining(self, stage: Stage, known: list[int], writes: list[int]) -> Pass:
        body, size = self._body, len(stage.totals)
        results = list(map(self._term, writes))
        extras = [i for i in self._starts(writes, known + stage.totals) if i not in stage.totals]
        # A scan's kernel takes no extras, so each leaf carries its own in its state.
        carried, extras = (extras, []) if stage.scans else ([], extras)
        leaves = stage.leaves + carried
        starts = self._starts(leaves, known + self._positions)
        inputs = [i for i in starts if i not in self._positions] or known[:1]
        inputs.sort(key=lambda i: not body.terms[i].along)
        index = max(body.types(set(starts) - set(inputs)), key=lambda t: t.bits, default=None)

        def leaf(*x: Element) -> State:
            given = dict(zip(inputs, x)) | (self._numbered(x[-1]) if index else {})
            return tuple(body.evaluate(given, leaves))

        def finish(state: State, *x: Element) -> list[Element]:
            return body.evaluate(
                dict(zip([*stage.totals, *carried, *extras], (*state, *x))), results
            )

        recipes = [join.reducer.recipe for join in stage.joins]
        any_order = not stage.scans and all(recipe.merge for recipe in recipes)
        reducer = Reducer.of(
            body.types(inputs),
            leaf,
            lambda a, b: (*stage.join(a, b), *b[size:]),
            finish,
            body.types(extras),
            index=index,
            merge=(lambda a, b: stage.join(a, b, "merge")) if any_order else None,
            shortcut=recipes[0].shortcut if any_order and len(recipes) == 1 else None,
        )
        return Pass(reducer, stage.scans, True, [*inputs, *extras], writes)

    def _term(self, write: int) -> int:
        return write if write >= 0 else self._body.outputs[~write]


stages_of = lru_cache(maxsize=1024)(Stages)
passes_of = lru_cache(maxsize=1024)(Stages.passes)
