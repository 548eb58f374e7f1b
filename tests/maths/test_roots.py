"""What the error bounds leave open in cbrt and hypot."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])


def scaled(numbers, exponents, dtype):
    return np.ldexp(np.asarray(numbers, dtype)[:, None], exponents).ravel()


def test_cbrt_of_a_cube_is_exact_at_every_scale(dtype, device):
    info = np.finfo(dtype)
    roots = np.arange(-255, 256)
    exponents = np.arange((info.minexp - info.nmant) // 3 + 1, info.maxexp // 3 - 7)
    cubes = put(scaled(roots**3, 3 * exponents, dtype), device)
    floats.assert_same(get(gm.cbrt(cubes)), scaled(roots, exponents, dtype))


def test_hypot_of_a_pythagorean_triple_is_exact_at_every_scale(dtype, device):
    info = np.finfo(dtype)
    m, n = np.random.default_rng(0).integers(1, 2000, (2, 50))
    exponents = np.arange(info.minexp - info.nmant, info.maxexp - 22)
    x, y, z = (scaled(side, exponents, dtype) for side in (m**2 - n**2, 2 * m * n, m**2 + n**2))
    floats.assert_same(get(gm.hypot(put(x, device), put(y, device))), z)


def test_hypot_ignores_order_and_signs(dtype, device):
    x, y = samples.mixed(np.random.default_rng(0), [dtype, dtype], 2000)
    swapped = gm.hypot(put(-y, device), put(x, device))
    floats.assert_same(get(swapped), get(gm.hypot(put(x, device), put(y, device))))


def test_zero_is_the_identity_of_hypot(dtype, device):
    (x,) = samples.mixed(np.random.default_rng(0), [dtype], 2000)
    assert gm.hypot.identity == 0
    floats.assert_same(get(gm.hypot(put(x, device), put(np.zeros_like(x), device))), abs(x))
