"""The inner functions of a matrix product: one tile of chains in registers, and packing.

A strip is as many lines as a vector has elements. Packed, it is a vector of sums for each step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..dtypes import DType
from ..plan.chains import CHAIN, sum_type
from .chains import Chain, Vectors
from .ir import LINE, Builder, Counter, Variable, Word
from .target import Target

WIDE_BYTES = 8192
"""The chains of a tile that is too wide for the registers."""
_TILE_PARAMETERS = (
    *("a", "a_stride", "a_step", "rows", "b", "b_leading", "columns", "depth"),
    *("top", "level_bytes", "carries", "row_bytes", "sums", "sums_stride"),
)
_UNROLL = 4
_BYTES_AHEAD, _STEPS_AHEAD = 256, 4
"""How far ahead of a load along the lines, and of one across them, memory is prefetched."""


class Tile(NamedTuple):
    """`rows` of a by `strips` of b."""

    dtype: DType
    rows: int
    strips: int
    a_packed: bool
    b_packed: bool
    b_along: bool
    """Whether b's columns are contiguous, where they are read."""
    ragged: bool = False
    """Whether a strip may have fewer lines than a vector."""
    wide: bool = False
    """Whether its chains are in memory, and it takes any number of columns up to its own."""


def strip_bytes(vector_bytes: int) -> int:
    """From a packed strip to the next: no power of two, so that they share no cache sets."""
    return CHAIN * vector_bytes + LINE


def full_width(dtype: DType, target: Target) -> int:
    return target.register_bytes // sum_type(dtype).itemsize


def tile_source(tile: Tile, target: Target) -> str:
    """Sums a block of a tile, adds `carries` tiles from `top` down, and stores it at `sums`."""
    builder = Builder(*_TILE_PARAMETERS)
    a, a_stride, a_step, rows, b, b_leading, columns, depth, *rest = builder.arguments
    top, level_bytes, carries, row_bytes, sums, sums_stride = rest
    vectors = Vectors(builder, target, tile.dtype, full_width(tile.dtype, target))
    size, strips = vectors.sum.itemsize, range(tile.strips)
    chains = [[Chain(vectors) for _ in strips] for _ in range(tile.rows)]
    places = [row_bytes * i + s * vectors.bytes for i in range(tile.rows) for s in strips]
    if tile.b_packed:
        for place in places:
            (top + place).prefetch()
    a_type = vectors.sum if tile.a_packed else tile.dtype
    a_offsets = [
        i * size if tile.a_packed else (rows - 1).at_most(i) * a_stride for i in range(tile.rows)
    ]

    def extend(k: Word, found: dict[int, str]) -> None:
        column = a + k * (tile.rows * size if tile.a_packed else a_step)
        for row, offset in zip(chains, a_offsets):
            # One part at a time, as there may be only one register to spare.
            for part, repeated in enumerate(vectors.load_repeated(a_type, column + offset)):
                for strip, vector in found.items():
                    row[strip].extend_part(part, repeated, vector)

    if tile.b_along:
        lines = [line_offsets(vectors, b_leading, columns, s * vectors.width) for s in strips]
        read_along(vectors, b, lines, depth, lambda k, s, vector: extend(k, {s: vector}))
    elif tile.b_packed:
        apart = strip_bytes(vectors.bytes)

        def step(k: Word) -> None:
            first = b + k * vectors.bytes
            extend(k, {s: vectors.load(vectors.sum, first + s * apart) for s in strips})

        with _in_steps(builder, depth, _UNROLL) as k:
            for i in range(_UNROLL):
                step(k + i)
        with builder.counting(depth, depth & -_UNROLL) as k:
            step(k)
    else:
        apart, count = vectors.width * tile.dtype.itemsize, columns if tile.ragged else None
        with builder.counting(depth) as k:
            first = b + k * b_leading
            for offset in range(0, tile.strips * apart, LINE):
                (first + b_leading * _STEPS_AHEAD + offset).prefetch()
            extend(k, {s: vectors.load(tile.dtype, first + s * apart, count) for s in strips})

    totals = [Variable(builder, vectors.type, chain.end()) for row in chains for chain in row]
    with builder.counting(carries) as level:
        waiting = top - level * level_bytes
        for total, place in zip(totals, places):
            total.set(vectors.add((waiting + place).load(vectors.type), total.read()))
    for n, total in enumerate(totals):
        i, s = divmod(n, tile.strips)
        address = sums + sums_stride * i + s * vectors.bytes
        address.store(vectors.type, vectors.plus_zero(total.read()))
    return builder.finish()


