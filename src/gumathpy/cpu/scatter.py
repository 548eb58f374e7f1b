"""The loop of a scatter. One thread takes the indices in order, so duplicates need no care."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from ..dtypes import INT64, DType
from ..expr import Program
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.indexing import ScatterLayout
from ..plan.layout import merged
from . import access, compiler, launcher
from .ir import Builder, Counter, Word
from .lower import Lanes
from .streams import Access, reading, run_streams, writing
from .target import Target, host
from .walk import walk, walk_table

_SHORT = 16
"""Fewer neighbours in a cell are updated one by one."""
_NANOSECONDS_A_PICK = 2
_CACHED_BYTES, _AHEAD = 8 << 20, 48
"""In a larger target, the cell of a later index is fetched meanwhile."""


def scatter(update: Program, forms: Sequence[Form]) -> Kernel:
    """See `Indexer.scatter`."""
    cells, picks, (*outer, inner) = layout = ScatterLayout.of(forms)
    accesses: tuple[Access, ...] = ()
    if inner.extent >= _SHORT:
        value = Access.of(forms[1], inner.strides[1], inner.extent)
        accesses = Access.of(forms[2], inner.strides[2], inner.extent, read=False), value
    (count, (step, _, _)), (low, high) = picks[-1], forms[2].span
    looks_ahead = len(picks) == 1 and step > 0 and high - low > _CACHED_BYTES
    is_dense = cells.strides[2] == forms[2].dtype.itemsize
    variant = forms[0].dtype, layout.block_size > 1, is_dense, looks_ahead, accesses
    source = partial(_source, update, *variant, host())
    rows = walk_table(merged(outer, 3))
    words = [cells.extent, cells.strides[2], inner.extent, *inner.strides[1:]]
    words += [math.prod(axis.extent for axis in outer), _AHEAD * step, (count - 1) * step]
    words += [len(rows), *rows, *walk_table(picks)]
    each = _NANOSECONDS_A_PICK + layout.block_size * launcher.element_time(update)
    launch = launcher.bind(
        compiler.function(update, variant, source),
        forms,
        words,
        units=layout.pick_count,
        nanoseconds=layout.pick_count * each,
        in_order=True,
    )
    return Kernel(launch, "scatter", source)


def _source(
    update: Program,
    index: DType,
    has_block: bool,
    is_dense: bool,
    looks_ahead: bool,
    accesses: Sequence[Access],
    target: Target,
) -> str:
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    cells, pitch, extent, value_step, step, row_count = (words[i] for i in range(6))
    pitch = builder.word(update.inputs[0].itemsize) if is_dense else pitch
    rows, one = words + 8 * 9, Lanes(builder, target, 1)

    def update_one(at: Word, value: Word) -> None:
        old, new = (access.load(one, *each) for each in zip(update.inputs, (at, value)))
        access.store(one, update.outputs[0], one.run(update, old + new), at)

    def update_row(at: Word, value: Word) -> None:
        if not accesses:
            with builder.counting(extent) as i:
                update_one(at + i * step, value + i * value_step)
            return
        lanes = one.of_width(min(target.register_bytes // update.widest, _SHORT))
        inputs = reading(lanes, update.inputs, accesses, [at, value], [step, value_step])
        outputs = writing(lanes, update.outputs, accesses[:1], [at], [step])
        run_streams(lanes, partial(lanes.run, update), inputs, outputs, extent)

    origins = [operands[i] for i in range(3)]
    ahead, last, nowhere = words[6], origins[0] + words[7], builder.buffer(16)
    with walk(builder, rows + words[8] * 8, origins, start, stop) as (pick, value, _):
        if looks_ahead:
            (origins[2] + _word_at((pick + ahead).at_most(last), index, builder) * pitch).prefetch()
        cell = _word_at(pick, index, builder)
        at, row_total = Counter(builder, origins[2] + cell * pitch), Counter(builder, row_count)
        # A load may have to wait for the addresses of earlier stores, so those must be known soon.
        with builder.when(builder.let(f"icmp uge i64 {cell}, {cells}"), seldom=True):
            is_inside = (
                builder.let(f"icmp ult i64 {cell + cells}, {cell}")
                if index.kind == "i"
                else "false"
            )
            at.set(builder.choose(is_inside, origins[2] + (cell + cells) * pitch, nowhere))
            row_total.set(builder.choose(is_inside, row_count, 0))
            builder.do('call void asm sideeffect "", ""()')  # keeps this a branch
        if has_block:
            with walk(
                builder, rows, [pick, value, at.get()], builder.word(0), row_total.get()
            ) as row:
                update_row(row[2], row[1])
        else:
            update_one(at.get(), value)
    return builder.finish()


def _word_at(address: Word, dtype: DType, builder: Builder) -> Word:
    kind = f"i{dtype.bits}"
    if dtype.bits == INT64.bits:
        return address[0]
    widen = "sext" if dtype.kind == "i" else "zext"
    return Word(builder, builder.let(f"{widen} {kind} {address.load(kind)} to i64"))
