"""The kernels of a matrix product: the loops around its tiles, inner products, and joining."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..dtypes import DType
from ..plan.chains import CHAIN
from .chains import Chain, Vectors, carries
from .ir import LINE, NO_MEMORY, Builder, Counter, Variable, Word
from .launcher import PARAMETERS
from .product_tiles import Tile, full_width, line_offsets, strip_bytes
from .target import Target
from .walk import walk

PACKED_ROWS = 64
"""The rows of a that are packed at a time."""


class Words(NamedTuple):
    """The layout that `blocked_source` reads. A `walk_table` of its units follows."""

    length: int
    span: int
    rows: int
    a_stride: int
    a_step: int
    a_leading: int
    c_stride: int
    columns: int
    b_stride: int
    b_step: int
    b_leading: int
    c_step: int
    height: int
    width: int
    """With `height`, the size of a unit's part of c."""
    level_bytes: int
    b_start: int
    stack_start: int
    """With `b_start`, the place in the workspace, which starts with the packed rows of a."""
    workspace: int
    tile: int
    edge: int
    pack_a: int
    pack_b: int
    """With the three before it, the address of a function."""


def blocked_source(tile: Tile, wide: bool, target: Target) -> str:
    """A unit is a part of c. For each block of the inner dimension, its columns of b stay in the
    second-level cache while each tile's rows of a meet them."""
    builder = Builder(*PARAMETERS)
    operands, table, first, last, _ = builder.arguments
    words = {name: table[i] for i, name in enumerate(Words._fields)}
    vectors = Vectors(builder, target, tile.dtype, full_width(tile.dtype, target))
    tile_width, row_bytes = tile.strips * vectors.width, tile.strips * vectors.bytes
    finished, size = builder.buffer(tile.rows * row_bytes), vectors.sum.itemsize

    def multiply_tile(a: Word, b: Word, c: Word, rows: Word, columns: Word, slot: Word) -> None:
        top = slot + (waiting - 1) * words["level_bytes"]
        # Whole vectors of results that are sums, and lie side by side, go straight to c.
        misfit = (rows - tile.rows) | (columns % vectors.width) | (words["c_step"] - size)
        sums = builder.choose(misfit.equals(0), c, finished) if wide else finished
        sums = builder.choose(is_last, sums, slot + kept * words["level_bytes"])
        stride = builder.choose(sums.equals(c), words["c_stride"], row_bytes)

        def call(function: str, b: Word, columns: Word, offset: Word | int) -> None:
            factors = a, words["a_stride"], words["a_step"], rows, b, words["b_leading"], columns
            stack = top + offset, words["level_bytes"], waiting - kept, row_bytes
            words[function].call(*factors, depth, *stack, sums + offset, stride)

        strips = (columns + (vectors.width - 1)) // vectors.width
        least = 1 if tile.wide else tile_width
        with builder.when(columns > least - 1):
            call("tile", b, columns, 0)
        with builder.when(columns < least), builder.counting(strips) as s:
            call("edge", b + s * b_apart, columns - s * vectors.width, s * vectors.bytes)
        with (
            builder.when(sums.equals(finished)),
            builder.counting(rows) as i,
            builder.counting(strips) as s,
        ):
            found = (finished + i * row_bytes + s * vectors.bytes).load(vectors.type)
            address = c + i * words["c_stride"] + s * vectors.width * words["c_step"]
            vectors.write(found, address, words["c_step"], columns - s * vectors.width, wide=wide)

    b_apart = strip_bytes(vectors.bytes) if tile.b_packed else words["b_stride"] * vectors.width
    origins = [*(operands[i] for i in range(3)), *[builder.word(0)] * 3]
    with (
        _workspace(builder, words["workspace"]) as packed_a,
        walk(builder, table + 8 * len(words), origins, first, last) as (a, b, c, start, top, left),
    ):
        height = (words["rows"] - top).at_most(words["height"])
        width = (words["columns"] - left).at_most(words["width"])
        length = (words["length"] - start).at_most(words["span"])
        with _cut(builder, length.at_least(1), CHAIN) as (k, _):
            depth, is_last = (length - k).at_most(CHAIN), length - k < CHAIN + 1
            waiting, kept = carries(builder, k // CHAIN, is_last)
            b_block = b + k * words["b_step"]
            if tile.b_packed:
                source, b_block = b_block, packed_a + words["b_start"]
                words["pack_b"].call(source, words["b_leading"], width, depth, b_block)
            slot = Counter(builder, packed_a + words["stack_start"])
            with _cut(builder, height, tile.rows) as (i, rows):
                a_block = a + k * words["a_step"] + i * words["a_stride"]
                if tile.a_packed:
                    with builder.when((i % PACKED_ROWS).equals(0)):
                        count = (height - i).at_most(PACKED_ROWS)
                        words["pack_a"].call(a_block, words["a_leading"], count, depth, packed_a)
                    a_apart = strip_bytes(tile.rows * vectors.sum.itemsize)
                    a_block = packed_a + i % PACKED_ROWS // tile.rows * a_apart
                with _cut(builder, width, tile_width) as (j, columns):
                    b_tile = b_block + j // vectors.width * b_apart
                    c_tile = c + i * words["c_stride"] + j * words["c_step"]
                    multiply_tile(a_block, b_tile, c_tile, rows, columns, slot.get())
                    slot.advance(tile.rows * row_bytes)
    return builder.finish()


def inner_source(dtype: DType, along: bool, wide: bool, target: Target) -> str:
    """A unit is one result, and a vector's lanes are neighbouring blocks of its inner dimension.

    The words are the length, the span, the steps of a and b, and a `walk_table`.
    """
    builder = Builder(*PARAMETERS)
    operands, words, first, last, _ = builder.arguments
    # A square of each factor must fit the registers.
    vectors = Vectors(builder, target, dtype, min(full_width(dtype, target), target.registers // 4))
    single, steps = vectors.of_width(1), (words[2], words[3])
    stack, size = builder.buffer(64 * single.bytes), single.bytes
    leaves = builder.buffer(2 * vectors.bytes)

    def whole_blocks(starts: list[Word], count: Word) -> str:
        offsets = [line_offsets(vectors, step * CHAIN, count) for step in steps]
        chain, depth = Chain(vectors), vectors.square_depth(dtype) if along else 1
        with builder.counting(CHAIN // depth) as n:
            found = []
            for start, step, each in zip(starts, steps, offsets):
                lines = [start + n * depth * step + offset for offset in each]
                if along:  # the next blocks, in the order of their addresses
                    size = vectors.width * depth * dtype.itemsize
                    for offset in range(0, size, LINE):
                        (start + step * (CHAIN * vectors.width) + n * size + offset).prefetch()
                    found.append(list(vectors.load_square(dtype, lines)))
                else:
                    found.append([vectors.load_each(dtype, lines)])
            for x, y in zip(*found):
                chain.extend(vectors.repeated_parts(x), y)
        return vectors.first(chain.end(), count)

    def short_block(starts: list[Word], start: Word, stop: Word) -> str:
        chain = Chain(single)
        with builder.counting(stop, start) as k:
            x, y = (origin + k * step for origin, step in zip(starts, steps))
            chain.extend(single.load_repeated(dtype, x), single.load(dtype, y))
        return chain.end()

    origins = [*(operands[i] for i in range(3)), builder.word(0)]
    with walk(builder, words + 32, origins, first, last) as (a, b, c, start):
        length, total = (words[0] - start).at_most(words[1]), Variable(builder, single.type)
        with _cut(builder, length, CHAIN * vectors.width) as (k, count):
            starts, whole = [x + k * step for x, step in zip((a, b), steps)], count // CHAIN
            total.set(short_block(starts, whole * CHAIN, count))
            with builder.when(whole > 0):
                leaves.store(vectors.type, whole_blocks(starts, whole))
                (leaves + whole * size).store(single.type, total.read())
                tree = [(leaves + i * size).load(single.type) for i in range(vectors.width)]
                while len(tree) > 1:
                    tree = [single.add(*pair) for pair in zip(tree[::2], tree[1::2])]
                total.set(tree[0])
            is_last = (k + count).equals(length)
            _push(single, stack, total, k // (CHAIN * vectors.width), is_last)
        single.write(total.read(), c, builder.word(0), builder.word(1), wide=wide)
    return builder.finish()


def join_source(dtype: DType, wide: bool, target: Target) -> str:
    """A unit is a row of results. The words are the pieces, their size, the row's length, the
    results' step, and a `walk_table`."""
    builder = Builder(*PARAMETERS)
    operands, words, first, last, _ = builder.arguments
    vectors = Vectors(builder, target, dtype, full_width(dtype, target))
    stack, pieces, step = builder.buffer(64 * vectors.bytes), words[0], words[3]
    with (
        walk(builder, words + 32, [operands[0], operands[1]], first, last) as (partial, c),
        _cut(builder, words[2], vectors.width) as (j, count),
    ):
        total = Variable(builder, vectors.type)
        with builder.counting(pieces) as piece:
            address = partial + piece * words[1] + j * vectors.sum.itemsize
            total.set(vectors.load(vectors.sum, address, count))
            _push(vectors, stack, total, piece, pieces.equals(piece + 1))
        vectors.write(total.read(), c + j * step, step, count, wide=wide)
    return builder.finish()


def _push(vectors: Vectors, stack: Word, total: Variable, number: Word, is_last: str) -> None:
    """Make `total` leaf `number` of a tree. After the last leaf it is the root."""
    waiting, kept = carries(vectors.builder, number, is_last)
    with vectors.builder.counting(waiting - kept) as i:
        found = (stack + (waiting - 1 - i) * vectors.bytes).load(vectors.type)
        total.set(vectors.add(found, total.read()))
    (stack + kept * vectors.bytes).store(vectors.type, total.read())


@contextmanager
def _cut(builder: Builder, length: Word, size: int) -> Iterator[tuple[Word, Word]]:
    """Repeat the block for the start and the length of each piece of `length`."""
    start = Counter(builder, 0)
    with builder.as_long_as(lambda: start.get() < length):
        yield start.get(), (length - start.get()).at_most(size)
        start.advance(size)


@contextmanager
def _workspace(builder: Builder, size: Word) -> Iterator[Word]:
    block = builder.call_python("PyMem_RawMalloc", size + LINE)
    builder.leave_if(block.equals(0), NO_MEMORY)
    yield (block + (LINE - 1)) & -LINE
    builder.call_python("PyMem_RawFree", block)
