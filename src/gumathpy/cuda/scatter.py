"""Chooses how a scatter keeps the order of its duplicates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ..dtypes import INT64, UINT32, DType
from ..expr import Element, Value, select, trace
from ..expr.reducer import identity
from ..plan.form import ALIGNMENT, IMMEDIATE
from ..plan.indexing import Duplicates, Scatter, ScatterLayout
from ..plan.layout import Axis
from .launch import THREADS, WARP, Code, Hardware, Launch
from .launches import Launches, blocks_for, index_type
from .lower import stored_type
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type
from .radix import Records, add_radix_sort

_MOST_COMPARISONS = 1 << 18
"""With few picks, comparing each with every other costs less than more launches."""
_MOST_COUNTED = 1 << 14
"""Up to here, sorting picks by comparing every pair costs less than a radix sort's launches."""
_SHARED_BYTES = 32 << 10
_DIRECT_TABLE = 16
"""A table has an entry for every cell, unless there are this many to a pick."""
_WIDE_BLOCK = 16
_CHEAP = 32


def add_scatter(launches: Launches, scatter: Scatter, hardware: Hardware) -> None:
    """See `Indexer.scatter`."""
    loops = _Loops(launches, scatter)
    layout, kind, size = loops.layout, scatter.duplicates, launches.forms[2].dtype.itemsize
    picks, cells = layout.pick_count, layout.cells.extent
    is_one_value = not any(axis.strides[1] for axis in layout.picks)
    is_aligned = loops.accesses(1)[2] != "unaligned"
    if kind is Duplicates.NONE or picks == 1 or (kind is Duplicates.LAST_WINS and is_one_value):
        loops.add_each("apart", vectors=True)
    elif kind is Duplicates.ADD and is_aligned and size >= 4:
        blocks = min(6 * hardware.multiprocessors, picks // (8 * cells))
        if layout.block_size == 1 and cells * size <= _SHARED_BYTES and blocks:
            blocks = min(blocks, blocks_for(picks, 8 * THREADS))
            loops.add("add_in_blocks", blocks, unroll=8, shared_memory=_SHARED_BYTES)
        else:
            loops.add_each("add")
    elif kind is Duplicates.IDEMPOTENT and is_aligned and 2 <= size <= 8:
        loops.add_each("compare_and_swap", unroll=1)
    elif picks * picks * layout.block_size <= _MOST_COMPARISONS:
        loops.add("few", blocks_for(picks * layout.block_size))
    elif kind is Duplicates.LAST_WINS:
        _last_wins(launches, loops)
    else:
        _in_order(launches, loops)


def _last_wins(launches: Launches, loops: _Loops) -> None:
    picks, cells = loops.layout.pick_count, loops.layout.cells.extent
    loops.hashed = cells > _DIRECT_TABLE * picks
    loops.table_size = 2 * picks if loops.hashed else cells
    quads = blocks_for(loops.table_size, 4)
    loops.tables = [launches.dense(index_type(loops.long_offsets), 4 * quads)]
    loops.add("clear", blocks_for(quads))
    loops.add("claim", blocks_for(picks))
    if loops.layout.block_size == 1 and not loops.hashed:
        loops.add("winners_by_cell", blocks_for(cells, 4 * THREADS), unroll=4)
    else:
        loops.add_each("winners_by_pick", vectors=True)


def _in_order(launches: Launches, loops: _Loops) -> None:
    """A stable sort brings the updates of each cell together."""
    (index, value, _), layout = launches.forms[:3], loops.layout
    shape, word = tuple(axis.extent for axis in layout.picks), index_type(loops.long_offsets)
    inputs = [
        (i, replace(form, shape=shape, strides=tuple(axis.strides[i] for axis in layout.picks)))
        for i, form in enumerate((index, value))
    ]
    if layout.block_size > 1 or value.dtype.itemsize > 8 or value.device == IMMEDIATE:
        number = launches.counting(word, shape, 0)
        inputs[1] = number, launches.forms[number]
    else:
        loops.carries_values = True
    loops.carried = inputs[1][1].dtype
    loops.tables = [launches.dense(dtype, *shape) for dtype in (word, loops.carried)]
    if layout.pick_count <= _MOST_COUNTED:
        loops.add("sort_by_counting", blocks_for(layout.pick_count, WARP), unroll=8)
    else:
        bits = (layout.cells.extent - 1).bit_length()
        cells = launches.constant(layout.cells.extent)
        inputs.append((cells, launches.forms[cells]))
        outputs = [(number, launches.forms[number]) for number in loops.tables]
        records = _records(index.dtype, loops.carried, word, bits)
        add_radix_sort(launches, records, inputs, outputs, 0)
    update = loops.scatter.update
    unroll = 8 if update.cost <= _CHEAP and not update.has_branches else 1
    loops.add("fold_runs", blocks_for(layout.pick_count * layout.block_size), unroll=unroll)


@lru_cache(maxsize=256)
def _records(index: DType, carried: DType, word: DType, bits: int) -> Records:
    def make(given: Value, other: Element, cells: Value) -> list[Element]:
        cell = given.to(INT64)
        return [select(cell < 0, cell + cells, cell).to(word), other]

    types = index, carried, INT64
    return Records(trace(make, types), identity((word,)), bits, identity((word, carried)))


class _Loops:
    """Adds launches of the methods in `scatter.cuh`."""

    def __init__(self, launches: Launches, scatter: Scatter) -> None:
        self._launches, self._forms, self.scatter = launches, launches.forms[:3], scatter
        self.layout = layout = ScatterLayout.of(self._forms)
        most = max(layout.pick_count * max(layout.block_size, 2), layout.cells.extent)
        self.long_offsets = needs_long_offsets(self._forms, most)
        self.tables: Sequence[int] = ()
        self.table_size, self.hashed = 0, False
        self.carried, self.carries_values = UINT32, False

    def accesses(self, lanes: int) -> list[str]:
        cells, picks, (*outer, inner) = self.layout
        return accesses_for(self._forms, [cells, *picks, *outer], inner.strides, lanes)

    def add_each(self, method: str, *, vectors: bool = False, unroll: int = 4) -> None:
        """For a method that goes through `for_each`."""
        widest = max(form.dtype.itemsize for form in self._forms[1:])
        is_cheap = self.scatter.update.cost <= _CHEAP
        lanes, unroll = (ALIGNMENT // widest if vectors else 1, unroll) if is_cheap else (1, 1)
        while lanes > 1 and (
            self.layout.block[-1].extent % lanes or self.accesses(lanes)[2] != "vector"
        ):
            lanes //= 2
        items = self.layout.pick_count * self.layout.block_size // lanes
        self.add(method, blocks_for(items, THREADS * unroll), unroll=unroll, lanes=lanes)

    def add(
        self, method: str, blocks: int, *, unroll: int = 1, lanes: int = 1, shared_memory: int = 0
    ) -> None:
        layout, forms, accesses = self.layout, self._forms, self.accesses(lanes)
        *outer, inner = layout.block
        block = [*outer, Axis(inner.extent // lanes, tuple(lanes * s for s in inner.strides))]
        settings = Settings.of(
            long_offsets=self.long_offsets,
            slots=3 + len(self.tables),
            pick_rank=len(layout.picks),
            block_rank=len(block),
            has_block=layout.block_size > 1,
            threads=THREADS,
            unroll=unroll,
            lanes=lanes,
            hashed=self.hashed,
            carries_values=self.carries_values,
            together=layout.block_size < _WIDE_BLOCK,
            short_runs=layout.pick_count < 4 * layout.cells.extent,
            Carried=stored_type(self.carried),
            Word=f"u{8 * min(forms[2].dtype.itemsize, 8)}",
            Update="::Update",
            Indices=operands_type(forms, accesses, [0]),
            Values=operands_type(forms, accesses, [1], [1]),
            Target=operands_type(forms, accesses, [2]),
        )
        words = [*inner.strides, *layout.cells.strides]
        words += [layout.cells.extent, layout.pick_count, self.table_size]
        words += axes_words([Axis(layout.block_size // lanes, (0, 0, 0))])
        words += [*axes_words(layout.picks), *axes_words(block)]
        functions = (("Update", self.scatter.update),)
        code = Code("scatter.cuh", functions, settings, "Scatter", f"call.{method}();")
        launch = Launch(code, method.replace("_", " "), blocks, THREADS, words, shared_memory)
        self._launches.launch(launch, [0, 1, 2, *self.tables])
