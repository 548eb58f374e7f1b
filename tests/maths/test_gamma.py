"""What the gamma functions promise beyond their error bounds."""

import math

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put


@pytest.mark.parametrize(("name", "last"), [("float32", 14), ("float64", 23)])
def test_factorials_that_fit_are_exact(name, last, device):
    expected = np.array([math.factorial(n) for n in range(last)], name)
    floats.assert_same(get(gm.tgamma(put(np.arange(1, last + 1, dtype=name), device))), expected)


@pytest.mark.parametrize("name", floats.FLOATS)
def test_tgamma_has_the_poles_of_c(name, device):
    x = floats.narrow([0.0, -0.0, -1, -4, -60000, -np.inf, 172, np.inf], name)
    expected = [np.inf, -np.inf, np.nan, np.nan, np.nan, np.nan, np.inf, np.inf]
    floats.assert_same(get(gm.tgamma(put(x, device))), floats.narrow(expected, name))


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_tgamma_underflows_to_a_zero_of_its_own_sign(name, device):
    x = np.array([-190.5, -191.5, -1000.25, -1001.25], name)
    floats.assert_same(get(gm.tgamma(put(x, device))), np.array([-0.0, 0.0, -0.0, 0.0], name))


@pytest.mark.parametrize("name", floats.FLOATS)
def test_lgamma_is_plus_zero_at_its_zeros_and_plus_infinity_at_its_poles(name, device):
    x = floats.narrow([1, 2, 0.0, -0.0, -1, -4, -np.inf, np.inf], name)
    expected = floats.narrow([0.0, 0.0] + [np.inf] * 6, name)
    floats.assert_same(get(gm.lgamma(put(x, device))), expected)
