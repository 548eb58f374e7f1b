"""The latest large blocks of memory, which are used again once no array refers to them.

A fresh block costs a page fault for each of its pages, which takes longer than most kernels do.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from ..plan.shapes import Shape, Strides
from ..plan.views import address
from .ir import LINE

LEAST_BYTES = 1 << 18
"""The C library keeps smaller blocks itself."""
MOST_BYTES = 512 << 20
_MOST_BLOCKS = 32

Block = tuple[NDArray[np.uint8], int]
"""With the offset of its first whole cache line."""

_blocks: list[Block] = []
"""The latest first. It needs no lock: a thread that looks at a block makes it seem to be in use."""


def _idle(blocks: list[Block], size: int, references: int) -> Block | None:
    for memory, start in blocks:
        if memory.size == size and sys.getrefcount(memory) == references:
            return memory, start
    return None


_UNUSED = next(n for n in range(1, 9) if _idle([(np.empty(0, np.uint8), 0)], 0, n))
"""What `_idle` counts for a block that no array is a view of."""


@lru_cache(maxsize=256)
def allocator(dtype: DType, shape: Shape, strides: Strides) -> Callable[[], NDArray[Any]]:
    size, element = math.prod(shape) * dtype.itemsize, dtype.numpy
    # Eight sizes to an octave, so that an array wastes an eighth at most.
    step = 1 << (size.bit_length() - 4)
    wanted = -(-size // step) * step + LINE

    def allocate() -> NDArray[Any]:
        memory, start = _idle(_blocks, wanted, _UNUSED) or _new_block(wanted)
        return np.ndarray(shape, element, memory, start, strides)

    return allocate


def _new_block(size: int) -> Block:
    _blocks[:] = _beside(size)
    try:
        memory = np.empty(size, np.uint8)
    except MemoryError:
        _blocks.clear()
        memory = np.empty(size, np.uint8)
    block = memory, -address(memory) % LINE
    _blocks[:0] = [block] * (size <= MOST_BYTES)
    return block


def _beside(size: int) -> list[Block]:
    """The blocks to keep beside a new one. Idle ones make room, so as not to add to the peak."""
    kept, owed, room = [], size, MOST_BYTES - size
    for block in _blocks[: _MOST_BLOCKS - 1]:
        if owed > 0 and _idle([block], block[0].size, _UNUSED):
            owed -= block[0].size
        elif (room := room - block[0].size) >= 0:
            kept.append(block)
    return kept
