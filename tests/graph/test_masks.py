"""Selections by a mask, which a scope counts only if their length is needed."""

import textwrap
import threading

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put

RNG = np.random.default_rng(0)
HOSTS = RNG.normal(size=5000), RNG.normal(size=5000), RNG.normal(size=(5000, 3))

UNCOUNTED = [
    "y[x > 0] = np.sqrt(x[x > 0]) + 1",
    "m = x > 0; x[m] *= -2; y[m] += x[m]",
    "m = x > 0; s = x[m]; x[:] = 7; y[m] = s",
    "m = x > 0; m[m] = y[m] > 0; y[m] = 3",
    "m = x > 0; y[m] = np.where(y[m] < 0, np.clip(x[m], 0, 1), 2).astype('float32')",
    "m = x > 0; p[m] = p[m] * x[m, None] - p[0]",
    "p[x > 0, :] = 2",
    "p[x > 0] = p[1]",
    "m = x > 0; q = p.T; q[1, m] = 1 - q[2, m]; p[m, 0] = y[m]",
    "p[x > 0] = [1, 2, 3]",
    "i = np.where(x > 0); y[i] = np.log(x[i]); x[i] = 0; y[i] += x[i]",
    "i = np.flatnonzero(x > 0); p[i, 1] = i * y[i]; p[i] *= 2",
    "i, j = np.nonzero(p > 0); p[i, j] = j - p[i, j]",
    "m = x > 99; y[m] = abs(x[m]) ** 2",
    "m = x > 0; c = x[:1].reshape(()).copy(); s = x[m] / c; c[...] = 0; y[m] = s",
]
UNCOUNTED += [
    "m = gm.asarray(np.arange(5000) % 3 == 0, device=x.device); return x[m].sum()",
    "m = gm.arange(5000, device=x.device) % 3 == 0; return np.cumsum(x[m])",
]
COUNTED = [
    "return x[x > 0] * 2",
    "m = x > 0; i = np.nonzero(m)[0]; m[:] = False; y[i - 1] = x[i]; return i",
    "i, j = np.nonzero(p[:3] > 0); p[j, i] = p[i, j]",
    "i, j = np.nonzero(p > 0); return p[i, 0] + x[j]",
    "i = np.nonzero(x[:99] > 0); y[i] = x[i]",
    "m = x > 0; s = x[m] + y[m]; x[:] = 7; m[:] = False; return s",
    "s = x[x > 0]; t = s; s += 1; u = t * 2; t[0] = 5; return np.concatenate([s, u])",
    "m = x > 0; s = x[m]; m = m[::-1]; y[m] = s",
    "m = x > 0; s = x[m]; m[:] = m[::-1]; y[m] = s",
    "m = x > 0; y[m] = x[m] - x[m].mean()",
    "m = x > 0; y[m] = np.cumsum(x[m] + 1)",
    "m = x > 0; y[m] = x[m] * np.arange(len(x[m]))",
    "m = x > 0; y[m] = gm.square(x[m])",
    "y[x > 0] = x[x == x.max()]",
    "m = x > 0; return x[m] @ p[m]",
    "m = x > 0; return x[m][:5] * p[m, None][:2, :, :1]",
    "m = x > 0; s = x[m]; n = float(y.max()); y[m] = s + n",
    "return x[x > 0, None, None] * p[:4].T",
    "m = x > 0; s = x[m, None, None] + np.ones((3, 4)).T; s += 1; return s",
    "m = x > 0; s = x[m]\nfor _ in range(300): s = s + 1\ny[m] = s",
]


def compiled(source):
    names = {"np": np, "gm": gm, "__name__": "masks"}
    exec(f"def f(x, y, p):\n{textwrap.indent(source, '    ')}", names)
    return names["f"]


def in_scope(function):
    return gm.fusion()(function)


def outcome(function, arrays):
    result = function(*arrays)
    return [x for x in (result, *arrays) if x is not None]


def check(function, device):
    """Against NumPy, and to the bit against plain calls; a replay gets other values."""
    jitted = gm.jit(function)
    for sign, variant in ((1, in_scope(function)), (1, jitted), (-1, jitted)):
        expected = outcome(function, [sign * x for x in HOSTS])
        plain, fused = (
            outcome(f, [put(sign * x, device) for x in HOSTS]) for f in (function, variant)
        )
        for ours, same, theirs in zip(fused, plain, expected, strict=True):
            assert type(ours) is gm.Array
            assert ours.strides == same.strides
            floats.assert_same(get(ours), get(same))
            np.testing.assert_allclose(get(ours), theirs, 1e-9, 1e-9)
    return jitted.explain(*(put(x, device) for x in HOSTS))


@pytest.mark.parametrize("source", UNCOUNTED)
def test_what_goes_back_through_its_mask_is_replayed(source, device):
    assert not check(compiled(source), device).not_replayed


@pytest.mark.parametrize("source", COUNTED)
def test_any_other_use_gets_the_elements_as_they_were(source, device):
    assert check(compiled(source), device).not_replayed


