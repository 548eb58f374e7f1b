"""Indexing under `fusion` and `jit`, and indices whose range is known."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.array.shortcuts import install
from gumathpy.graph.ranges import is_within
from gumathpy.ufuncs import bounds
from tests import floats
from tests.devices import get, put
from tests.graph.test_jit import counted
from tests.graph.test_planning import explained

MANY = 3000
"""More indices than a CPU hands to NumPy."""


@pytest.fixture
def checks(monkeypatch):
    """Grows each time that indices are read to be checked."""
    seen, greatest = [], bounds.greatest
    monkeypatch.setattr(bounds, "greatest", lambda *a, **k: seen.append(a) or greatest(*a, **k))
    return seen


KNOWN = {
    "argsort": lambda x, i: np.argsort(x)[::-1],
    "argmax": lambda x, i: x.reshape(-1, 2).argmax(1),
    "arange": lambda x, i: gm.arange(-len(x), len(x), 2, device=x.device),
    "nonzero": lambda x, i: np.nonzero(x >= 0)[0],
    "top_k": lambda x, i: gm.top_k(x, MANY)[1],
    "remainder": lambda x, i: i % len(x),
    "clip": lambda x, i: np.clip(i, -9, 9),
}


@pytest.mark.parametrize("make", KNOWN.values(), ids=KNOWN)
def test_an_index_whose_range_is_known_is_not_checked(make, checks, device):
    rng = np.random.default_rng(0)
    x = put(a := rng.random(2 * MANY), device)
    indices = make(x, put(rng.integers(-99_999, 99_999, MANY + 1), device))
    assert is_within(indices, len(x))
    floats.assert_same(get(x[indices]), a[get(indices.copy())])
    assert not checks
    with pytest.raises(IndexError):
        x[:1][indices]


def add_99(i):
    i += 99


def add_99_fused(i):
    with gm.fusion():
        i += 99


WRITES = {
    "in place": add_99,
    "fused": add_99_fused,
    "replayed": gm.jit(add_99),
    "element": lambda i: i.__setitem__(5, 99),
    "slice": lambda i: add_99(i[: np.random.randint(2, 999)]),
    "out": lambda i: np.add(i, 99, out=i),
    "scan": lambda i: np.cumsum(i + 1, out=i),
    "indices": lambda i: i.__setitem__([1, 2], 99),
    "by an array": lambda i: i.__setitem__(gm.asarray([1]), gm.asarray([99])),
    "at": lambda i: np.add.at(i, [1], 99),
    "replayed at": gm.jit(lambda i: np.add.at(i, [1], 99)),
    "bytes": lambda i: i.view("u1").fill(1),
    "another library": lambda i: i.unwrap().fill(99),
    "random": lambda i: np.copyto(i, gm.random.Generator(0, i.device).integers(50, 99, MANY)),
    "product": lambda i: np.matmul(i[:4].reshape(2, 2) + 9, i[4:6] + 9, out=i[6:8]),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_an_index_is_checked_once_and_again_after_a_write(write, checks, device):
    install()
    x = put(np.arange(9.0), device)
    for _ in range(3):  # later calls take quicker paths
        indices = put(np.arange(MANY) % 9, device).copy()
        total = x[indices].sum()
        assert is_within(indices, 9)
        checks.clear()
        assert x[indices[::-1]].sum() == total
        assert not checks
        write(indices)
        with pytest.raises(IndexError, match=r"index \d+ is out of bounds for axis 0 with size 9"):
            x[indices]


def test_a_replay_checks_its_own_indices(device):
    function, runs = counted(lambda x, i: x[i] + x[:5][i])
    x, good = put(np.arange(9.0), device), put(np.arange(MANY), device) % 3
    floats.assert_same(get(function(x, good)), np.arange(MANY) % 3 * 2.0)
    for bad in (9, 5):
        with pytest.raises(IndexError, match=f"index {bad} is out of bounds"):
            function(x, good * 0 + bad)
    assert len(runs) == 1


def test_the_position_of_an_extreme_replays(device):
    def pop(x):
        largest = x[i := x.argmax()]
        x[i] = 0
        return largest

    (function, runs), x = counted(pop), put(np.array([3.0, 9, 1, 7]), device)
    assert [function(x).item() for _ in range(4)] == [9, 7, 3, 1]
    assert len(runs) == 1


def program(x, i):
    old = x * 2
    y = np.zeros_like(x)
    np.add.at(y, i % 7, x[i % 40] + 1)
    x[i % 40] = x[::-1][: len(i)]
    x[3:] += y[:-3]
    np.maximum.at(x[::2], (i % 20)[::-1], old[: len(i)])
    i[i % 30] = i[::-1]
    rows = x.reshape(8, 5)
    rows[i % 8, i % 5] = np.sort(old)[: len(i)]
    return old + x, y, np.add.reduceat(x, np.sort(i % 40))


def test_scatters_are_nodes_of_one_plan(checks, device):
    (function, runs), rng = counted(program), np.random.default_rng(0)
    for run in (program, gm.fusion()(program), function, function):
        a, b = rng.integers(99, size=40) * 1.0, rng.integers(-99, 99, 30)
        x, i = put(a, device), put(b, device)
        for found, expected in zip((*run(x, i), x, i), (*program(a, b), a, b), strict=True):
            floats.assert_same(get(found), expected)
    assert len(runs) == 1


def test_a_scatter_does_not_run_what_is_pending(device):
    x, i = put(np.arange(9.0), device), put(np.arange(20), device)
    with gm.fusion():
        y = x + 1
        np.add.at(y, i % 9, 1.0)
        y[i % 2] = 0
        assert y._buffer.graph is not None
    assert y.tolist() == [0, 0, 5, 6, 7, 8, 9, 10, 11]


def test_a_gather_fuses_with_its_indices_and_its_user(device):
    x, i = put(np.arange(9.0), device), put(np.arange(MANY), device)
    assert len(explained(lambda x, i: x[(i * 7 + 1) % 9] * 2 + i, x, i).kernels) == 1
