"""Work on all pairs, with enough leaves for a GPU to take them in tiles."""

import numpy as np
import pytest

import gumathpy as gm
from bench.programs import classic
from gumathpy.cpu import pool
from tests import floats
from tests.devices import get, put
from tests.memory import peak_bytes


def manhattan(a, b):
    return abs(a[:, None] - b).sum(-1)


def shortest_paths(a, b):
    return (a[:, :, None] + b.T).min(1)


def nearest(a, b):
    return ((a[:, None, :3] - b[:, :3]) ** 2).sum(2).argmin(1)


def density(a, b):
    return np.exp(-((a.reshape(-1, 1) - b[:, 0]) ** 2)).mean(1)


def forces(a, b):
    return classic.nbody(np, a.reshape(-1)[:6147].reshape(-1, 3), b.reshape(-1)[:2049])


def batched(a, b):
    return (a[:198].reshape(2, 99, 1, -1) * b[::-1]).max(-1)


def two_axes_of_leaves(a, b):
    return (a[:, None, None, 1:] * b[:128].reshape(32, 4, -1)[..., :-1]).sum((2, 3))


def accumulated(a, b):
    total = np.outer(a[:, 0], b[:, 0])
    total += manhattan(a, b)
    return total


def gaussian_kernel(a, b):
    return np.exp(-((a[:, None, :5] - b[:, :5]) ** 2).sum(-1))


def batched_distances(a, b):
    a, b = a[:, :6].reshape(-1, 2, 3).swapaxes(0, 1), b[::-1, :6].reshape(-1, 2, 3).swapaxes(0, 1)
    return ((a[:, :, None] - b[:, None]) ** 2).sum(-1)


def long_rows(a, b):
    return (a[:130, :1] * b.reshape(-1)).sum(1)


@pytest.mark.parametrize(
    ("dtype", "rows", "columns", "length"),
    [("float32", 256, 1024, 64), ("float32", 203, 1001, 37), ("float64", 1301, 135, 50)],
)
@pytest.mark.parametrize(
    "function",
    [
        *(manhattan, shortest_paths, nearest, density, forces, batched),
        *(two_axes_of_leaves, accumulated, gaussian_kernel, batched_distances, long_rows),
    ],
)
def test_all_pairs_give_the_bits_of_plain_calls(function, dtype, rows, columns, length, device):
    rng = np.random.default_rng(0)
    a, b = (rng.random((n, length)).astype(dtype) for n in (rows, columns))
    found = get(gm.jit(function)(put(a, device), put(b, device)))
    floats.assert_same(found, get(function(put(a, "cpu"), put(b, "cpu"))))
    expected = function(a, b)
    np.testing.assert_allclose(found, expected, 0, 1e-4 * abs(expected).max())


@pytest.mark.parametrize("dtype", ["int8", "float16", "int64", "complex64"])
def test_a_broadcast_array_is_reduced_as_its_copy_is(dtype, device):
    row = (np.random.default_rng(0).random(4099) * 4).astype(dtype)
    x = np.broadcast_to(put(row, device), (1030, 4099))
    for reduce in (np.sum, np.argmax, np.cumsum):
        floats.assert_same(get(reduce(x, 1)), get(reduce(x.copy(), 1)))
    floats.assert_same(get(x.sum(0)), get(x.copy().sum(0)))


def test_strided_sliding_windows_are_not_copied_for_a_bank_of_filters(monkeypatch):
    monkeypatch.setattr(pool, "LEAST_BYTES", 1 << 60)  # which would hide a temporary

    @gm.jit
    def filtered(x, filters):
        return (np.lib.stride_tricks.sliding_window_view(x[:, 0], 500)[:, None] * filters).sum(-1)

    x, filters = (put(np.ones(shape), "cpu") for shape in ((4000, 2), (16, 500)))
    assert peak_bytes(lambda: filtered(x, filters)) < 2 * filtered(x, filters).nbytes
