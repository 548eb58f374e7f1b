"""`sort`, `argsort` and `top_k`, at the sizes where a device changes its method."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cpu import networks
from tests import floats
from tests.devices import get, put


def with_ties(dtype, shape):
    rng, dtype = np.random.default_rng(0), np.dtype(dtype)
    x = rng.integers(256, size=(*shape, dtype.itemsize), dtype="u1").view(dtype)[..., 0]
    if dtype.kind == "b":
        return x.view("u1") > 99
    ends = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max] if dtype.kind in "iu" else None
    pool = np.array(ends or [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1], dtype)
    return np.where(rng.random(shape) < 0.2, rng.choice(pool, shape), x)


def falling(x, axis):
    """Stable positions from the largest element down."""
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


LINES = [
    ("f4", (1,), 0),
    ("f8", (700,), 0),
    ("f4", (700, 3), 1),
    ("f4", (27, 7000), 0),
    ("f2", (3, 200, 2), 2),
    ("i1", (20, 13, 171), 1),
    ("?", (1600, 6), 1),
    ("f4", (5, 4096), 1),
    ("f4", (3, 8000), 1),
    ("f4", (70_001,), 0),
    ("f4", (4_000_003,), 0),
    ("f8", (1000, 9), 0),
    ("f8", (2, 20_000, 3), 1),
    ("i8", (3, 4000), 1),
    ("u4", (16_000,), 0),
    ("f2", (9, 100), 1),
    ("i1", (2, 30_000), 1),
    ("?", (40, 17), 1),
]


@pytest.mark.parametrize(("dtype", "shape", "axis"), LINES, ids=str)
def test_sorts_are_numpys_stable_ones(dtype, shape, axis, device):
    x = put(a := with_ties(dtype, shape), device)
    expected = np.take_along_axis(a, order := np.argsort(a, axis, kind="stable"), axis)
    floats.assert_same(get(np.argsort(x, axis)), order)
    floats.assert_same(get(np.sort(x, axis, kind="stable")), expected)
    np.testing.assert_array_equal(get(np.sort(x, axis)), expected, strict=True)


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_a_descending_sort_keeps_nan_last_and_ties_in_order(dtype, device):
    x, xp = put(a := with_ties(dtype, (3, 200)), device), gm.numpy
    order = np.argsort(-a if dtype == "f4" else ~a, kind="stable")
    floats.assert_same(get(xp.argsort(x, descending=True)), order)
    np.testing.assert_array_equal(get(xp.sort(x, descending=True)), np.take_along_axis(a, order, 1))


@pytest.mark.parametrize("shape", [(40_000,), (30, 2000)], ids=str)
def test_argsort_tells_apart_wide_keys_that_differ_in_their_last_bits(shape, device):
    rng = np.random.default_rng(0)
    a = rng.choice(rng.integers(-(2**63), 2**63 - 99, 50), shape) + rng.integers(99, size=shape)
    floats.assert_same(get(np.argsort(put(a, device))), np.argsort(a, kind="stable"))


@pytest.mark.parametrize(
    ("dtype", "shape", "axis", "k"),
    [
        ("f4", (6, 40), 1, 40),
        ("f4", (6, 40), 1, 0),
        ("f4", (7, 3000), 1, 5),
        ("f4", (7, 3000), 1, 600),
        ("f4", (4096 * 40 + 3,), 0, 128),
        ("f4", (2, 30_000), 1, 129),
        ("f8", (9000, 3), 0, 1),
        ("f8", (3, 9000), 1, 70),
        ("u1", (2, 600), 1, 100),
    ],
    ids=str,
)
def test_top_k_gives_ties_to_the_lowest_index(dtype, shape, axis, k, device):
    x = put(a := with_ties(dtype, shape), device)
    for largest, order in ((True, falling(a, axis)), (False, np.argsort(a, axis, kind="stable"))):
        values, indices = gm.top_k(x, k, axis, largest)
        floats.assert_same(get(indices), order := order.take(range(k), axis))
        floats.assert_same(get(values), np.take_along_axis(a, order, axis))


def test_top_k_takes_bfloat16_and_reversed_views(device):
    x = put(np.array([1, 3, -2, 3, 0.5], "f4"), device).astype("bfloat16")[::-1]
    values, indices = gm.top_k(x, 3)
    assert (values.dtype, values.tolist(), indices.tolist()) == (x.dtype, [3, 3, 1], [1, 3, 4])
    assert np.sort(x).tolist() == [-2, 0.5, 1, 3, 3]


def test_top_k_of_a_numpy_array_gives_numpy_arrays():
    values, indices = gm.top_k(np.array([2, 9, 4]), 2)
    assert type(values) is type(indices) is np.ndarray
    assert (values.tolist(), indices.tolist()) == ([9, 4], [1, 2])


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (ValueError, "k must be from 0 to 3", ([1, 2, 3], 4)),
        (ValueError, "got -1", ([1, 2, 3], -1)),
        (TypeError, "integer", ([1, 2, 3], 1.0)),
        (TypeError, "real numbers", ([1j], 1)),
        (np.exceptions.AxisError, "axis 1", ([1], 1, 1)),
        (np.exceptions.AxisError, "dimension 0", (5, 1)),
    ],
)
def test_top_k_names_what_it_refuses(error, message, arguments):
    with pytest.raises(error, match=message):
        gm.top_k(*arguments)


def test_a_few_hundred_distinct_elements_are_ranked(device):
    ranks = np.random.default_rng(0).permutation(700)
    floats.assert_same(get(np.argsort(put(ranks / 7, device)))[ranks], np.arange(700))


@pytest.mark.parametrize("length", range(2, networks.LONGEST + 1))
def test_the_network_sorts_lines_of_zeros_and_ones(length):
    """It then sorts any (Knuth's zero-one principle). All are tried up to a length of 16."""
    numbers = np.arange(1 << 16) * (1 if length <= 16 else 2_654_435_761)
    lines = numbers >> np.arange(length)[:, None] & 1
    for i, j in networks.comparisons(length):
        lines[i], lines[j] = lines[i] & lines[j], lines[i] | lines[j]
    assert (lines[1:] >= lines[:-1]).all()


@pytest.mark.parametrize("axis", [0, 1])
def test_the_median_of_many_short_lines(axis, device):
    x = np.random.default_rng(0).random((2400, 9)).swapaxes(1, axis)[::-1, ::-1]
    x[3, 4] = np.nan
    floats.assert_same(get(np.median(put(x, device), axis)), np.median(x, axis))


@pytest.mark.parametrize(("lines", "networks_made"), [(300, 0), (3000, 1)])
def test_a_network_is_compiled_only_for_enough_lines(lines, networks_made, monkeypatch):
    made, by_network = [], networks.by_network
    monkeypatch.setattr(networks, "by_network", lambda *x: made.append(x) or by_network(*x))
    np.sort(put(np.ones((lines, 11), "i2"), "cpu"))
    assert len(made) == networks_made
