"""Vectors of int64 whose lanes are known to be equally far apart, such as the addresses of slices.

Their arithmetic is repeated on scalars, and where every lane is present only that is used.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..dtypes import INT64
from ..expr.graph import Op
from ..expr.program import Loop, Operation, Register
from .ir import Builder, Word


class Affine(NamedTuple):
    first: Word
    step: Word | int = 0


def result_of(builder: Builder, step: Operation, known: Sequence[Affine | None]) -> Affine | None:
    """`known` has the arguments."""
    if step.result.dtype is not INT64:
        return None
    if step.op is Op.CONSTANT:
        return Affine(builder.word(step.detail - (step.detail >> 63 << 64)))
    if len(known) != 2 or (a := known[0]) is None or (b := known[1]) is None:
        return None
    if step.op is Op.ADD:
        return Affine(a.first + b.first, builder.word(a.step) + b.step if a.step else b.step)
    if step.op is Op.SUBTRACT and not b.step:
        return Affine(a.first - b.first, a.step)
    if step.op is Op.MULTIPLY and not (a.step or b.step):
        return Affine(a.first * b.first)
    return None


def counters(loop: Loop) -> dict[Register, Register]:
    """The variables to which each trip adds something, with what it adds."""
    sums = {s.result: s.arguments for s in loop.body if isinstance(s, Operation) and s.op is Op.ADD}
    found = ((x, sums.get(following, ())) for x, following in zip(loop.results, loop.following))
    return {x: terms[1] for x, terms in found if terms[:1] == (x,)}
