"""What the error bounds leave open about exponentials, logarithms and hyperbolic functions."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])


@pytest.fixture
def call(device, dtype):
    return lambda name, *xs: get(gm.apply(name, *(put(np.array(x, dtype), device) for x in xs)))


def every_exponent(dtype):
    precision, top = floats.FORMATS[dtype]
    return np.arange(2 - top - precision, top + 1)


def test_exp2_and_log2_are_exact_at_every_power_of_two(call, dtype):
    exponents = every_exponent(dtype)
    powers = np.ldexp(1.0, exponents).astype(dtype)
    floats.assert_same(call("exp2", exponents), powers)
    floats.assert_same(call("log2", powers), exponents.astype(dtype))


def test_log10_is_exact_at_every_power_of_ten_that_the_type_holds(call, dtype):
    exponents = [n for n in range(30) if 5**n < 2 ** floats.FORMATS[dtype][0]]
    powers = [float(10**n) for n in exponents]
    floats.assert_same(call("log10", powers), np.array(exponents, dtype))


@pytest.mark.parametrize("name", ["expm1", "log1p", "sinh", "tanh", "arcsinh", "arctanh"])
def test_tiny_arguments_come_back_unchanged(call, dtype, name):
    exponents = every_exponent(dtype)
    exponents = exponents[exponents < -floats.FORMATS[dtype][0] - 4]
    significands = np.random.default_rng(0).uniform(-2, 2, (20, 1))
    x = np.ldexp(significands, exponents).astype(dtype)
    floats.assert_same(call(name, x), x)


@pytest.mark.parametrize(
    ("name", "sign"), [("sinh", -1), ("cosh", 1), ("tanh", -1), ("arcsinh", -1), ("arctanh", -1)]
)
def test_symmetry_is_exact(call, dtype, name, sign):
    x = samples.every_scale(np.random.default_rng(0), dtype, 10_000)
    floats.assert_same(call(name, -x), sign * call(name, x))


@pytest.mark.parametrize(("name", "least"), [("tanh", -1), ("sigmoid", 0)])
def test_saturating_functions_reach_their_limits_and_never_pass_them(call, name, least):
    y = call(name, np.concatenate([np.linspace(-50, 50, 100_001), [-800, 800]]))
    assert (y.min(), y.max()) == (least, 1)


def test_sigmoid_of_zero_is_a_half(call):
    assert call("sigmoid", [0.0, -0.0]).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("name", ["logaddexp", "logaddexp2"])
def test_log_sums_commute_and_have_minus_infinity_as_identity(call, dtype, name):
    x, y = samples.every_scale(np.random.default_rng(0), dtype, 10_000).reshape(2, -1)
    floats.assert_same(call(name, x, y), call(name, y, x))
    floats.assert_same(call(name, x, -np.inf), x)


@pytest.mark.parametrize(("name", "per_binade"), [("logaddexp", np.log(2)), ("logaddexp2", 1)])
def test_log_sums_keep_a_tiny_term_beside_zero(call, dtype, name, per_binade):
    y = (np.linspace(every_exponent(dtype)[0], 0, 5000) * per_binade).astype(dtype)
    expected = getattr(np, name)(0, y.astype("float64")).astype(dtype)
    np.testing.assert_array_max_ulp(call(name, 0, y), expected, 4)


def test_logaddexp2_of_equal_values_adds_one(call, dtype):
    x = samples.every_scale(np.random.default_rng(0), dtype, 1000)
    floats.assert_same(call("logaddexp2", x, x), x + 1)
