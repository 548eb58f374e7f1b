"""What the error functions promise beyond their error bounds."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put


@pytest.fixture(params=["float32", "float64"])
def x(request):
    return samples.mixed(np.random.default_rng(0), [request.param], 50_000, [(-7, 7)])[0]


def test_erf_is_odd(x, device):
    floats.assert_same(get(gm.erf(put(-x, device))), -get(gm.erf(put(x, device))))


def test_erf_never_exceeds_1_and_erfc_stays_between_0_and_2(x, device):
    assert not (abs(get(gm.erf(put(x, device)))) > 1).any()
    assert not (abs(get(gm.erfc(put(x, device))) - 1) > 1).any()


@pytest.mark.parametrize(("name", "start"), [("float32", 4), ("float64", 6)])
def test_the_limits_are_reached_exactly(name, start, device):
    x = np.array([start, start + 0.25, 1e30, np.inf], name)
    floats.assert_same(get(gm.erf(put(x, device))), np.ones(4, name))
    floats.assert_same(get(gm.erfc(put(-x, device))), np.full(4, 2, name))
    x = np.array([0.0, -0.0, 28, np.inf], name)
    floats.assert_same(get(gm.erfc(put(x, device))), np.array([1, 1, 0, 0], name))
