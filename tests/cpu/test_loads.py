"""The vector loads of operands that are not contiguous."""

import sys

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, processes, samples, trees


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32", "complex64", "complex128"])
@pytest.mark.parametrize(("step", "kind"), [(-1, "reversed"), (2, "alternate")])
def test_reversed_and_alternate_elements_of_every_count(step, kind, dtype):
    whole = samples.ordinary(np.random.default_rng(0), dtype, 600)[::step]
    assert kind in gm.copy.explain(whole)
    for count in range(1, 300):
        floats.assert_same(gm.copy(whole[:count]), whole[:count].copy())


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "float64"])
def test_short_rows_of_every_length_are_reduced_side_by_side(dtype):
    rng = np.random.default_rng(0)
    for length in range(2, 40):
        a = samples.ordinary(rng, dtype, (21, 41))[:, 1 : 1 + length]
        mask, x = rng.random(a.shape) < 0.5, gm.asarray(a)
        floats.assert_same(x.argmax(1).to_numpy(), a.argmax(1))
        leaves = np.where(mask, a, 0).astype(a.sum().dtype)
        floats.assert_same(x.sum(1, where=mask).to_numpy(), trees.tree(np.add, leaves))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float32", "complex128"])
def test_many_short_rows_are_updated_in_place_and_nothing_beside_them(dtype):
    rng = np.random.default_rng(0)
    row, column = samples.ordinary(rng, dtype, 70), samples.ordinary(rng, dtype, (256, 1))
    for length in (2, 3, 9, 16, 37, 70):
        expected = samples.ordinary(rng, dtype, (256, 72))
        x = gm.asarray(expected.copy())
        for each in (expected, x):
            each[:, 1 : 1 + length] += row[:length]
            each[:, 1 : 1 + length] += column
        floats.assert_same(x.to_numpy(), expected)


def test_many_short_rows_are_read_at_any_spacing():
    a = np.random.default_rng(0).integers(9, size=(256, 12))
    x, picks = gm.asarray(a), np.array([3, 0, 11, 4, -2])
    for key in (slice(4, None, -1), slice(1, 11, 2), picks):
        floats.assert_same((-x[:, key]).to_numpy(), -a[:, key])
    assert "whole rows" not in gm.negative.explain(x[:9, :3])
    assert "whole rows" in gm.negative.explain(x[:, :3])


@pytest.mark.parametrize(("dtype", "length"), [("uint8", 75), ("float32", 9), ("complex128", 21)])
def test_many_rows_are_gathered(dtype, length):
    rng = np.random.default_rng(0)
    table, picks = samples.ordinary(rng, dtype, (50, 2 * length)), rng.integers(-50, 50, 2100)
    for columns in (slice(length), slice(None, None, -2)):
        x, index = gm.asarray(table)[:, columns], gm.asarray(picks.copy())
        for _ in range(2):  # the second time, the kernel checks the indices
            floats.assert_same(x[index].to_numpy(), table[picks, columns])
        index[-1] = 50
        with pytest.raises(IndexError, match="index 50 is out of bounds"):
            x[index]


def test_dense_and_sparse_stretches_of_a_mask_keep_their_order():
    rng = np.random.default_rng(0)
    for last in (0.9, 0):
        mask = rng.random(3000) < np.repeat([0.9, 0.1, 1, 0.5, last], 600)
        a, flags = rng.normal(size=6000)[::2], gm.asarray(mask)
        floats.assert_same(gm.asarray(a)[flags].to_numpy(), a[mask])
        floats.assert_same(np.nonzero(flags)[0].to_numpy(), np.flatnonzero(mask))


def test_many_columns_are_gathered():
    a = np.random.default_rng(0).normal(size=(300, 120))
    for picks in (np.arange(-40, 40, 3), a[0] > 0):
        floats.assert_same(gm.asarray(a)[:, picks].to_numpy(), a[:, picks])


@pytest.mark.parametrize("odd", [1.0, np.nan])
def test_the_first_extremum_is_found_where_rounds_overlap(odd):
    for length in (129, 150, 191):
        a = np.where(np.arange(length) >= np.arange(length)[:, None], odd, 0.5)
        floats.assert_same(gm.asarray(a).argmax(1).to_numpy(), np.arange(length))
        a = np.where(np.eye(length, dtype=bool), odd, 0.5)
        floats.assert_same(gm.asarray(a).max(1).to_numpy(), np.full(length, odd))


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
def test_no_load_strays_past_either_end_of_an_array():
    code = """
        import ctypes, mmap, numpy as np, gumathpy as gm
        page = mmap.PAGESIZE
        memory = np.frombuffer(mmap.mmap(-1, 3 * page), "float32")
        for start in (0, 2 * page):
            address = ctypes.c_void_p(memory.ctypes.data + start)
            assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0) == 0
        x = memory[page // 4 : page // 2]
        x[:] = np.arange(x.size)
        views = 0
        for count in range(1, 130):
            for end in (x[:count], x[-count:]):
                for view in (end, end[::-1], end[::2], end[(count + 1) % 2 :: 2], end[::3]):
                    assert (gm.negative(view) == -view).all()
                    assert gm.maximum.reduce(view) == view.max()
                    views += 1
        for length in range(2, 40):
            for end in (x[: 11 * length], x[-11 * length :]):
                rows = end.reshape(11, length)
                assert (gm.add.reduce(rows, axis=1) == rows.sum(1)).all()
        for end in (x[:768], x[-768:]):
            rows = end.reshape(256, 3)
            assert (gm.add(rows, x[-3:]) == rows + x[-3:]).all()
        print(views)
    """
    assert processes.run(code).split() == ["1290"]
