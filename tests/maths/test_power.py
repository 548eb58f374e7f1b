"""What `power` promises beyond its error bound."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put


def power(x, y, device):
    return get(gm.power(put(x, device), put(y, device) if isinstance(y, np.ndarray) else y))


@pytest.mark.parametrize("name", floats.FLOATS)
def test_a_square_has_the_bits_of_a_product_however_the_2_arrives(name, device):
    (x,) = samples.mixed(np.random.default_rng(0), [name], 5000)
    with np.errstate(all="ignore"):
        expected = floats.narrow(floats.widen(x) * floats.widen(x), name)
    for two in (2, 2.0, floats.narrow(2, name), floats.narrow(np.full(len(x), 2), name)):
        floats.assert_same(power(x, two, device), expected)


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_whole_powers_that_fit_are_exact(name, device):
    limit = 2 ** floats.FORMATS[name][0]
    cases = [(x, y, x**y) for x in range(-200, 200) for y in range(54) if abs(x) ** y <= limit]
    x, y, expected = np.array(cases, name).T
    floats.assert_same(power(x, y, device), expected)


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_every_power_of_two_is_exact(name, device):
    precision, top = floats.FORMATS[name]
    exponents = np.arange(2 - top - precision, top + 1)
    expected = np.ldexp(1.0, exponents).astype(name)
    floats.assert_same(power(np.array(2, name), exponents.astype(name), device), expected)
    floats.assert_same(power(expected, 1, device), expected)


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_roots_of_perfect_powers_are_exact(name, device):
    roots = np.arange(64, dtype=name)
    floats.assert_same(power(roots * roots, 0.5, device), roots)
    floats.assert_same(
        power((roots * roots) * (roots * roots), 0.75, device), roots * roots * roots
    )


def test_integer_powers_keep_bits_that_float64_would_lose(device):
    x, y = np.array([3, -7], "int64"), np.array([39, 21], "int64")
    floats.assert_same(power(x, y, device), np.array([3**39, (-7) ** 21], "int64"))


def test_negative_elements_as_integer_exponents_truncate(device):
    x = np.array([1, -1, -1, 2, -2, 0, -128], "int8")
    y = np.array([-3, -3, -128, -1, -1, -1, -1], "int8")
    floats.assert_same(power(x, y, device), np.array([1, -1, 1, 0, 0, 0, 0], "int8"))


@pytest.mark.parametrize("name", ["bool", "int8", "int64"])
def test_a_negative_python_exponent_of_integers_is_refused_before_out_is_touched(name, device):
    x, out = put(np.ones(3, name), device), put(np.full(3, 7), device)
    gm.power(x, 1)  # so that the refusal also holds for a call whose plan is remembered
    with pytest.raises(ValueError, match="negative integer powers"):
        gm.power(x, -1)
    with pytest.raises(ValueError, match="negative integer powers"):
        gm.power(x, -1, out=out)
    assert (get(out) == 7).all()


def test_other_negative_python_scalars_are_accepted(device):
    x = np.array([1, 2, 4])
    floats.assert_same(get(gm.power(-2, put(x, device))), np.array([-2, 4, 16]))
    floats.assert_same(power(x, -1.0, device), 1 / x)
    floats.assert_same(power(x.astype("float32"), -1, device), (1 / x).astype("float32"))
    floats.assert_same(get(gm.float_power(put(x, device), -1)), 1 / x)


def test_float_power_keeps_all_of_a_python_float(device):
    x = np.array([2, 3, 1000], "float32")
    expected = power(x.astype("float64"), 0.1, device)
    floats.assert_same(get(gm.float_power(put(x, device), 0.1)), expected)
