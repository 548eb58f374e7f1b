"""Scatters, masks and segments, at the sizes where a device changes its method."""

import numpy as np
import pytest

from tests import float_modes, floats, samples, trees
from tests.devices import get, put

SIZES = [
    # The target's shape, and how many indices there are.
    ((9,), 40),
    ((300,), 20_000),
    ((70_000,), 50_001),
    ((900_000,), 3000),
    ((5000,), 8193),
    ((300, 3), 9000),
    ((40, 32), 3000),
    ((90_000, 4), 2000),
]


def scattered(dtype, shape, count):
    """A target, indices of which many repeat, and values."""
    rng = np.random.default_rng(0)
    indices = rng.integers(-shape[0], shape[0], count)
    indices[rng.random(count) < 0.3] = indices[0]
    indices[-(count // 5) :] = indices[: count // 5]
    a, b = (samples.ordinary(rng, dtype, each) for each in (shape, (count, *shape[1:])))
    return a, indices, b


@pytest.mark.parametrize(("shape", "count"), SIZES, ids=str)
def test_the_last_assignment_wins(shape, count, device):
    a, indices, b = scattered("float32", shape, count)
    x = put(a, device)
    x[put(indices, device)] = put(b, device)
    a[indices] = b
    floats.assert_same(get(x), a)


@pytest.mark.parametrize(
    ("name", "dtype", "shape", "count"),
    [
        *(("add", "float32", *size) for size in SIZES),
        *(("add", dtype, (300,), 20_000) for dtype in ("int8", "int32", "int64", "complex128")),
        ("subtract", "int64", (70_000, 2), 5000),
        ("maximum", "float32", (300,), 20_000),
        ("minimum", "int16", (300, 3), 9000),
        ("bitwise_xor", "uint64", (300,), 2000),
    ],
    ids=str,
)
def test_at_is_numpys_bit_for_bit(name, dtype, shape, count, device):
    a, indices, b = scattered(dtype, shape, count)
    getattr(np, name).at(x := put(a, device), put(indices, device), put(b, device))
    getattr(np, name).at(a, indices, b)
    floats.assert_same(get(x), a)


def test_several_indices_into_a_reversed_view_keep_their_order(device):
    rng = np.random.default_rng(0)
    x = put(a := rng.random((30, 5, 41)), device)
    i, j, b = rng.integers(-15, 15, (90, 1)), rng.integers(40, size=70), rng.random((90, 70, 5))
    for each, move in ((a, np.array), (x, lambda y: put(y, device))):
        key = move(i.astype("i1")), slice(None), move(j.astype("u2"))
        each[::-2, :, 1:][key] = move(b)
        np.add.at(each[::-2, :, 1:], key, move(b[0]))
        np.add.at(each[:, 0, 0], move(np.broadcast_to(i, (90, 70))), 0.1)
    floats.assert_same(get(x), a)


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
@pytest.mark.parametrize("ufunc", [np.add, np.subtract])
def test_a_few_sums_by_an_array_of_indices_are_those_by_a_list(ufunc, dtype, device):
    a, indices, b = scattered(dtype, (9,), 40)
    a[indices[0]] = b[0] = b[-8] = (np.finfo if "float" in dtype else np.iinfo)(dtype).max
    x, y = put(a, device), put(a, device)
    for value in (put(b, device), put(b[:1], device), put(b[1], device), -3, 2**40, 0.5):
        ufunc.at(x[::-1], put(indices, device), value)
        ufunc.at(y[::-1], indices.tolist(), value)
        floats.assert_same(get(x), get(y))
    with pytest.raises(IndexError, match="index 9"):
        ufunc.at(x, put([0, 9], device), 1)
    with pytest.raises(ValueError, match="broadcast"):
        ufunc.at(x, put([0, 1], device), put(b[:3], device))
    floats.assert_same(get(x), get(y))


@float_modes.needs_linux
@pytest.mark.parametrize("name", float_modes.MODES)
def test_a_few_sums_are_alike_in_any_floating_point_mode(name):
    a, b = np.array([5e-324, 1, 1]), np.array([5e-324, 1e-30, -1e-30])
    x, indices, y = (put(each, "cpu") for each in (a, [0, 1, 2], b))
    with float_modes.mode(name):
        np.add.at(x, indices, y)
    assert x.tolist() == [1e-323, 1, 1]


def test_a_nan_wins_in_maximum_at(device):
    x = put(np.array([-np.nan, 1, -0.0, -5], "f4"), device)
    np.maximum.at(x, [0, 1, 1, 2, 3], np.array([9, np.nan, 7, 0, -6], "f4"))
    floats.assert_same(get(x), np.array([np.nan, np.nan, 0, -5], "f4"))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize(("dtype", "shape"), [("float32", (2_200_003,)), ("complex128", (70, 131))])
def test_a_mask_keeps_elements_in_c_order(dtype, shape, share, device):
    rng = np.random.default_rng(0)
    a, mask = rng.random(shape).astype(dtype), rng.random(shape) < share
    x, flags = put(a, device), put(mask, device)
    floats.assert_same(get(x[flags]), a[mask])
    floats.assert_same(get(x.T[flags.T[::-1]]), a.T[mask.T[::-1]])
    for found, expected in zip(np.nonzero(flags), np.nonzero(mask), strict=True):
        floats.assert_same(get(found), expected)


def test_a_long_stretch_among_short_ones_is_the_documented_tree(device):
    a = samples.ordinary(np.random.default_rng(0), "float32", (90_000,))
    bounds = [*np.cumsum(np.arange(300)).tolist(), len(a)]
    expected = [trees.tree(np.add, a[i:j]) for i, j in zip(bounds, bounds[1:])]  # noqa: RUF007
    floats.assert_same(get(np.add.reduceat(put(a, device), bounds[:-1])), np.array(expected))


@pytest.mark.parametrize("stray", [300, -301, 2**40])
@pytest.mark.parametrize(
    ("name", "dtype", "shape", "count"),
    [
        ("add", "int32", (300,), 20_001),
        ("add", "int64", (300,), 20_001),
        ("subtract", "uint64", (300, 3), 2100),
        ("add", "float32", (300,), 3000),
        ("maximum", "int32", (300,), 1),
    ],
    ids=str,
)
def test_a_stray_index_leaves_the_target_as_it_was(name, dtype, shape, count, stray, device):
    rng = np.random.default_rng(0)
    a, b = (samples.ordinary(rng, dtype, each) for each in (shape, (count, *shape[1:])))
    indices = np.append(rng.integers(-300, 300, count - 1), stray)
    x, picks = put(a, device), put(indices, device).copy()
    for _ in range(2):
        with pytest.raises(IndexError, match=f"index {stray} is out of bounds"):
            getattr(np, name).at(x, picks, put(b, device))
        floats.assert_same(get(x), a)


def test_indices_that_a_scatter_overwrites_are_checked_again(device):
    x = put(np.arange(5000), device).copy()
    np.add.at(x, x, 1)
    with pytest.raises(IndexError, match="index 5000"):
        np.add.at(x, x, 1)
    floats.assert_same(get(x), np.arange(1, 5001))
