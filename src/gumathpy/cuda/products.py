"""Our own matrix products on a GPU: which kernel a shape gets. No result depends on the choice."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

from ..dtypes import ALL, FLOAT64, UINT8, DType
from ..plan.chains import CHAIN, Chains, Join, sum_type
from ..plan.device import Device, Kernel, Memory
from ..plan.form import ALIGNMENT
from ..plan.products import Product
from .launch import Hardware, Launch
from .product_launches import Tile, direct, joined, tiled, window_run, windows
from .runner import address

_HOPPER = 90
"""The one architecture whose float64 tensor cores are known to add in order."""
_COPIERS = 128


class OrderedProducts:
    """A `Blas` whose sums are in the order of `plan.chains`."""

    types = frozenset(ALL)
    scales = False
    multiply_any = None
    overlaps = True
    nests = True

    def __init__(
        self, device: Device, hardware: Hardware, bind: Callable[[Launch], Kernel]
    ) -> None:
        self._device, self._hardware, self._bind = device, hardware, bind

    def multiply(self, product: Product) -> Kernel:
        choice = choose(Chains.of(product), self._hardware)
        kernel = cache(lambda *aligned: self.kernel(*choice, aligned))

        def launch(a: Memory, b: Memory, c: Memory) -> None:
            kernel(not address(a) % ALIGNMENT, not address(b) % ALIGNMENT).launch(a, b, c)

        usual = kernel(True, True)
        return Kernel(launch, f"{usual.loop}, {product}", usual.source)

    def kernel(
        self, chains: Chains, swaps: bool, tile: Tile | None, pieces: int, aligned: Sequence[bool]
    ) -> Kernel:
        if swaps:
            chains, aligned = chains.transposed(), aligned[::-1]
        chains, join = chains.split(pieces)
        if tile:
            launch, stack_bytes = tiled(chains, tile, self._hardware, aligned)
        elif _slides(chains):
            launch, stack_bytes = windows(chains), 0
        else:
            launch, stack_bytes = direct(chains, self._hardware, aligned), 0
        first, new_stack = self._bind(launch), self._temporary(stack_bytes)
        new_sums = self._partial_sums(join)
        joins: list[tuple[Kernel, Callable[[], Memory] | None]] = []
        while join:
            launch, join = joined(chains.dtype, join)
            joins.append((self._bind(launch), self._partial_sums(join)))

        def run(a: Memory, b: Memory, c: Memory) -> None:
            if swaps:
                a, b = b, a
            sums = new_sums() if new_sums else c
            if tile:
                first.launch(a, b, sums, new_stack() if stack_bytes else c)
            else:
                first.launch(a, b, sums)
            for step, new in joins:
                step.launch(sums, sums := new() if new else c)

        loop = ", then ".join([first.loop, *(step.loop for step, _ in joins)])
        return Kernel(run, loop, first.source)

    def _partial_sums(self, join: Join | None) -> Callable[[], Memory] | None:
        return self._temporary(join.pieces * join.piece_bytes) if join else None

    def _temporary(self, size: int) -> Callable[[], Memory]:
        return self._device.allocator(UINT8, (size,), (1,))


def choose(chains: Chains, hardware: Hardware) -> tuple[Chains, bool, Tile | None, int]:
    """Whether the factors change places; the tile, if any; how many pieces to sum apart."""
    rows, columns = chains.rows, chains.columns
    least, most = sorted((rows.count, columns.count))
    by_columns = abs(rows.result_stride) < abs(columns.result_stride)
    for swaps, turned in enumerate((chains, chains.transposed())):
        if _slides(turned):
            runs = -(-most // window_run(chains.dtype))
            count = least * runs * math.prod(axis.extent for axis in chains.batch)
            return chains, bool(swaps), None, _pieces(count, 16 * hardware.multiprocessors)
    if most <= 12 or (chains.length <= 8 and least <= 16):
        return chains, by_columns, None, max(chains.length, 1)
    if least <= 16 and most >= 48:
        swaps, tile = rows.count < columns.count, _thin_tile(chains.dtype, least)
        enough = 8 * hardware.multiprocessors
    else:
        swaps, tiles = by_columns, _square_tiles(chains, hardware)
        tile = next((tile for tile in tiles if _suits(tile, chains, hardware)), tiles[-1])
        enough = _enough(tile, hardware)
    count = tile.count_in(chains.transposed() if swaps else chains)
    return chains, swaps, tile, _pieces(count, enough)


def _pieces(count: int, enough: int) -> int:
    """The power of two that makes `count` tasks `enough`."""
    return 1 << (max(enough - 1, 0) // count).bit_length()


def _slides(chains: Chains) -> bool:
    """Whether the rows are many sliding windows of one sequence, and the columns few."""
    rows = chains.rows
    is_thin = rows.count >= 256 and chains.columns.count <= 8
    return is_thin and rows.stride == rows.step == chains.dtype.itemsize and chains.length > 1


def _thin_tile(dtype: DType, columns: int) -> Tile:
    """These wait for memory, so they read long runs of it."""
    line = min(128 // dtype.itemsize, CHAIN // 2)
    if columns == 1:
        return Tile(64, 1, 1, 1, 2 * line, 3, held_levels=1, shared_levels=2)
    return Tile(64, 1, 1, 4, line, 4) if columns <= 4 else Tile(32, 4, 4, 4, line // 2, 4)


def _square_tiles(chains: Chains, hardware: Hardware) -> list[Tile]:
    """From the largest to the smallest. They were timed on an H100."""
    dtype, is_hopper = chains.dtype, hardware.architecture == _HOPPER
    if dtype.part is FLOAT64 and is_hopper:
        depth, columns = 128 // dtype.itemsize, 8 // len(dtype.parts)
        large = (
            Tile(32, 8, 4, 8, 32, 2, held_levels=1)
            if dtype is FLOAT64
            else Tile(16, 16, 4, 4, 16, 3)
        )
        tiles = [
            large._replace(shared_levels=2, copiers=_COPIERS),
            Tile(16, 8, 4, columns, depth, 3, held_levels=1, shared_levels=2),
            Tile(16, 8, 2, 4, depth, 3, held_levels=1),
        ]
        return [tile._replace(tensor_cores=True) for tile in tiles]
    depth = min(64 // dtype.itemsize, 32)
    # By the size of a chain: a large tile's take half of a thread's registers.
    large, middling = {
        4: (Tile(8, 16, 16, 8, depth, 2), Tile(16, 8, 4, 8, depth, 3)),
        8: (Tile(16, 8, 8, 8, depth, 2), Tile(16, 8, 4, 8, depth, 3)),
        16: (Tile(16, 8, 4, 8, depth, 3), Tile(16, 8, 4, 4, depth, 3)),
        32: (Tile(16, 8, 4, 4, depth, 3), Tile(16, 8, 2, 4, depth, 3)),
    }[sum_type(dtype).itemsize * len(dtype.parts)]
    if dtype.itemsize == sum_type(dtype).itemsize == 4:
        if is_hopper:
            large = Tile(16, 16, 8, 8, 32, 3, held_levels=1, copiers=_COPIERS)
        large = large._replace(transposes=True)
    return [large._replace(shared_levels=2), middling, Tile(8, 8, 4, 4, depth, 3)]


def _enough(tile: Tile, hardware: Hardware) -> int:
    """How many blocks keep the GPU busy: six warps to a multiprocessor."""
    return 6 * 32 * hardware.multiprocessors // (tile.down * tile.across)


def _suits(tile: Tile, chains: Chains, hardware: Hardware) -> bool:
    """Whether tiles would be mostly full, and enough of them could run at once."""
    counts = chains.rows.count, chains.columns.count
    covered = [-(-count // side) * side for count, side in zip(counts, tile.shape)]
    is_full = 10 * counts[0] * counts[1] >= 7 * covered[0] * covered[1]
    return is_full and tile.count_in(chains) * 2**chains.levels >= _enough(tile, hardware)
