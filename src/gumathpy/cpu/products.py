"""Our own matrix products on the CPU: which kernel a shape gets. No result depends on that."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..dtypes import ALL, DType
from ..plan.chains import CHAIN, Chains, Factor, Join, sum_type
from ..plan.device import Kernel, Memory
from ..plan.layout import Axis, merged
from ..plan.products import Product
from ..plan.reduction import power_of_two_above
from . import compiler, launcher, threads
from .product_loops import PACKED_ROWS, Words, blocked_source, inner_source, join_source
from .product_maps import as_map, suits_map
from .product_tiles import (
    WIDE_BYTES,
    Tile,
    full_width,
    pack_source,
    strip_bytes,
    tile_source,
    wide_tile_source,
)
from .target import Target, host
from .walk import walk_table

_MOST_SPAN = CHAIN << 8
"""Keeps a unit of work short enough for Ctrl-C, and its stack small."""
_SHARE_NANOSECONDS = threads.WORTH_SHARING_NANOSECONDS // 2
_HEIGHT = 512
_SMALL_BYTES = 32 << 10
"""A factor of this size is in the first-level cache wherever it lies."""


class OrderedProducts:
    """A `Blas` whose sums are in the order of `plan.chains`."""

    types = frozenset(ALL)
    scales = False
    multiply_any = None
    overlaps = True
    nests = True

    def multiply(self, product: Product) -> Kernel:
        chains = Chains.of(product)
        if _nanoseconds(chains) < threads.WORTH_SHARING_NANOSECONDS:
            kernel = _kernel(chains, 1)
            return kernel._replace(loop=f"{kernel.loop}, {product}")
        for_threads = cache(lambda count: _kernel(chains, count))
        kernel = for_threads(threads.get_num_threads())

        def launch(*operands: Memory) -> None:
            for_threads(threads.get_num_threads()).launch(*operands)

        return Kernel(launch, f"{kernel.loop}, {product}", kernel.source)


def _kernel(chains: Chains, workers: int) -> Kernel:
    if suits_map(chains):
        return as_map(chains)
    target, rows, columns = host(), chains.rows, chains.columns
    if min(rows.count, columns.count) * 2 <= full_width(chains.dtype, target) < max(
        rows.count, columns.count
    ) or 1 in (rows.count, columns.count):
        swaps = columns.count < rows.count  # vectors go along the longer side
    else:
        swaps = abs(rows.result_stride) < abs(columns.result_stride)
    if swaps:
        chains = chains.transposed()
    workers = max(min(workers, int(_nanoseconds(chains)) // _SHARE_NANOSECONDS), 1)
    results = rows.count * columns.count
    is_inner = results == 1 or (results <= 4 and chains.length >= 4 * CHAIN)
    kernel, join = (_inner if is_inner else _blocked)(chains, workers, target)
    first = kernel.launch
    if swaps:
        kernel = kernel._replace(launch=lambda a, b, c: first(b, a, c))
    if join is None:
        return kernel
    second = _joined(chains.dtype, join)

    def launch(a: Memory, b: Memory, c: Memory) -> None:
        partial = np.empty(join.pieces * join.piece_bytes, np.uint8)
        kernel.launch(a, b, partial)
        second(partial, c)

    return Kernel(launch, f"{kernel.loop}, then a tree over {join.pieces} pieces", kernel.source)


def _blocked(chains: Chains, workers: int, target: Target) -> tuple[Kernel, Join | None]:
    dtype, size = chains.dtype, sum_type(chains.dtype).itemsize
    tile, lanes = _tile(chains, target), full_width(dtype, target)
    height, width = _part(chains, tile, workers, target)
    parts = -(-chains.rows.count // height), -(-chains.columns.count // width)
    chains, join = _split(chains, math.prod(parts), workers)
    rows, columns = chains.rows, chains.columns
    units = [
        *(Axis(extent, (*strides, 0, 0)) for extent, strides in chains.batch),
        Axis(parts[0], tuple(height * s for s in (rows.stride, 0, rows.result_stride, 0, 1, 0))),
        Axis(
            parts[1], tuple(width * s for s in (0, columns.stride, columns.result_stride, 0, 0, 1))
        ),
    ]

    def sides(factor: Factor) -> tuple[int, int, int, int, int]:
        leading = factor.stride if _is_along(chains, factor) else factor.step
        return factor.count, factor.stride, factor.step, leading, factor.result_stride

    def packer(used: bool, factor: Factor, count: int) -> int:
        return _load(pack_source, dtype, count, _is_along(chains, factor)).address if used else 0

    a_bytes = tile.a_packed * PACKED_ROWS // tile.rows * strip_bytes(tile.rows * size)
    b_bytes = tile.b_packed * width // lanes * strip_bytes(lanes * size)
    source = wide_tile_source if tile.wide else tile_source
    level_bytes = height * width * size
    words = Words(
        *(chains.length, chains.span, *sides(rows), *sides(columns), height, width),
        level_bytes=level_bytes,
        b_start=a_bytes,
        stack_start=a_bytes + b_bytes,
        workspace=a_bytes + b_bytes + chains.levels * level_bytes,
        tile=_load(source, tile).address,
        edge=0 if tile.wide else _load(tile_source, tile._replace(strips=1, ragged=True)).address,
        pack_a=packer(tile.a_packed, rows, tile.rows),
        pack_b=packer(tile.b_packed, columns, lanes),
    )
    launch = _bind(_load(blocked_source, tile, chains.wide), words, units, _nanoseconds(chains))
    loop = f"{'packed ' * tile.b_packed}tiles of {tile.rows} x {tile.strips * lanes}"
    return Kernel(launch, loop, lambda: source(tile, target)), join


def _tile(chains: Chains, target: Target) -> Tile:
    """The tile that fills the registers, and which factors are used often enough to pack."""
    dtype, rows, columns = chains.dtype, chains.rows, chains.columns
    most_rows = target.registers // 4 // len(dtype.parts)
    height = min(power_of_two_above(rows.count), most_rows)
    along, widens = _is_along(chains, columns), sum_type(dtype).itemsize > dtype.itemsize
    is_small = columns.count * min(chains.length, CHAIN) * dtype.itemsize <= _SMALL_BYTES
    b_packed = rows.count > height and (along or widens or not is_small)
    if 2 * height <= most_rows and not along and columns.count >= 4 * full_width(dtype, target):
        strips = WIDE_BYTES // (height * len(dtype.parts) * target.register_bytes)
        return Tile(dtype, height, strips, False, False, False, wide=True)
    strips = 1 if along and not b_packed else 3  # more lines at once would share cache sets
    reuse = columns.count / (strips * full_width(dtype, target))
    a_packed = b_packed and (widens or reuse > 2 or not _is_along(chains, rows))
    return Tile(dtype, height, strips, a_packed, b_packed, along and not b_packed)


def _part(chains: Chains, tile: Tile, workers: int, target: Target) -> tuple[int, int]:
    """The height and the width of a unit's part of c."""
    size, counts = sum_type(chains.dtype).itemsize, (chains.rows.count, chains.columns.count)
    grains = tile.rows, tile.strips * full_width(chains.dtype, target)
    # A block of b takes about half of the second-level cache, which is larger with wider vectors.
    cached = 32 * max(target.register_bytes, 32) // size
    most = _HEIGHT, grains[1] if tile.b_along or tile.wide else cached
    parts = [-(-count // side) for count, side in zip(counts, most)]
    trips = math.prod(axis.extent for axis in chains.batch)

    def sides() -> list[int]:
        return [-(-count // (n * grain)) * grain for count, n, grain in zip(counts, parts, grains)]

    while workers > 1 and max(sides()) > 128 and _is_uneven(trips * math.prod(parts), workers):
        parts[sides()[1] > sides()[0]] += 1
    height, width = sides()
    return height, width


def _is_uneven(units: int, workers: int) -> bool:
    return 8 * units < 7 * workers * -(-units // workers)


def _inner(chains: Chains, workers: int, target: Target) -> tuple[Kernel, Join | None]:
    chains, join = _split(chains, chains.rows.count * chains.columns.count, workers)
    rows, columns = chains.rows, chains.columns
    units = [
        *chains.batch,
        Axis(rows.count, (rows.stride, 0, rows.result_stride, 0)),
        Axis(columns.count, (0, columns.stride, columns.result_stride, 0)),
    ]
    variant = chains.dtype, chains.is_along(rows) and chains.is_along(columns), chains.wide
    words = chains.length, chains.span, rows.step, columns.step
    launch = _bind(_load(inner_source, *variant), words, units, _nanoseconds(chains))
    return Kernel(launch, "inner products", lambda: inner_source(*variant, target)), join


def _joined(dtype: DType, join: Join) -> Callable[..., object]:
    *outer, (length, (_, step)) = join.axes
    words, units = (join.pieces, join.piece_bytes, length, step), [*outer, Axis(1, (0, 0))]
    kernel = _load(join_source, dtype, join.wide)
    return _bind(kernel, words, units, join.pieces * join.piece_bytes / 10, operands=2)


def _split(chains: Chains, parts: int, workers: int) -> tuple[Chains, Join | None]:
    units = parts * math.prod(axis.extent for axis in chains.batch)
    pieces = 4 * workers // units if units < workers else 1
    return chains.split(max(pieces, power_of_two_above(-(-chains.length // _MOST_SPAN))))


def _is_along(chains: Chains, factor: Factor) -> bool:
    """A single line that is not contiguous counts as one of several side by side."""
    return chains.is_along(factor) and (factor.count == 1 or factor.stride != factor.step)


def _nanoseconds(chains: Chains) -> float:
    """Rough, for telling when threads will pay."""
    m, n, dtype = chains.rows.count, chains.columns.count, chains.dtype
    arithmetic = m * n * sum_type(dtype).itemsize * len(dtype.parts) / 200
    each = chains.span * (arithmetic + (m + n) * dtype.itemsize / 20) + m * n / 4 + 20
    return each * math.prod(axis.extent for axis in chains.batch)


@cache
def _load(source: Callable[..., str], *variant: Any) -> compiler.Code:
    """The cache keeps every function loaded. There are few, as no size is part of a variant."""
    return compiler.load(source(*variant, host()))


def _bind(
    kernel: compiler.Code,
    words: Sequence[int],
    units: Sequence[Axis],
    nanoseconds: float,
    operands: int = 3,
) -> Callable[..., object]:
    loops = merged(units, len(units[0].strides))
    return launcher.bind(
        kernel,
        (),
        [*words, *walk_table(loops)],
        units=math.prod(axis.extent for axis in loops),
        nanoseconds=nanoseconds,
        tables=operands,
    )