def wide_tile_source(tile: Tile, target: Target) -> str:
    """As `tile_source`, for a few rows. It reads long runs of b, some rows at a time, which is
    what a processor's prefetcher expects."""
    builder = Builder(*_TILE_PARAMETERS)
    a, a_stride, a_step, rows, b, b_leading, columns, depth, *rest = builder.arguments
    top, level_bytes, carries, row_bytes, sums, sums_stride = rest
    dtype = tile.dtype
    vectors = Vectors(builder, target, dtype, full_width(dtype, target))
    kept, chain_bytes = builder.buffer(WIDE_BYTES), vectors.parts * vectors.bytes
    whole, ragged = columns // vectors.width, columns % vectors.width
    strips = (columns + (vectors.width - 1)) // vectors.width
    with builder.counting(strips * tile.rows) as n:
        Chain(vectors).save(kept + n * chain_bytes)

    def extend(k: Word, steps: int) -> None:
        starts = [a + (rows - 1).at_most(i) * a_stride for i in range(tile.rows)]
        factors = [
            [list(vectors.load_repeated(dtype, start + (k + n) * a_step)) for n in range(steps)]
            for start in starts
        ]
        lines = [b + (k + n) * b_leading for n in range(steps)]

        def strip(s: Word, count: Word | None) -> None:
            offset = s * (vectors.width * dtype.itemsize)
            found = [vectors.load(dtype, line + offset, count) for line in lines]
            for line in lines if tile.rows > 2 else ():  # fewer rows load fast enough unaided
                (line + offset + b_leading * steps).prefetch()
            for i, row in enumerate(factors):
                place = kept + (s * tile.rows + i) * chain_bytes
                chain = Chain(vectors, place)
                for parts, vector in zip(row, found):
                    chain.extend(parts, vector)
                chain.save(place)

        with builder.counting(whole) as s:
            strip(s, None)
        with builder.when(ragged > 0):
            strip(whole, ragged)

    together = min(target.registers // 2 // (tile.rows * vectors.parts), 8)
    with _in_steps(builder, depth, together) as k:
        extend(k, together)
    with builder.counting(depth, depth & -together) as k:
        extend(k, 1)
    with builder.counting(tile.rows) as i, builder.counting(strips) as s:
        ended = Chain(vectors, kept + (s * tile.rows + i) * chain_bytes).end()
        total = Variable(builder, vectors.type, ended)
        with builder.counting(carries) as level:
            waiting = top - level * level_bytes + i * row_bytes + s * vectors.bytes
            total.set(vectors.add(waiting.load(vectors.type), total.read()))
        address = sums + i * sums_stride + s * vectors.bytes
        address.store(vectors.type, vectors.plus_zero(total.read()))
    return builder.finish()


def pack_source(dtype: DType, width: int, along: bool, target: Target) -> str:
    """Copies `depth` elements of `count` lines to strips of `width` lines, as sums."""
    builder = Builder("source", "leading", "count", "depth", "strips")
    source, leading, count, depth, strips = builder.arguments
    vectors = Vectors(builder, target, dtype, width)
    apart = strip_bytes(vectors.bytes)
    if along:
        with builder.counting((count + (width - 1)) // width) as s:
            strip, lines = strips + s * apart, line_offsets(vectors, leading, count - s * width)

            def store(k: Word, _: int, vector: str) -> None:
                (strip + k * vectors.bytes).store(vectors.type, vector)

            read_along(vectors, source + s * width * leading, [lines], depth, store)
        return builder.finish()
    whole, rest = count // width, count % width
    with builder.counting(depth) as k:
        row, place = source + k * leading, strips + k * vectors.bytes
        ahead = leading * _STEPS_AHEAD
        with builder.counting(whole) as s:
            address = row + s * (width * dtype.itemsize)
            (address + ahead).prefetch()
            (place + s * apart).store(vectors.type, vectors.load(dtype, address))
        with builder.when(rest > 0):
            last = vectors.load(dtype, row + whole * (width * dtype.itemsize), rest)
            (place + whole * apart).store(vectors.type, last)
    return builder.finish()


def line_offsets(vectors: Vectors, stride: Word, count: Word, first: int = 0) -> list[Word]:
    """Where a strip's lines are. The last of `count` stands in for those beyond it."""
    return [(count - 1).at_most(first + i) * stride for i in range(vectors.width)]


def read_along(
    vectors: Vectors,
    origin: Word,
    strips: list[list[Word]],
    depth: Word,
    use: Callable[[Word, int, str], None],
) -> None:
    """Call `use(k, strip, vector)` for each step along strips of contiguous lines, in order."""
    builder, dtype = vectors.builder, vectors.dtype
    square = vectors.square_depth(dtype)
    with _in_steps(builder, depth, square) as k:
        for s, offsets in enumerate(strips):
            lines = [origin + k * dtype.itemsize + offset for offset in offsets]
            for line in lines:
                (line + _BYTES_AHEAD).prefetch()
            for i, vector in enumerate(vectors.load_square(dtype, lines)):
                use(k + i, s, vector)
    with builder.counting(depth, depth & -square) as k:
        for s, offsets in enumerate(strips):
            first = origin + k * dtype.itemsize
            use(k, s, vectors.load_each(dtype, [first + offset for offset in offsets]))


@contextmanager
def _in_steps(builder: Builder, stop: Word, step: int) -> Iterator[Word]:
    """Repeat the block for the start of each whole `step` before `stop`."""
    start, last = Counter(builder, 0), stop - (step - 1)
    with builder.as_long_as(lambda: start.get() < last):
        yield start.get()
        start.advance(step)
