import itertools

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put

EXTREMA = ["maximum", "minimum", "fmax", "fmin"]


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "float64"])
@pytest.mark.parametrize("name", EXTREMA)
def test_extrema_are_commutative_and_associative_in_their_bits(name, dtype, device):
    values = samples.special(dtype)
    x, y, z = (put(grid.ravel(), device) for grid in np.meshgrid(values, values, values))
    f = gm.functions[name]
    floats.assert_same(get(f(x, y)), get(f(y, x)))
    floats.assert_same(get(f(f(x, y), z)), get(f(x, f(y, z))))


@pytest.mark.parametrize("name", EXTREMA)
def test_complex_extrema_order_the_signs_of_zeros_only_to_break_a_tie(name, device):
    zeros = [complex(*parts) for parts in itertools.product([-0.0, 0.0], repeat=2)]
    ascending = np.array([complex(0.0, -1), *zeros, complex(-0.0, 1)], "complex64")
    i, j = np.indices((len(ascending),) * 2).reshape(2, -1)
    result = gm.apply(name, put(ascending[i], device), put(ascending[j], device))
    floats.assert_same(get(result), ascending[getattr(np, name)(i, j)])


def test_clip_lets_the_upper_bound_win_and_keeps_a_nan_from_any_operand(device):
    x, low, high = np.array([[5, 7, 2], [np.nan, 0, 1], [5, np.nan, 1], [5, 0, np.nan]]).T
    result = gm.clip(put(x, device), put(low, device), put(high, device))
    floats.assert_same(get(result), np.array([2, np.nan, np.nan, np.nan]))
