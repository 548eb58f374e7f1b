"""Sorts many short lines side by side, each in a vector's lane, with a sorting network."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..expr import Program, Value, select, trace
from ..plan.device import Device, Operand
from ..plan.form import Form
from ..plan.layout import elementwise_layout

LONGEST, LEAST_LINES = 27, 256
"""Elements in a line; and lines for each of them, as a long network takes a second to compile."""


def by_network(
    device: Device, key: Program, inverse: Program, source: Form, target: Form
) -> Callable[[Operand, Operand], object]:
    """Sorts along the last axis. Each place in a line is an operand of one map."""
    *outer, length = source.shape
    forms = [form for form in (source, target) for _ in range(length)]
    offsets = [place * form.strides[-1] for form in (source, target) for place in range(length)]
    columns = [replace(form, shape=form.shape[:-1], strides=form.strides[:-1]) for form in forms]
    layout = elementwise_layout(tuple(outer), [x.strides_for(len(outer)) for x in columns])
    layout = replace(layout, offsets=tuple(map(sum, zip(layout.offsets, offsets))))
    launch = device.elementwise(_network(key, inverse, length), columns, layout).launch
    return lambda x, y: launch(*[x] * length, *[y] * length)


@lru_cache(maxsize=256)
def _network(key: Program, inverse: Program, length: int) -> Program:
    def body(*line: Value) -> Any:
        keys: list[Any] = [key.body(x)[0] for x in line]
        for i, j in comparisons(length):
            keys[i], keys[j] = select(keys[j] < keys[i], (keys[j], keys[i]), (keys[i], keys[j]))
        return [inverse.body(x)[0] for x in keys]

    return trace(body, key.inputs * length)


def comparisons(length: int) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even merge sort: the pairs of places to put in order, in turn."""
    for run in (1 << level for level in range((length - 1).bit_length())):
        for gap in (run >> level for level in range(run.bit_length())):
            for i in range(gap % run, length - gap):
                if (i - gap % run) // gap % 2 == 0 and i // (2 * run) == (i + gap) // (2 * run):
                    yield i, i + gap
