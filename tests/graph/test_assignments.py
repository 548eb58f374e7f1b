"""Runs of assignments to views, against NumPy: on integers every order gives the same values."""

import os

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.plan.form import Form
from gumathpy.plan.overlap import overlaps
from tests import floats
from tests.devices import get, peel_borders, put
from tests.graph.test_planning import explained

FIRST, COUNT = map(int, os.environ.get("GUMATHPY_TEST_PROGRAMS", "0,12").split(","))
SHAPE = 8, 10


def views(rng, count):
    """Keys that take boxes of one shape, most of them large."""
    steps = [1 if rng.random() < 0.8 else 2 for _ in SHAPE]
    spans = [n - int(rng.choice([0, 0, 1, 1, 2, n // 2, n - 1])) for n in SHAPE]
    starts = [[rng.integers(n - span + 1) for n, span in zip(SHAPE, spans)] for _ in range(count)]
    return [tuple(slice(i, i + n, k) for i, n, k in zip(at, spans, steps)) for at in starts]


def program(seed, *arrays):
    rng, arrays = np.random.default_rng(seed), [*arrays, arrays[0] * 3, np.zeros_like(arrays[0])]
    target = 0
    for _ in range(8):
        target = rng.integers(4) if rng.random() < 0.4 else target
        x, y, z = arrays[target], arrays[rng.integers(4)], arrays[rng.integers(4)]
        (a, b, c), kind = views(rng, 3), rng.integers(6)
        if kind < 3:
            x[a] += y[b] * 2
        elif kind == 3:
            x[a] = y[b] - z[c]
        elif kind == 4:
            arrays[target] = np.concatenate([y[:3] + 1, z[3:5], x[5:] * 2])
        else:
            arrays[target] = np.roll(y, 5, 1) + x
    return arrays[2 + seed % 2]


def sweep(seed, *arrays):
    """Lines of a square, which follow from other lines as in a recurrence."""
    rng = np.random.default_rng(seed)
    arrays = [x[:, :8] for x in arrays] + [arrays[0][:, :8] + 1]

    def line():
        x, i, kind = arrays[rng.integers(3) % (1 + seed % 3)], rng.integers(4), rng.integers(12)
        return x[i] if kind < 9 else (x[:, i], x[i, ::-1], x.diagonal()[::-1])[kind - 9]

    kept = line() + 1
    for _ in range(10):
        target, kind = line(), rng.integers(6)
        if not target.flags.writeable or kind == 0:
            kept = kept - target
        elif kind == 1:
            target[...] = line()[line() % 8]
        elif kind == 2:
            target += kept * line()[2]
        else:
            target[...] = line() * 2 - line()
    return np.concatenate([kept, arrays[2][1]])


def by_turns(seed, *arrays):
    """Arrays that are updated from each other, and now and then from themselves."""
    rng, arrays, kept = np.random.default_rng(seed), [*arrays, arrays[0] - 1], []
    for turn in range(7):
        x, y = arrays[turn % 2], arrays[rng.integers(3) if rng.random() < 0.2 else 1 - turn % 2]
        a, b, c = views(rng, 3)
        kept += [x[b] + y[c]] * (rng.random() < 0.2)
        x[a] = y[b] - y[c] + (x[a] if rng.random() < 0.3 else 1)
    return np.concatenate([x.ravel() for x in (*kept, arrays[2])])


@pytest.mark.parametrize("program", [program, sweep, by_turns])
@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_assignments_to_overlapping_views_give_numpys_values(seed, program, device, monkeypatch):
    if seed % 4 < 3:
        peel_borders(monkeypatch, device)
    hosts = list(np.random.default_rng(seed).integers(-9, 9, (2, *SHAPE)))
    arrays = [put(x.copy(), device) for x in hosts]
    result, expected = gm.jit(program)(seed, *arrays), program(seed, *hosts)
    for ours, theirs in zip([result, *arrays], [expected, *hosts]):
        floats.assert_same(get(ours), theirs)


def test_views_are_apart_only_if_numpy_says_so():
    rng, x, found = np.random.default_rng(0), np.zeros((6, 8, 10), "int16"), 0
    for _ in range(3000):
        keys = [
            tuple(
                slice(*sorted(rng.integers(n + 1, size=2)), rng.choice([1, 2, 3])) for n in x.shape
            )
            for _ in range(2)
        ]
        a, b = x[keys[0]], x[keys[1]][::-1].T
        forms = [Form("cpu", gm.dtypes.as_dtype(v.dtype), v.shape, v.strides) for v in (a, b)]
        if not overlaps(*forms, b.ctypes.data - a.ctypes.data):
            assert not np.shares_memory(a, b)
            found += np.may_share_memory(a, b)
    assert found > 50


def filtered(x):
    y = np.zeros_like(x)
    for k in range(8):
        y[k:] += (k + 1) * x[: len(x) - k]
    return y


def laplacian(x):
    y = 4 * x
    y[1:] -= x[:-1]
    y[:-1] -= x[1:]
    y[:, 1:] -= x[:, :-1]
    y[:, :-1] -= x[:, 1:]
    return y


def red_points(u):
    u[1:-1:2, 1:-1:2] = u[:-2:2, 1:-1:2] + u[2::2, 1:-1:2] + u[1:-1:2, :-2:2] + u[1:-1:2, 2::2]


def eliminated(a):
    a[1:, 1:] -= np.outer(a[1:, 0], a[0, 1:])


def columns(a):
    a[:, 0] = a[:, 4] * 2
    a[:, 1] = a[:, 5] + a[:, 0]
    a[:, 1] /= 3


def recurrence(y):
    for t in range(1, 6):
        y[t] += 0.5 * y[t - 1]


@pytest.mark.parametrize(
    "function", [filtered, laplacian, red_points, eliminated, columns, recurrence]
)
def test_these_take_one_pass(function, device):
    x = put(np.random.default_rng(0).random((64, 64)), device)
    assert len(explained(function, x).kernels) == 1


def test_each_row_of_a_stack_gets_a_kernel_with_no_tests(device):
    x = put(np.random.default_rng(0).random(1 << 15), device)
    (kernel,) = explained(lambda x: np.stack([x, x + 1, x * x, -x, x / 2]) * 3, x).kernels
    assert kernel.launches == 5
