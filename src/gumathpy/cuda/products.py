"""Our own matrix products on a GPU: which kernel a shape gets. No result depends on the choice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from ..dtypes import ALL, FLOAT64, UINT8, DType
from ..plan.chains import Chains, sum_type
from ..plan.device import Device, Kernel, Memory
from ..plan.form import ALIGNMENT
from ..plan.products import Product
from .launch import Hardware, Launch
from .product_launches import Tile, direct, joined, tiled
from .runner import address

_HOPPER = 90
"""The one architecture whose float64 tensor cores are known to add in order."""
_CHAIN_BYTES = 512
"""The registers that a thread gives to its chains."""


class OrderedProducts:
    """A `Blas` whose sums are in the order of `plan.chains`."""

    types = frozenset(ALL)
    scales = False
    multiply_any = None
    overlaps = True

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
        launch, stack_bytes = (
            tiled(chains, tile, self._hardware, aligned) if tile else (direct(chains, aligned), 0)
        )
        first, new_stack = self._bind(launch), self._temporary(stack_bytes)
        joins: list[tuple[Callable[[], Memory], Kernel]] = []
        while join:
            new = self._temporary(join.pieces * join.piece_bytes)
            launch, join = joined(chains.dtype, join)
            joins.append((new, self._bind(launch)))

        def run(a: Memory, b: Memory, c: Memory) -> None:
            targets = [*(new() for new, _ in joins), c]
            stacks = () if tile is None else (new_stack() if stack_bytes else c,)
            first.launch(*((b, a) if swaps else (a, b)), targets[0], *stacks)
            for (_, step), source, target in zip(joins, targets, targets[1:]):
                step.launch(source, target)

        loop = ", then ".join([first.loop, *(step.loop for _, step in joins)])
        return Kernel(run, loop, first.source)

    def _temporary(self, size: int) -> Callable[[], Memory]:
        return self._device.allocator(UINT8, (size,), (1,))


def choose(chains: Chains, hardware: Hardware) -> tuple[Chains, bool, Tile | None, int]:
    """Whether the factors change places; the tile, if any; how many pieces to sum apart."""
    rows, columns, dtype = chains.rows, chains.columns, chains.dtype
    least, most = sorted((rows.count, columns.count))
    by_columns = abs(rows.result_stride) < abs(columns.result_stride)
    if most <= 12 or (chains.length <= 8 and least <= 16):
        return chains, by_columns, None, max(chains.length, 1)
    size = dtype.itemsize
    if least <= 16 and most >= 48:
        swaps, depth = rows.count < columns.count, min(128 // size, 64)
        tile = (
            Tile(64, 1, 1, 1, depth, 4)
            if least == 1
            else Tile(64, 1, 1, 4, depth, 4)
            if least <= 4
            else _fitted(Tile(32, 4, 4, 4, depth // 2, 4), dtype)
        )
        enough = 8 * hardware.multiprocessors
    else:
        swaps, enough = by_columns, 3 * hardware.multiprocessors // 2
        tile = next(
            tile
            for tile in _square_tiles(dtype, hardware)
            if max(tile.shape) <= 32 or _suits(tile, chains, enough)
        )
    count = tile.count_in(chains.transposed() if swaps else chains)
    return chains, swaps, tile, 1 << (max(enough - 1, 0) // count).bit_length()


def _square_tiles(dtype: DType, hardware: Hardware) -> list[Tile]:
    """From the largest to the smallest."""
    if dtype.part is FLOAT64 and hardware.architecture == _HOPPER:
        depth = 128 // dtype.itemsize
        tiles = [
            Tile(16, 8, 8, 8, depth, 3, tensor_cores=True),
            Tile(16, 8, 4, 8, depth, 3, tensor_cores=True),
            Tile(16, 8, 2, 4, depth, 3, tensor_cores=True),
        ]
    else:
        depth = min(64 // dtype.itemsize, 16)
        tiles = [
            Tile(16, 8, 8, 16, depth, 3),
            Tile(16, 8, 4, 8, depth, 3),
            Tile(8, 8, 4, 4, depth, 3),
        ]
    return [_fitted(tile, dtype) for tile in tiles]


def _fitted(tile: Tile, dtype: DType) -> Tile:
    """`tile`, halved until a thread's chains fit its registers."""
    chain_bytes = sum_type(dtype).itemsize * len(dtype.parts)
    while tile.rows * tile.columns * chain_bytes > _CHAIN_BYTES:
        if tile.columns > tile.rows:
            tile = tile._replace(columns=tile.columns // 2)
        else:
            tile = tile._replace(rows=tile.rows // 2)
    return tile


def _suits(tile: Tile, chains: Chains, enough: int) -> bool:
    """Whether tiles would be mostly full, and `enough` of them could run at once."""
    counts = chains.rows.count, chains.columns.count
    covered = [-(-count // side) * side for count, side in zip(counts, tile.shape)]
    is_full = 10 * counts[0] * counts[1] >= 7 * covered[0] * covered[1]
    return is_full and tile.count_in(chains) * 2**chains.levels >= enough
