"""The launches of our own matrix products: the Python side of `product_*.cuh`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..dtypes import BFLOAT16, BOOL, FLOAT16, DType
from ..plan.chains import CHAIN, Chains, Join, sum_type
from ..plan.form import ALIGNMENT
from ..plan.layout import Axis, merged
from ..plan.reduction import power_of_two_above
from .launch import THREADS, Code, Hardware, Launch
from .lower import stored_type
from .operands import INDEX_LIMIT, Settings, axes_words

_STACK_BYTES = 32 << 20
"""Beyond this, a block does several tiles with one stack."""
_RESERVED_BYTES = 512
"""Of a block's share of shared memory, so that two small ones fit a multiprocessor."""
_JOINED_BY_A_THREAD = 16
_DIRECT_THREADS = 128
_WINDOW_VECTORS = 7
_WINDOW_STEPS = 16


class Tile(NamedTuple):
    """A block's threads are `down` by `across`, and each has `rows` by `columns` results."""

    down: int
    across: int
    rows: int
    columns: int
    depth: int
    """How much of the inner dimension a stage holds."""
    stages: int
    held_levels: int = 0
    """How many of the tree's lowest levels wait in registers: none or one."""
    shared_levels: int = 0
    """How many of the next wait in shared memory, if there is room."""
    tensor_cores: bool = False
    transposes: bool = False
    """Whether contiguous lines are put side by side in shared memory. That takes more copies, but
    the compiler can then keep operands in different register banks."""
    copiers: int = 0
    """Threads that only copy: none, or on Hopper 128, beside 256 that multiply."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.down * self.rows, self.across * self.columns

    def count_in(self, chains: Chains) -> int:
        height, width = self.shape
        tiles = -(-chains.rows.count // height) * -(-chains.columns.count // width)
        return tiles * _trips(chains.batch)


def tiled(
    chains: Chains, tile: Tile, hardware: Hardware, aligned: Sequence[bool]
) -> tuple[Launch, int]:
    """The launch, and the bytes of its last operand, the stacks.

    `aligned` says of each factor whether its address is a multiple of `ALIGNMENT`.
    """
    (a, a_bytes), (b, b_bytes) = (_panel(chains, tile, i, aligned[i], hardware) for i in (0, 1))
    items, threads, batch = tile.count_in(chains), tile.down * tile.across, _padded(chains.batch, 2)
    level_bytes = math.prod(tile.shape) * sum_type(chains.dtype).itemsize
    ring = tile.stages * (a_bytes + b_bytes)
    room = hardware.shared_memory * threads // max(threads, THREADS) - _RESERVED_BYTES - ring
    tile = tile._replace(shared_levels=min(tile.shared_levels, max(room // level_bytes, 0)))
    levels = max(chains.levels - tile.held_levels - tile.shared_levels, 0)
    stack = levels * level_bytes
    wave = 2 * hardware.multiprocessors
    blocks = min(items, max(_STACK_BYTES // (stack * wave), 1) * wave if stack else INDEX_LIMIT)
    if tile.copiers:  # they start on the next tile while this one is finished
        blocks = min(items, hardware.multiprocessors)
    settings = Settings.of(
        long_offsets=items >= INDEX_LIMIT,
        **tile._asdict(),
        threads=threads + tile.copiers,
        chain=CHAIN,
        rank=len(batch),
        Element=_element(chains.dtype),
        A=a,
        B=b,
    )
    words = [items, chains.length, chains.span, levels, chains.wide]
    words += [*chains.rows, *chains.columns, *axes_words(batch)]
    code = Code(
        "product_tiles.cuh", (), settings, "Tiles", "call.run();", resident=int(tile.copiers > 0)
    )
    description = "tiles of {} x {}".format(*tile.shape) + " on tensor cores" * tile.tensor_cores
    shared = ring + tile.shared_levels * level_bytes
    return Launch(
        code, description, blocks, threads + tile.copiers, words, shared, tables=4
    ), blocks * stack


def direct(chains: Chains, hardware: Hardware, aligned: Sequence[bool]) -> Launch:
    """A thread to each result, of products no longer than a chain."""
    rows, columns = chains.rows, chains.columns
    sides = [
        Axis(rows.count, (rows.stride, 0, rows.result_stride, 0)),
        Axis(columns.count, (0, columns.stride, columns.result_stride, 0)),
    ]
    loops = _padded(merged([*chains.batch, *sides], 4), 4)
    items = _trips(loops)
    by_warps = (
        all(aligned)
        and hardware.architecture >= 80
        and chains.span * chains.dtype.itemsize >= 128
        and all(
            chains.is_along(factor) and _keeps_alignment(chains, i, factor.stride)
            for i, factor in enumerate((rows, columns))
        )
    )
    settings = Settings.of(
        long_offsets=items >= INDEX_LIMIT,
        threads=_DIRECT_THREADS,
        chain=CHAIN,
        rank=len(loops),
        by_warps=by_warps,
        Element=_element(chains.dtype),
    )
    words = [items, chains.length, chains.wide, rows.step, columns.step, *axes_words(loops)]
    code = Code("product_chains.cuh", (), settings, "Direct", "call.run();")
    blocks = -(-items // _DIRECT_THREADS)
    return Launch(code, "a thread to a chain", blocks, _DIRECT_THREADS, words, tables=3)


def window_run(dtype: DType) -> int:
    """How many sliding windows a warp takes."""
    return 32 * _WINDOW_VECTORS * ALIGNMENT // sum_type(dtype).itemsize


def windows(chains: Chains) -> Launch:
    """For rows that each start one element after the last. The columns are taken one by one."""
    rows, columns, run = chains.rows, chains.columns, window_run(chains.dtype)
    loops = [Axis(extent, (*strides, 0)) for extent, strides in chains.batch]
    loops += [
        Axis(columns.count, (0, columns.stride, columns.result_stride, 0, 0)),
        Axis(-(-rows.count // run), (run * rows.stride, 0, run * rows.result_stride, 0, run)),
    ]
    padded = _padded(merged(loops, 5), 4)
    items = _trips(padded)
    settings = Settings.of(
        long_offsets=items >= INDEX_LIMIT,
        threads=_DIRECT_THREADS,
        chain=CHAIN,
        each=run // 32,
        steps=_WINDOW_STEPS // len(chains.dtype.parts),
        levels=power_of_two_above(max(chains.levels, 8)),
        rank=len(padded),
        Element=_element(chains.dtype),
    )
    words = [items, rows.count, chains.length, chains.span, chains.wide]
    words += [columns.step, rows.result_stride, *axes_words(padded)]
    code = Code("product_windows.cuh", (), settings, "Windows", "call.run();")
    blocks = -(-items * 32 // _DIRECT_THREADS)
    return Launch(code, "sliding windows", blocks, _DIRECT_THREADS, words, tables=3)


def joined(dtype: DType, join: Join) -> tuple[Launch, Join | None]:
    """A launch that joins groups of pieces, and what joins the groups if there are several."""
    pieces, piece_bytes, axes, wide = join
    count = _trips(axes)
    most_ways = THREADS // min(power_of_two_above(count), 8)
    ways = min(power_of_two_above(-(-pieces // _JOINED_BY_A_THREAD)), most_ways)
    group = ways * _JOINED_BY_A_THREAD
    groups = -(-pieces // group)
    loops = [Axis(groups, (group * piece_bytes, piece_bytes, group))]
    loops += [Axis(n, (dense, dense if groups > 1 else to, 0)) for n, (dense, to) in axes]
    padded = _padded(merged(loops, 3), 3)
    settings = Settings.of(
        long_offsets=groups * count >= INDEX_LIMIT,
        threads=THREADS,
        each=_JOINED_BY_A_THREAD,
        rank=len(padded),
        Element=_element(dtype),
    )
    words = [groups * count, pieces, piece_bytes, ways, wide or groups > 1, *axes_words(padded)]
    code = Code("product_chains.cuh", (), settings, "Joined", "call.run();")
    blocks = -(-groups * count * ways // THREADS)
    launch = Launch(code, f"a tree over {pieces} pieces", blocks, THREADS, words, tables=2)
    return launch, join._replace(pieces=groups) if groups > 1 else None


def _panel(
    chains: Chains, tile: Tile, position: int, aligned: bool, hardware: Hardware
) -> tuple[str, int]:
    """A factor's `Panel`, and its size."""
    factor, lines = (chains.rows, chains.columns)[position], tile.shape[position]
    size, source = chains.dtype.itemsize, chains.is_along(factor)
    along = source and not tile.transposes
    runs, run = (lines, tile.depth) if along else (tile.depth, lines)
    in_vectors = (
        aligned
        and along == source
        and hardware.architecture >= 80
        and run * size >= ALIGNMENT
        and _keeps_alignment(chains, position, factor.stride if along else factor.step)
    )
    # Padding, or a twist, puts what neighbouring threads touch in different banks.
    twist = (4 * size if along else 32) * tile.tensor_cores
    lanes = ALIGNMENT // size if in_vectors else 1
    pitch = run * size + ALIGNMENT * (source and not twist)
    threads = tile.copiers or tile.down * tile.across
    arguments = threads, lines, tile.depth, int(source), int(along), lanes, pitch, twist
    panel = f"Panel<Element, {', '.join(map(str, arguments))}>"
    return panel, -(-runs * pitch // ALIGNMENT) * ALIGNMENT


def _keeps_alignment(chains: Chains, position: int, leading: int) -> bool:
    return math.gcd(leading, *(axis.strides[position] for axis in chains.batch)) % ALIGNMENT == 0


def _element(dtype: DType) -> str:
    part = {BOOL: "Bool", FLOAT16: "Float16", BFLOAT16: "BFloat16"}.get(dtype.part)
    if part is None:
        return stored_type(dtype)
    return f"Complex<{part}>" if dtype.kind == "c" else part


def _trips(axes: Sequence[Axis]) -> int:
    return math.prod(axis.extent for axis in axes)


def _padded(axes: Sequence[Axis], rank: int) -> list[Axis]:
    """At least `rank` loops, so that most shapes share a kernel."""
    return [Axis(1, (0,) * len(axes[0].strides))] * (rank - len(axes)) + list(axes)
