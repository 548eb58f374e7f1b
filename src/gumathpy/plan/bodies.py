"""Writes out a group's definitions as the body of its kernel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ..dtypes import BOOL, INT32, INT64, DType
from ..expr import cast, constant, load, select
from ..expr.reducer import Reducer
from .affine import Box, Use, boxed, ranges
from .groups import Definition, Group
from .nodes import EMPTY, NOWHERE, UPDATE, Node
from .operations import Map, Operation, Reduce, Scan
from .terms import OPERAND, POSITION, Body, Join, Term

LITERAL = -2
"""In place of a node: the operand is the number that stands in place of the offset."""


def interior(group: Group, within: Box) -> Box:
    """The trips round the middle one at which every assignment gives the same side as there."""
    bounds = ranges(within, group.loops)
    middle = [(start + stop) // 2 for start, stop in bounds]
    for definition in group.definitions.values():
        outside = [cut for cut in definition.box if not cut[1] <= middle[cut[0]] < cut[2]]
        for loop, start, stop in outside[:1] or definition.box:
            if outside:
                start, stop = (stop, group.loops[loop]) if stop <= middle[loop] else (0, start)
            bounds[loop] = max(bounds[loop][0], start), min(bounds[loop][1], stop)
    return boxed(bounds, group.loops)


class Writer:
    """The body for the trips `within`, or for all of them, and the operands that it reads."""

    def __init__(self, group: Group, nodes: Sequence[Node], within: Box = ()) -> None:
        self._group, self._nodes, self._bounds = group, nodes, ranges(within, group.loops)
        self._index = INT32 if max(group.loops, default=0) <= INT32.max else INT64
        self._numbers: dict[Term, int] = {}
        self._operands: dict[Use, int] = {}
        self._terms: dict[Use, int] = {}
        self._listed: list[Term] = []
        results = [group.covered(output.element) for output in group.outputs]
        wanted = dict.fromkeys(results)
        steps = []
        for use, definition in group.definitions.items():
            if use in wanted:
                inputs = tuple(map(group.covered, definition.inputs))
                steps.append(
                    (use, definition := self._resolved(definition._replace(inputs=inputs)))
                )
                wanted.update(dict.fromkeys(definition.inputs))
        for use, definition in reversed(steps):
            self._terms[use] = self._define(use, definition)
        outputs = list(map(self._term, results))
        if not self._operands:  # every kernel reads something
            self._operand(Use(LITERAL, 0, (), self._index))
        self.operands = sorted(self._operands, key=self._precedence)
        self.body = self._in_order(outputs)

    @property
    def only_copies(self) -> bool:
        return all(
            term.op is OPERAND or term.op.name in ("copy", "constant") for term in self.body.terms
        )

    def _resolved(self, definition: Definition) -> Definition:
        """An assignment, as only the side that these trips see."""
        if not definition.box:
            return definition
        new, old = definition.inputs
        cuts = [(self._bounds[loop], start, stop) for loop, start, stop in definition.box]
        if any(stop <= low or high <= start for (low, high), start, stop in cuts):
            return Definition((old,))
        if self._nodes[old.value][0] is EMPTY or not self._cutting(definition.box):
            return Definition((new,))
        return definition

    def _cutting(self, box: Box) -> Box:
        """The part of `box` that leaves out some of these trips."""
        bounds = self._bounds
        return tuple((i, a, b) for i, a, b in box if a > bounds[i][0] or b < bounds[i][1])

    def _define(self, use: Use, definition: Definition) -> int:
        op, _, _, output = self._nodes[use.value]
        inputs = list(map(self._term, definition.inputs))
        if op is UPDATE:
            if len(inputs) == 1:
                return inputs[0]
            return self._apply(_choosing(use.dtype), [self._mask(definition.box), *inputs])[0]
        if isinstance(op, Map):
            return self._apply(op, inputs)[output]
        assert isinstance(op, Reduce | Scan)
        reducer, steps = op.worker, _steps_of(op.worker)
        count, stop = len(reducer.inputs), len(inputs) - len(reducer.extras)
        index = reducer.leaf.inputs[count:]
        if definition.row:
            position = [self._add(Term(POSITION, (), 0, dtype, True)) for dtype in index]
            leaf = tuple(self._apply(steps.leaf, inputs[:count] + position))
            join, scans = (steps.scan, True) if isinstance(op, Scan) else (steps.total, False)
            state = [self._add(Term(join, leaf, i, t, scans)) for i, t in enumerate(reducer.state)]
        else:
            states = []
            for number, first in enumerate(range(0, stop, count)):
                position = [self._apply(_constant(number, dtype), [])[0] for dtype in index]
                states.append(self._apply(steps.leaf, inputs[first : first + count] + position))
            while len(states) > 1:
                pairs = zip(states[::2], states[1::2])
                odd = states[len(states) // 2 * 2 :]
                states = [self._apply(steps.combine, a + b) for a, b in pairs] + odd
            state = states[0]
        return self._apply(steps.finish, state + inputs[stop:])[0]

    def _term(self, use: Use) -> int:
        if use in self._terms:
            return self._terms[use]
        if not use.counts and self._nodes[use.value][0] is EMPTY:
            return self._apply(_constant(0, use.dtype), [])[0]
        moving = dict(use.strides)
        box = tuple(cut for cut in self._cutting(use.box) if cut[0] in moving)
        whole = use._replace(box=(), hole=None)
        if use.counts or not box:
            return self._operand(whole)
        address = self._operand(whole._replace(dtype=INT64, counts=True))
        start = self._nodes[use.value][2].misalignment + use.offset
        aligned = math.gcd(start, *moving.values()) % use.dtype.part.itemsize == 0
        return self._apply(_loading(use.dtype, aligned), [address, self._mask(box)])[0]

    def _mask(self, box: Box) -> int:
        tests = []
        for loop, start, stop in self._cutting(box):
            counter = self._operand(Use(NOWHERE, 0, ((loop, 1),), self._index, counts=True))
            low, high = self._bounds[loop]
            for is_start, end in ((True, start), (False, stop)):
                if low < end < high:
                    bound = self._operand(Use(LITERAL, end, (), self._index))
                    tests += self._apply(_comparing(self._index, is_start), [counter, bound])
        while len(tests) > 1:
            tests[-2:] = self._apply(_BOTH, tests[-2:])
        return tests[0]

    def _operand(self, use: Use) -> int:
        along = any(loop in self._group.row for loop, _ in use.strides)
        if use not in self._operands:
            self._operands[use] = self._add(
                Term(OPERAND, (), len(self._operands), use.dtype, along)
            )
        return self._operands[use]

    def _apply(self, op: Map, arguments: Sequence[int]) -> list[int]:
        given, along = tuple(arguments), any(self._listed[i].along for i in arguments)
        return [self._add(Term(op, given, i, t, along)) for i, t in enumerate(op.outputs)]

    def _add(self, term: Term) -> int:
        if (number := self._numbers.setdefault(term, len(self._listed))) == len(self._listed):
            self._listed.append(term)
        return number

    def _precedence(self, use: Use) -> tuple[bool, bool, int]:
        """The first operand decides a reduction's loop, so it is the largest along the row."""
        if not self._group.row:
            return False, False, 0
        size = math.prod(self._group.loops[loop] for loop, _ in use.strides)
        return not self._listed[self._operands[use]].along, use.counts, -size

    def _in_order(self, outputs: Sequence[int]) -> Body:
        first = [self._operands[use] for use in self.operands]
        order = first + [i for i, term in enumerate(self._listed) if term.op is not OPERAND]
        new = {old: number for number, old in enumerate(order)}
        terms: list[Term] = []
        for op, arguments, number, dtype, along in map(self._listed.__getitem__, order):
            number = len(terms) if op is OPERAND else number
            terms.append(Term(op, tuple(new[i] for i in arguments), number, dtype, along))
        return Body(tuple(terms), tuple(new[i] for i in outputs))


