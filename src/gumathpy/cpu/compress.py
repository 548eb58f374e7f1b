"""Keeps the elements where a mask is true. It visits the set bits of 64 flags at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..plan.device import Memory
from ..plan.form import Form
from ..plan.layout import axes_of, merged
from ..plan.shapes import Strides
from . import access, compiler, launcher
from .ir import Builder, Counter, Word
from .walk import walk, walk_table

_FLAGS = 64
_DENSE = 24
"""With more true flags, copying every element takes less time than finding those."""
_FLAGS_PER_NANOSECOND = 8


class _Chunk(NamedTuple):
    bits: Word
    length: Word
    sources: list[Word]
    steps: list[Word]


def compress(forms: Sequence[Form]) -> Callable[..., list[Memory]]:
    """See `Indexer.compress`."""
    mask, ndim = forms[0], len(forms[0].shape)
    strides = [form.strides_for(ndim) for form in forms]
    count = _bound(_counting_source, [mask], strides[:1], mask.axis_order)
    copy = _bound(_copying_source, forms, strides, range(ndim))
    types, empty = [form.dtype.numpy for form in forms[1:]], np.empty

    def run(*operands: Any) -> list[Memory]:
        count(operands[0], total := empty(1, np.int64))
        length = total.item()
        results = [empty(length, dtype) for dtype in types]
        copy(*operands, *results, length)
        return results

    return run


def _bound(
    source: Callable[..., str],
    forms: Sequence[Form],
    strides: Sequence[Strides],
    order: Sequence[int],
) -> Callable[..., object]:
    """A kernel that takes the axes in `order`, and as many more operands as there are `forms`."""
    mask, axes = forms[0], axes_of(forms[0].shape, strides)
    *outer, inner = merged([axes[i] for i in order], len(forms))
    sizes = tuple(0 if form.counts else form.dtype.itemsize for form in forms[1:])
    variant, rows = (sizes, inner.strides[0] == 1), math.prod(axis.extent for axis in outer)
    return launcher.bind(
        compiler.function(source, variant, partial(source, *variant)),
        forms,
        [rows, inner.extent, *inner.strides, *walk_table(merged(outer, len(forms)))],
        units=1,
        nanoseconds=mask.size * len(forms) / _FLAGS_PER_NANOSECOND,
        tables=len(forms),
        in_order=True,
    )


@contextmanager
def _chunks(builder: Builder, count: int, is_contiguous: bool) -> Iterator[_Chunk]:
    """Repeat the block for each stretch of the mask and the other arrays, `count` in all."""
    operands, words = builder.arguments[:2]
    extent, steps = words[1], [words[2 + i] for i in range(count)]
    origins = [operands[i] for i in range(count)]
    with (
        walk(builder, words + 8 * (2 + count), origins, builder.word(0), words[0]) as row,
        builder.counting((extent + (_FLAGS - 1)) // _FLAGS) as chunk,
    ):
        mask, *sources = (at + chunk * _FLAGS * step for at, step in zip(row, steps))
        left = (extent - chunk * _FLAGS).at_most(_FLAGS)
        bits = _flags(builder, mask, steps[0], left, is_contiguous)
        yield _Chunk(bits, left, sources, steps[1:])


def _counting_source(sizes: Sequence[int], is_contiguous: bool) -> str:
    """The operands are the mask and the place for its total."""
    builder = Builder(*launcher.PARAMETERS)
    total = Counter(builder, 0)
    with _chunks(builder, 1 + len(sizes), is_contiguous) as chunk:
        total.advance(chunk.bits.count_ones())
    builder.arguments[0][1][0] = total.get()
    return builder.finish()


def _copying_source(sizes: Sequence[int], is_contiguous: bool) -> str:
    """The operands are the mask, the arrays, the results and their length. An array whose size is
    0 counts."""
    builder = Builder(*launcher.PARAMETERS)
    operands, count, kept = builder.arguments[0], 1 + len(sizes), Counter(builder, 0)
    results, length = [operands[count + i] for i in range(len(sizes))], operands[2 * count - 1]
    with _chunks(builder, count, is_contiguous) as chunk, builder.when(chunk.bits.differs(0)):
        bits = Counter(builder, chunk.bits)

        def copy(number: Word) -> None:
            for size, source, step, result in zip(sizes, chunk.sources, chunk.steps, results):
                if size:
                    access.copy_bytes(size, source + step * number, result + kept.get() * size)
                else:
                    (result + kept.get() * 8).store("i64", source + step * number)

        # Another thread may have changed the mask since it was counted.
        ones, room = bits.get().count_ones(), length - kept.get()
        is_dense = builder.choose(chunk.length.equals(_FLAGS), ones, 0) > _DENSE
        with builder.when(is_dense), builder.when(ones < room), builder.counting(8) as byte:
            for i in range(8):  # the next overwrites one that is not kept
                copy(byte * 8 + i)
                kept.advance(bits.get() >> i & 1)
            bits.set(bits.get() >> 8)
        with builder.counting(bits.get().count_ones().at_most(room)):
            lowest = builder.call("llvm.cttz.i64", "i64", ("i64", str(bits.get())), ("i1", "true"))
            copy(Word(builder, lowest))
            bits.set(bits.get() & (bits.get() - 1))
            kept.advance(1)
    return builder.finish()


def _flags(builder: Builder, mask: Word, step: Word, count: Word, is_contiguous: bool) -> Word:
    """A bit for each of `count` flags, the first one lowest."""
    bits, left, kind = Counter(builder, 0), Counter(builder, count), f"<{_FLAGS} x i8>"
    if is_contiguous:
        with builder.when(count.equals(_FLAGS)):
            flags = builder.let(f"icmp ne {kind} {mask.load(kind)}, zeroinitializer")
            bits.set(builder.let(f"bitcast <{_FLAGS} x i1> {flags} to i64"))
            left.set(0)
    with builder.as_long_as(lambda: left.get() > 0):
        left.advance(-1)
        flag = builder.let(f"icmp ne i8 {(mask + left.get() * step).load('i8')}, 0")
        bits.set(bits.get() * 2 + builder.choose(flag, 1, 0))
    return bits.get()
