"""The outer loops of a kernel. Their number, extents and strides are read at run time.

The trips through the innermost body are the kernel's units of work. A kernel is given a range of
them, so that threads can share a call.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..plan.layout import Axis
from .ir import Builder, Counter, Word


def walk_table(axes: Sequence[Axis]) -> list[int]:
    """The words that `walk` reads. There must be an axis, and the outermost comes first."""
    return [len(axes), *(word for axis in reversed(axes) for word in (axis.extent, *axis.strides))]


@contextmanager
def walk(
    builder: Builder, table: Word, origins: Sequence[Word], start: Word, stop: Word
) -> Iterator[list[Word]]:
    """Run the block for each unit from `start` to `stop`, with `origins` moved to that unit."""
    entry_size = 8 * (1 + len(origins))
    inner = table + 8
    inner_extent, *inner_strides = (inner[i] for i in range(1 + len(origins)))
    unit = Counter(builder, start)
    with builder.as_long_as(lambda: unit.get() < stop):
        places = [Counter(builder, origin) for origin in origins]
        rest = Counter(builder, unit.get())
        with builder.counting(table[0]) as axis:
            entry = inner + axis * entry_size
            index = rest.get() % entry[0]
            rest.set(rest.get() // entry[0])
            for operand, place in enumerate(places):
                place.advance(index * entry[1 + operand])
        run = (inner_extent - unit.get() % inner_extent).at_most(stop - unit.get())
        with builder.counting(run):
            yield [place.get() for place in places]
            for place, stride in zip(places, inner_strides):
                place.advance(stride)
        unit.advance(run)