class _Steps(NamedTuple):
    leaf: Map
    combine: Map
    finish: Map
    total: Operation
    scan: Operation


@lru_cache(maxsize=1024)
def _steps_of(reducer: Reducer) -> _Steps:
    """The very steps of the plain reduction, so that the bits are the same."""
    recipe, state, size = reducer.recipe, reducer.state, len(reducer.state)
    return _Steps(
        Map("leaf", recipe.leaf, reducer.leaf.inputs, state),
        Map("combine", lambda *x: recipe.combine(x[:size], x[size:]), state * 2, state),
        Map(
            "finish",
            lambda *x: recipe.finish(x[:size], *x[size:]),
            reducer.finish.inputs,
            reducer.outputs,
        ),
        Join("total", reducer, False),
        Join("scan", reducer, True),
    )


@cache
def _constant(number: int, dtype: DType) -> Map:
    return Map("constant", lambda: [cast(constant(number, dtype.part), dtype)], (), (dtype,))


@cache
def _choosing(dtype: DType) -> Map:
    return Map("choose", lambda m, a, b: select(m, (a,), (b,)), (BOOL, dtype, dtype), (dtype,))


@cache
def _loading(dtype: DType, aligned: bool) -> Map:
    return Map("load", lambda at, m: [load(at, m, dtype, aligned=aligned)], (INT64, BOOL), (dtype,))


@cache
def _comparing(index: DType, is_start: bool) -> Map:
    return Map("inside", lambda i, end: [end <= i if is_start else i < end], (index,) * 2, (BOOL,))


_BOTH = Map("and", lambda a, b: [a & b], (BOOL, BOOL), (BOOL,))
