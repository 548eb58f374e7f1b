"""The memory of large CPU arrays is used again, but never while anything can reach it."""

import numpy as np

import gumathpy as gm
from gumathpy.cpu import pool


def address(x):
    return x.unwrap().ctypes.data


def test_a_freed_block_is_used_again():
    x = gm.ones(1 << 17)
    first = address(x + 1)
    assert address(x + 2) == first


def test_a_numpy_view_keeps_its_block():
    x = gm.ones(1 << 17)
    kept = np.asarray(x + 1)[5:]
    others = [x + 2 for _ in range(3)]
    assert (kept == 2).all()
    assert not any(np.shares_memory(kept, other.unwrap()) for other in others)


def test_the_idle_blocks_are_bounded(monkeypatch):
    monkeypatch.setattr(pool, "MOST_BYTES", 4 << 20)
    x = gm.ones(1 << 17)
    arrays = [x + n for n in range(12)]
    arrays.clear()
    assert 0 < sum(block.size for block, _ in pool._blocks) <= 4 << 20
