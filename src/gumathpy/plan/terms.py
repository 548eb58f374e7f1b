"""A kernel's body, as a list of terms. It holds no size and no offset, so it keys compiled code."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..dtypes import DType
from ..expr import Element, Program, trace
from ..expr.reducer import Reducer
from .operations import Map, Operation

OPERAND = Operation("an element of the kernel's operand number `index`")
POSITION = Operation("the element's number in its row")


@dataclass(frozen=True, eq=False)
class Join(Operation):
    """The total of a row's leaves; or, if it `scans`, that of the leaves so far."""

    reducer: Reducer
    scans: bool


class Term(NamedTuple):
    """One output of an operation on earlier terms."""

    op: Operation
    arguments: tuple[int, ...]
    number: int
    dtype: DType
    along: bool
    """Whether it changes along a row."""


class Body(NamedTuple):
    terms: tuple[Term, ...]
    """The operands come first, in order."""
    outputs: tuple[int, ...]

    def needed(self, wanted: Iterable[int], known: Iterable[int]) -> tuple[list[int], list[int]]:
        """The terms that give `wanted`, in order; and those of `known` that they start from."""
        missing, stops = set(wanted), set(known)
        steps = []
        for number in reversed(range(max(missing, default=-1) + 1)):
            if number in missing and number not in stops:
                steps.append(number)
                missing.update(self.terms[number].arguments)
        return steps[::-1], sorted(missing & stops)

    def evaluate(self, known: Mapping[int, Element], wanted: Sequence[int]) -> list[Element]:
        """Trace `wanted`. What is `known` must cut off every operand and join on the way."""
        values = dict(known)
        results: dict[object, Sequence[Element]] = {}
        for number in self.needed(wanted, known)[0]:
            op, arguments, output, _, _ = self.terms[number]
            if (op, arguments) not in results:
                assert isinstance(op, Map)
                results[op, arguments] = op.compute(*(values[i] for i in arguments))
            values[number] = results[op, arguments][output]
        return [values[number] for number in wanted]

    def types(self, numbers: Iterable[int]) -> list[DType]:
        return [self.terms[number].dtype for number in numbers]

    def program(self, reads: Sequence[int], writes: Sequence[int]) -> Program:
        return trace(lambda *x: self.evaluate(dict(zip(reads, x)), writes), self.types(reads))

    @property
    def operands(self) -> list[int]:
        return [number for number, term in enumerate(self.terms) if term.op is OPERAND]


@lru_cache(maxsize=1024)
def program_of(body: Body) -> Program:
    """For a body with no join."""
    return body.program(body.operands, body.outputs)
