"""Chooses how to sort: on chip, by selecting the first few, or by radix passes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ..dtypes import INT64, DType
from ..expr import Element, Value, trace
from ..expr.reducer import identity
from ..plan.form import Form
from ..plan.indexing import Sort
from ..plan.layout import axes_of, merged
from .launch import THREADS, Code, Hardware, Launch
from .launches import Launches, blocks_for, index_type
from .operands import (
    INDEX_LIMIT,
    Settings,
    accesses_for,
    axes_words,
    needs_long_offsets,
    operands_type,
)
from .radix import Records, add_radix_sort

_HELD = 16
"""Entries in a thread's registers."""
_TILE = THREADS * _HELD
_MOST_TILE_WORDS = 1 << 14
_MOST_SELECTED = 128
_LEAST_SELECTED_FROM = 512
"""Shorter lines would leave most of a selecting block idle."""

Operand = tuple[int, Form]
"""A number in the pipeline, and its view with the sorted axis last."""


def add_sort(launches: Launches, sort: Sort, hardware: Hardware) -> None:
    """See `Indexer.sort`."""
    source, *outputs = ((i, sort.lines(form)) for i, form in enumerate(launches.forms))
    length, kept = source[1].shape[-1], outputs[0][1].shape[-1]
    bits = max(length - 1, 1).bit_length()
    words = _key_words(sort) + (sort.inverse is None)
    most_words = min(_MOST_TILE_WORDS, hardware.shared_memory // 4 * _HELD // (_HELD + 1))
    if kept <= _MOST_SELECTED and length > _LEAST_SELECTED_FROM:
        _select(launches, sort, [source], outputs)
    elif words << bits <= most_words:
        _on_chip(launches, sort, [source], outputs, bits)
    else:
        _by_radix(launches, sort, source, outputs)


def _key_words(sort: Sort) -> int:
    return -(-sort.key.outputs[0].itemsize // 4)


def _select(
    launches: Launches, sort: Sort, inputs: Sequence[Operand], outputs: Sequence[Operand]
) -> None:
    """Each tile gives its first elements, with their positions, until one tile is left."""
    (*outer, length), kept = inputs[0][1].shape, outputs[0][1].shape[-1]
    while length > _TILE:
        length = length // _TILE * kept + min(length % _TILE, kept)
        numbers = [launches.dense(dtype, *outer, length) for dtype in (*sort.key.inputs, INT64)]
        found = [(number, launches.forms[number]) for number in numbers]
        _on_chip(launches, sort._replace(values=True, positions=True), inputs, found, None, kept)
        inputs = found
    _on_chip(launches, sort, inputs, outputs, None)


def _on_chip(
    launches: Launches,
    sort: Sort,
    inputs: Sequence[Operand],
    outputs: Sequence[Operand],
    bits: int | None,
    kept: int = 0,
) -> None:
    """Sorts lines of up to `2**bits` elements; or with None, selects."""
    numbers, forms = zip(*inputs, *outputs)
    (*outer, length), count = forms[0].shape, len(forms)
    *axes, along = axes_of(forms[0].shape, [form.strides_for(len(outer) + 1) for form in forms])
    lines, line_count = merged(axes, count), math.prod(outer)
    accesses = accesses_for(forms, axes, along.strides, 1)
    tile, tiles = max(_TILE, 1 << (bits or 0)), blocks_for(length, _TILE)
    inverse = sort.inverse if bits else None
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, forms[0].size),
        count=count,
        rank=len(lines),
        threads=tile // _HELD,
        key_words=_key_words(sort),
        numbered=inverse is None,
        bits=bits or 0,
        tile_bits=tile.bit_length() - 1,
        most_kept=_MOST_SELECTED,
        Key="::Key",
        Inverse="::Inverse" if inverse else "void",
        Input=operands_type(forms, accesses, [0]),
        Numbers=operands_type(forms, accesses, range(1, len(inputs))),
        Values=operands_type(forms, accesses, [len(inputs)] * sort.values),
        Positions=operands_type(forms, accesses, [count - 1] * sort.positions),
    )
    functions = (("Key", sort.key), *([("Inverse", inverse)] if inverse else []))
    code = Code("sorting.cuh", functions, settings, "Sorting", "call.select();")
    words = [*along.strides, line_count, length, kept or forms[-1].shape[-1], tiles]
    launch = Launch(code, "selection", line_count * tiles, THREADS, [*words, *axes_words(lines)])
    if bits:
        launch = replace(
            launch,
            code=replace(code, body="call.sort();"),
            description="bitonic sort",
            blocks=blocks_for(line_count, tile >> bits),
            threads=tile // _HELD,
            shared_memory=4 * (_key_words(sort) + (inverse is None)) * (tile + tile // _HELD),
        )
    launches.launch(launch, numbers)


def _by_radix(launches: Launches, sort: Sort, source: Operand, outputs: Sequence[Operand]) -> None:
    shape, inputs = source[1].shape, [source]
    position = index_type(shape[-1] >= INDEX_LIMIT)
    if sort.positions:
        number = launches.counting(position, shape, len(shape) - 1)
        inputs.append((number, launches.forms[number]))
    add_radix_sort(launches, _records(sort, position), inputs, outputs, len(shape) - 1)


@lru_cache(maxsize=256)
def _records(sort: Sort, position: DType) -> Records:
    """A record starts with its key, unless the elements are wanted. Passes over those alone are
    all alike, so one kernel does for them."""
    types, (word,) = (*sort.key.inputs, *[position] * sort.positions), sort.key.outputs
    make, key = identity(types), sort.key
    if not sort.values:
        make = trace(lambda x, *number: [*sort.key.body(x), *number], types)
        key = identity((word,))

    def finish(first: Element, *number: Value) -> list[Element]:
        return [*[first] * sort.values, *(each.to(INT64) for each in number)]

    return Records(make, key, word.bits, trace(finish, make.outputs))
