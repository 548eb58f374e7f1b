"""The launches of a stable radix sort of lines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..expr import Program
from ..expr.reducer import identity
from ..plan.form import Form
from ..plan.layout import axes_of, merged
from .launch import THREADS, Code, Launch
from .launches import Launches, blocks_for, index_type, prefix
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type

_DIGITS = THREADS
_LEAST_DIGIT_BITS = 6
_SHAPES = {4: (20, 3), 8: (16, 2), 12: (12, 2), 16: (8, 2)}
"""By a record's size: how many a thread takes, and how many blocks a multiprocessor holds, so that
others work while one waits at a barrier. They were timed on an H100."""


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
    passes, size = max(-(-records.bits // 8), 1), sum(t.itemsize for t in types)
    digit_bits = max(-(-records.bits // passes), _LEAST_DIGIT_BITS)
    unroll, resident = _SHAPES[-(-size // 4) * 4]
    tiles, forms = blocks_for(length, THREADS * unroll), [x for _, x in (*inputs, *outputs)]
    long_offsets = needs_long_offsets(forms, lines * length * max(t.itemsize for t in types))
    word, unchanged = index_type(long_offsets), identity(types)
    tables = [launches.dense(word, lines, _DIGITS, tiles), launches.dense(word, lines, _DIGITS)]
    spare = [[launches.dense(t, *shape) for t in types] for _ in range(min(passes - 1, 2))]
    between = [[(number, launches.forms[number]) for number in each] for each in spare]
    for turn in range(passes):
        sources, make = (between[(turn - 1) % 2], unchanged) if turn else (inputs, records.make)
        is_last = turn == passes - 1
        targets, finish = (outputs, records.finish) if is_last else (between[turn % 2], unchanged)
        numbers, views = zip(*sources, *targets)
        count = len(views)
        axes = axes_of(shape, [form.strides_for(len(shape)) for form in views])
        across, along = merged(axes[:outer], count), merged(axes[outer:], count)
        accesses, steps = accesses_for(views, axes, (0,) * count, 1), along[0].strides
        is_dense = all(step in (0, 1, form.dtype.itemsize) for step, form in zip(steps, views))
        settings = Settings.of(
            long_offsets=long_offsets,
            count=count,
            outer_rank=len(across),
            rank=len(along),
            threads=THREADS,
            unroll=unroll,
            digit_bits=digit_bits,
            Steps=f"Indices<{', '.join(map(str, steps * (is_dense and len(along) == 1)))}>",
            Make="::Make",
            Key="::Key",
            Finish="::Finish",
            Inputs=operands_type(views, accesses, range(len(sources))),
            Outputs=operands_type(views, accesses, range(len(sources), count)),
        )
        functions = ("Make", make), ("Key", records.key), ("Finish", finish)
        code = Code("radix.cuh", functions, settings, "Radix", "call.move();", resident=resident)
        words = [*[0] * count, length, targets[0][1].size // lines, tiles, digit_bits * turn]
        words += [*axes_words(across), *axes_words(along)]
        move = Launch(code, f"radix sort; digit {turn}", lines * tiles, THREADS, words)
        code = replace(code, body="call.count();", resident=0)
        launches.launch(replace(move, code=code, description="count"), [*numbers, *tables])
        launches.launch(prefix(lines * _DIGITS, tiles, long_offsets), tables)
        launches.launch(move, [*numbers, *tables])
