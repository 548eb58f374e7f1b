"""Large blocks of memory that arrays have finished with, kept for the next arrays.

A fresh block costs a page fault for each of its pages, which takes longer than most kernels do.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from ..plan.shapes import Shape, Strides
from ..plan.views import address

LEAST_BYTES = 1 << 18
"""The C library keeps smaller blocks itself."""
MOST_BYTES = 512 << 20
_MOST_BLOCKS = 32
_LINE = 64

_idle: deque[NDArray[np.uint8]] = deque(maxlen=_MOST_BLOCKS)
"""The latest last. It has no lock, as a finaliser may run anywhere: each step on it is atomic."""


class _Lease:
    """The owner of an array's memory. The block goes back when the last view of it dies."""

    def __init__(self, block: NDArray[np.uint8], size: int) -> None:
        start = address(block) + -address(block) % _LINE
        self._block = block
        self.__array_interface__ = {"data": (start, False), "shape": (size,), "typestr": "|u1"}

    def __del__(self, idle: Any = _idle) -> None:
        idle.append(self._block)
        while sum([block.size for block in idle.copy()]) > MOST_BYTES and _oldest() is not None:
            pass


def array(dtype: DType, shape: Shape, strides: Strides) -> NDArray[Any]:
    """A new array, in a block that has been used before if there is one of about its size."""
    size = math.prod(shape) * dtype.itemsize
    # Eight sizes to an octave, so that an array wastes an eighth at most.
    step = 1 << (size.bit_length() - 4)
    wanted = -(-size // step) * step + _LINE
    if wanted > MOST_BYTES:
        _idle.clear()
        return np.ndarray(shape, dtype.numpy, strides=strides)
    block = _taken(wanted)
    if block is None:
        try:
            block = np.empty(wanted, np.uint8)
        except MemoryError:
            _idle.clear()
            block = np.empty(wanted, np.uint8)
    return np.ndarray(shape, dtype.numpy, np.asarray(_Lease(block, size)), 0, strides)


def _taken(size: int) -> NDArray[np.uint8] | None:
    """The latest idle block of that size. If there is none, others make room for a new one."""
    passed: list[NDArray[np.uint8]] = []
    while (block := _latest()) is not None and block.size != size:
        passed.append(block)
    freed = 0
    while block is None and passed and freed < size:
        freed += passed.pop().size
    _idle.extend(reversed(passed))
    return block


def _latest() -> NDArray[np.uint8] | None:
    try:
        return _idle.pop()
    except IndexError:
        return None


def _oldest() -> NDArray[np.uint8] | None:
    try:
        return _idle.popleft()
    except IndexError:
        return None