def test_a_piecewise_function_is_one_kernel(device):
    source = "m = x < 0; y[m] = 1 - x[m] ** 2; y[~m] = np.sqrt(x[~m]); y[x > 1] *= 2"
    assert len(check(compiled(source), device).kernels) == 1


@pytest.mark.parametrize("source", ["x[y] = x[y] ** 1.5", "p[y] = 0"])
def test_much_work_under_a_sparse_mask_is_gathered(source):
    x, p = gm.asarray(abs(HOSTS[0])), gm.zeros((5000, 40))
    for least, is_sparse in ((0, False), (2.5, True)):
        plan = gm.jit(compiled(source)).explain(x, gm.asarray(HOSTS[1] > least), p)
        assert bool(plan.not_replayed) == is_sparse


def test_a_selection_that_is_gathered_is_not_copied_first(device):
    plan = check(compiled("return (x[x > 0] * 2).sum()"), device)
    assert sum(kernel.written for kernel in plan.kernels) < HOSTS[0].nbytes / 4


@pytest.mark.parametrize(
    "source",
    [
        "y[x > 0] = x[x > 1]",
        "p[x > 0] = x[x > 0]",
        "p[x > 0] = y[:2]",
        "p[x > 0] + y[:2]",
        "x[x > 0] << 1",
        "p[x > 0] = 'a'",
        "x[:9][np.nonzero(x > 0)]",
        "s = (x > 0).astype(int)[x > 0]; s += 0.5",
        "x[x[1:] > 0]",
        "p[9999, p[0] > 0]",
        "p[x > 0, 1.5:] = 1",
        "x[(x > 0) * 9999 + 5000]",
        "np.broadcast_to(x, x.shape)[x > 0] = y[x > 0]",
    ],
)
def test_an_error_is_the_plain_one(source, device):
    function, errors = compiled(source), []
    for variant in (function, in_scope(function), gm.jit(function)):
        with pytest.raises((TypeError, ValueError, IndexError)) as caught:
            variant(*(put(x, device) for x in HOSTS))
        errors.append((caught.type, str(caught.value)))
    assert len(set(errors)) == 1


def test_a_selection_outlives_an_error_and_goes_to_another_thread(device):
    x, found = put(HOSTS[0], device), []

    @gm.fusion()
    def fail():
        first = x[x > 0] + 1
        other = threading.Thread(target=lambda: found.append(first * 2))
        other.start()
        other.join()
        found.append(-x[x < 0])
        raise KeyError

    with pytest.raises(KeyError):
        fail()
    x[:] = 0
    floats.assert_same(get(found[0]), (HOSTS[0][HOSTS[0] > 0] + 1) * 2)
    floats.assert_same(get(found[1]), -HOSTS[0][HOSTS[0] < 0])


def test_a_traced_function_can_be_the_first_to_need_a_length(device):
    def shifted(x, y):
        kept = [y[x > 0]]
        return gm.ufunc(lambda a: a + len(kept[0]))(x), kept[0]

    for variant in (in_scope(shifted), *[gm.jit(shifted)] * 2):
        for x in (HOSTS[0], -HOSTS[0]):
            total, kept = variant(put(x, device), put(HOSTS[1], device))
            floats.assert_same(get(total), x + (x > 0).sum())
            floats.assert_same(get(kept), HOSTS[1][x > 0])


def test_a_length_that_another_thread_needs_stops_a_replay(device):
    @gm.jit
    def count(x):
        kept, found = x[x > 0], []
        gm.ones(5000, device=x.device).sum().item()  # nothing is pending after this
        other = threading.Thread(target=lambda: found.append(len(kept)))
        other.start()
        other.join()
        return found[0]

    for x in (HOSTS[0], -HOSTS[0]):
        assert count(put(x, device)) == (x > 0).sum()


@pytest.mark.parametrize(
    "selection",
    [
        "np.lib.stride_tricks.sliding_window_view(x, 1000)[x[999:] == x[999:].max()]",
        "np.broadcast_to(y, (5000, 5000))[x == x.max()]",
        "x[x == x.max(), None] * y",
    ],
)
def test_a_few_rows_of_a_huge_view_take_little_memory(selection, device):
    plan = check(compiled(f"s = {selection}; n = float(y.max()); return s + n"), device)
    assert sum(kernel.written for kernel in plan.kernels) < 10 * HOSTS[0].nbytes


def test_a_selection_gives_array_as_its_class(device):
    x = put(HOSTS[0], device)
    with gm.fusion():
        assert x[x > 0].__class__ is gm.Array


def test_another_thread_leaves_alone_the_selections_that_the_scope_is_using(device):
    x = put(HOSTS[0], device)
    with gm.fusion():
        given, kept = x[x > 0], x[x < 0]
        other = threading.Thread(target=len, args=(given,))
        other.start()
        other.join()
        assert type(given) is gm.Array
        assert type(kept) is not gm.Array
        x[:] = 0
    floats.assert_same(get(given), HOSTS[0][HOSTS[0] > 0])
    floats.assert_same(get(kept), HOSTS[0][HOSTS[0] < 0])
