"""From its second call, a `scheduled` routine's launches are repeated without it."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.graph.schedules import scheduled
from tests.devices import get, put


def counted(routine):
    calls = []
    return scheduled(lambda *arguments: (calls.append(1), routine(*arguments))[1]), calls


def many_temporaries(x, y, count):
    total, kept = x + y, []
    for i in range(count):
        kept.append(np.tile(total, 1 + i % 3) * i)
        total = total * 0.5 + kept[i // 2][: len(x)]
    return total, [total[::-1], kept[1][2:]]


def test_each_call_has_its_own_values_and_results(device):
    routine, calls = counted(many_temporaries)
    data = np.random.default_rng(0).standard_normal(400)
    x, starts = put(data, device), range(0, 80, 16)
    results = [routine(x[i : i + 101], x[i + 48 : i + 250 : 2], 9) for i in starts]
    assert len(calls) == 2
    for i, (total, views) in zip(starts, results):
        expected = many_temporaries(data[i : i + 101], data[i + 48 : i + 250 : 2], 9)
        for found, truth in zip([total, *views], [expected[0], *expected[1]]):
            np.testing.assert_array_equal(get(found), truth)
        total[0] = 7
        assert views[0][-1] == 7


def overlapping(x):
    y = x + 1
    y[1:] += y[:-1]
    return y


@pytest.mark.parametrize(
    "routine", [overlapping, lambda x: x * float(x[0]), lambda x: x[:0] + 1, lambda x: x + [1] * 5]
)
def test_what_cannot_be_repeated_runs_as_it_is(routine, device):
    repeated = scheduled(routine)
    for x in np.arange(20.0).reshape(4, 5):
        np.testing.assert_array_equal(get(repeated(put(x, device))), routine(x))


def test_a_scope_sees_the_calls(device):
    routine, x = scheduled(lambda x: (x * x + x)[::-1]), put(np.arange(5.0), device)
    for _ in range(3):
        routine(x)
    np.testing.assert_array_equal(get(gm.grad(lambda x: routine(x).sum())(x)), [1, 3, 5, 7, 9])
    np.testing.assert_array_equal(get(gm.jit(routine)(x)), [20, 12, 6, 2, 0])
