"""The elementwise loop for many rows that are not long. A unit of work is a whole row.

No vector is partial: a row's last one overlaps the one before.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from ..dtypes import INT64
from ..expr import Program
from ..plan.layout import Layout
from ..plan.reduction import power_of_two_above
from . import launcher
from .affine import Affine
from .ir import Builder, Word
from .lower import Lanes
from .streams import Access, Parts, Stream, reading, write_all, writing
from .target import Target
from .walk import walk

SHORT = 12
"""An inner loop below this length costs more to start than it saves, unless it does little."""
_LONGEST, _LEAST_ROWS = 1024, 256
_MOST_WORK = 64
"""A longer program would gain little, and is not worth compiling twice."""


class Rows(NamedTuple):
    width: int
    loops: bool
    """If not, a row is two vectors."""


def as_rows(
    program: Program, accesses: Sequence[Access], layout: Layout, usual: int
) -> Rows | None:
    """None if the other loop, whose width is `usual`, is the better one."""
    length, shortest = layout.axes[-1].extent, min(max(2 * program.work // 5, 2), SHORT)
    if not shortest <= length <= min(_LONGEST, layout.size // _LEAST_ROWS):
        return None
    if Access.STRIDED in accesses or program.work > _MOST_WORK:
        return None
    if _gathers_rows(program, accesses) and program.outputs[-1].itemsize < INT64.itemsize:
        usual *= 2  # its addresses take no vectors
    return Rows(min(power_of_two_above(length) // 2, usual), length > 2 * usual)


def rows_source(program: Program, accesses: Sequence[Access], rows: Rows, target: Target) -> str:
    """The kernel's LLVM IR. It reads the words of the usual loop."""
    builder, (width, loops) = Builder(*launcher.PARAMETERS), rows
    operands, words, start, stop, _ = builder.arguments
    lanes, count = Lanes(builder, target, width), len(accesses)
    origins = [operands[i] + words[2 + i] for i in range(count)]
    strides = [words[2 + count + i] for i in range(count)]
    last, vectors = words[0] - width, (words[0] - 1) // width
    to_last = [0 if kind is Access.REPEATED else last * s for kind, s in zip(accesses, strides)]
    with walk(builder, words + 8 * (2 + 2 * count), origins, start, stop) as row:

        def results_at(position: Word, inputs: Sequence[Stream]) -> Parts:
            read = [stream.read() for stream in inputs]
            for parts, kind, address, stride in zip(read, accesses, row, strides):
                if kind is Access.COUNTING and _gathers_rows(program, accesses):
                    lanes.affine[parts[0]] = Affine(address + position * stride, stride)
            return lanes.run(program, [part for parts in read for part in parts])

        # The last vector is read first, as an output may be an input.
        end = accesses, [address + step for address, step in zip(row, to_last)], strides
        held = results_at(last, reading(lanes, program.inputs, *end))
        inputs = reading(lanes, program.inputs, accesses, row, strides)
        outputs = writing(lanes, program.outputs, accesses, row, strides)
        with builder.counting(vectors) if loops else nullcontext(builder.word(0)) as i:
            write_all(outputs, results_at(i * width, inputs))
        write_all(writing(lanes, program.outputs, *end), held)
    return builder.finish()


def _gathers_rows(program: Program, accesses: Sequence[Access]) -> bool:
    """Whether the only integers that change along a row are counters, such as addresses."""
    moving = {
        (dtype, kind)
        for dtype, kind in zip(program.inputs, accesses)
        if dtype.is_integer and kind is not Access.REPEATED
    }
    return moving == {(INT64, Access.COUNTING)}
