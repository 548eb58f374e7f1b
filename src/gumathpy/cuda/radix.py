"""The launches of a stable radix sort of lines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..expr import Program, trace
from ..expr.reducer import identity
from ..plan.form import Form
from ..plan.layout import axes_of, merged
from ..plan.shapes import Shape
from .launch import THREADS, Code, Launch
from .launches import Launches, blocks_for, index_type, prefix
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type

_DIGITS = 256


class Records(NamedTuple):
    """What is sorted: tuples of elements."""

    make: Program
    """From an element of each input."""
    key: Program
    """From a record's first element."""
    bits: int
    """How many of the key's low bits count."""
    finish: Program
    """To an element of each output."""


def add_radix_sort(
    launches: Launches,
    records: Records,
    inputs: Sequence[tuple[int, Form]],
    outputs: Sequence[tuple[int, Form]],
    outer: int,
) -> None:
    """Each operand is its number and a view. The first `outer` axes go over the lines, and the
    others along each."""
    shape, types = inputs[0][1].shape, records.make.outputs
    lines, length = math.prod(shape[:outer]), math.prod(shape[outer:])
    passes = max(-(-records.bits // 8), 1)
    staged = (sum(t.itemsize for t in each) for each in (types, records.finish.outputs))
    unroll = 16 if max(staged) <= 8 else 8
    tiles, forms = blocks_for(length, THREADS * unroll), [x for _, x in (*inputs, *outputs)]
    long_offsets = needs_long_offsets(forms, lines * length * max(t.itemsize for t in types))
    word = index_type(long_offsets)
    tables = [launches.dense(word, lines, _DIGITS, tiles), launches.dense(word, lines, _DIGITS)]
    spare = [[launches.dense(t, *shape) for t in types] for _ in range(min(passes - 1, 2))]
    between = [[(number, launches.forms[number]) for number in each] for each in spare]
    for turn in range(passes):
        is_first, is_last = turn == 0, turn == passes - 1
        sources = inputs if is_first else between[(turn - 1) % 2]
        targets = outputs if is_last else between[turn % 2]
        numbers, views = zip(*sources, *targets)
        key, carry = _programs(records, is_first, is_last)
        code, words = _pass(key, carry, views, shape, outer, unroll, long_offsets)
        words = [*[0] * len(views), length, targets[0][1].size // lines, tiles, 8 * turn, *words]
        move = Launch(code, f"radix sort; byte {turn}", lines * tiles, THREADS, words)
        count = replace(
            move, code=replace(code, body="call.count();", resident=0), description="count"
        )
        launches.launch(count, [*numbers, *tables])
        launches.launch(prefix(lines * _DIGITS, tiles, long_offsets), tables)
        launches.launch(move, [*numbers, *tables])


@lru_cache(maxsize=256)
def _programs(records: Records, is_first: bool, is_last: bool) -> tuple[Program, Program]:
    """From what a pass reads: to the key, and to what it writes."""
    unchanged = identity(records.make.outputs)
    make, finish = records.make if is_first else unchanged, records.finish if is_last else unchanged
    return (
        trace(lambda *x: records.key.body(make.body(*x)[0]), make.inputs),
        trace(lambda *x: finish.body(*make.body(*x)), make.inputs),
    )


def _pass(
    key: Program,
    carry: Program,
    forms: Sequence[Form],
    shape: Shape,
    outer: int,
    unroll: int,
    long_offsets: bool,
) -> tuple[Code, list[int]]:
    count, axes = len(forms), axes_of(shape, [form.strides_for(len(shape)) for form in forms])
    lines, along = merged(axes[:outer], count), merged(axes[outer:], count)
    accesses = accesses_for(forms, axes, (0,) * count, 1)
    settings = Settings.of(
        long_offsets=long_offsets,
        count=count,
        outer_rank=len(lines),
        rank=len(along),
        threads=THREADS,
        unroll=unroll,
        Key="::Key",
        Carry="::Carry",
        Inputs=operands_type(forms, accesses, range(len(key.inputs))),
        Outputs=operands_type(forms, accesses, range(len(key.inputs), count)),
    )
    # Others load while a block waits at a barrier. Wider records would spill from fewer registers.
    resident = 3 if sum(dtype.itemsize for dtype in carry.outputs) <= 4 else 2
    functions = ("Key", key), ("Carry", carry)
    code = Code("radix.cuh", functions, settings, "Radix", "call.move();", resident=resident)
    return code, [*axes_words(lines), *axes_words(along)]
