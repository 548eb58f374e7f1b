"""What the complex rows promise beyond their error bounds."""

import itertools

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.reference.complex_arithmetic import join

WIDE = ["complex64", "complex128"]
ODD = ["sin", "tan", "sinh", "tanh", "arcsin", "arctan", "arcsinh", "arctanh", "reciprocal"]
UNARY = [*ODD, "cos", "cosh", "arccos", "arccosh", "sqrt", "square"]
UNARY += ["exp", "exp2", "expm1", "log", "log2", "log10", "log1p"]


def call(name, device, *operands, **keywords):
    return get(gm.apply(name, *(put(x, device) for x in operands), **keywords))


def gaussian_integers(dtype, reach):
    parts = range(-reach, reach + 1)
    return np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)


def assert_parts_close(got, expected, ulp=4):
    expected = floats.parts(np.asarray(expected, complex))
    gaps = abs(floats.parts(floats.widen(got)) - expected)
    assert (gaps <= ulp * floats.last_place(expected, got.dtype.name)).all(), got


@pytest.mark.parametrize("dtype", WIDE)
class TestArithmetic:
    def test_products_commute_and_a_norm_is_real(self, dtype, device):
        z, w = samples.ordinary(np.random.default_rng(0), dtype, (2, 1000))
        floats.assert_same(call("multiply", device, z, w), call("multiply", device, w, z))
        assert not call("multiply", device, z, z.conj()).imag.any()

    def test_a_product_overflows_only_in_the_part_that_does(self, dtype, device):
        z = np.array([1 + 1j], dtype) * (np.finfo(dtype).max / 2)
        floats.assert_same(call("square", device, z), np.array([complex(0, np.inf)], dtype))

    def test_exact_quotients_are_exact_with_numpys_zeros(self, dtype, device):
        q, w = (x.ravel() for x in np.meshgrid(*[gaussian_integers(dtype, 7)] * 2))
        q, w = q[w != 0], w[w != 0]
        got, numpys = call("divide", device, q * w, w), q * w / w
        assert (got == q).all()
        floats.assert_same(got[numpys == q], numpys[numpys == q])

    def test_a_number_over_itself_is_one(self, dtype, device):
        z = samples.every_scale(np.random.default_rng(1), dtype, 1000)
        assert (call("divide", device, z, z) == 1).all()

    def test_a_real_divisor_rounds_each_part_once(self, dtype, device):
        z, w = samples.ordinary(np.random.default_rng(2), dtype, (2, 1000))
        expected = join(z.real / w.real, z.imag / w.real).astype(dtype)
        floats.assert_same(call("divide", device, z, w.real.astype(dtype)), expected)

    def test_exact_square_roots_are_exact(self, dtype, device):
        roots = gaussian_integers(dtype, 20)
        roots = roots[roots.real > 0]
        assert (call("sqrt", device, roots * roots) == roots).all()


@pytest.mark.parametrize("dtype", floats.COMPLEXES)
def test_absolute_is_real_unless_a_complex_dtype_is_asked_for(dtype, device):
    z = floats.narrow([3 - 4j], dtype)
    floats.assert_same(call("abs", device, z), floats.narrow([5], floats.PARTS[dtype]))
    floats.assert_same(call("abs", device, z, dtype=dtype), floats.narrow([5], dtype))


@pytest.mark.parametrize("dtype", WIDE)
class TestPower:
    def test_an_exponent_of_two_gives_the_bits_of_square(self, dtype, device):
        (z,) = samples.mixed(np.random.default_rng(3), [dtype], 500)
        floats.assert_same(call("power", device, z, np.full_like(z, 2)), call("square", device, z))

    @pytest.mark.parametrize("n", range(8))
    def test_small_whole_exponents_are_exact(self, n, dtype, device):
        z = gaussian_integers(dtype, 5)
        z = z[z != 0]
        floats.assert_same(call("power", device, z, np.full_like(z, n)), np.power(z, n))

    def test_whole_exponents_do_not_gather_rounding_errors(self, dtype, device):
        # (7 + 4i) / 8 is exact in both types, and Python's integers give its powers exactly.
        real, imag, expected = 1, 0, []
        for n in range(1, 100):
            real, imag = 7 * real - 4 * imag, 4 * real + 7 * imag
            expected.append(complex(real / 8**n, imag / 8**n))
        z, n = np.full(99, (7 + 4j) / 8, dtype), np.arange(1, 100).astype(dtype)
        assert_parts_close(call("power", device, z, n), expected, ulp=1)

    def test_powers_of_zero_are_numpys(self, dtype, device):
        w = np.array([0, 2 - 3j, 0.5, -1, 1j], dtype)
        expected = np.array([1, 0, 0, *[complex(np.nan, np.nan)] * 2], dtype)
        floats.assert_same(call("power", device, np.zeros_like(w), w), expected)


@pytest.mark.parametrize("dtype", WIDE)
def test_whole_powers_of_the_base_are_exact(dtype, device):
    n = np.arange(11).astype(dtype)
    twos, tens = ((base ** np.arange(11)).astype(dtype) for base in (2, 10))
    floats.assert_same(call("exp2", device, n), twos)
    floats.assert_same(call("log2", device, twos), n)
    floats.assert_same(call("log10", device, tens), n)


@pytest.mark.parametrize("dtype", WIDE)
@pytest.mark.parametrize("name", UNARY)
def test_conjugation_and_parity_hold_bit_for_bit(name, dtype, device):
    z = samples.every_scale(np.random.default_rng(4), dtype, 1000)
    result = call(name, device, z)
    floats.assert_same(call(name, device, z.conj()), result.conj())
    if name in ODD:
        floats.assert_same(call(name, device, -z), -result)


@pytest.mark.parametrize("dtype", WIDE)
@pytest.mark.parametrize("name", [*UNARY, "sign", "absolute", "multiply", "divide", "power"])
def test_the_sign_of_a_nan_reaches_no_number(name, dtype, device):
    operands = [x.ravel() for x in np.meshgrid(*[samples.special(dtype)] * gm.functions[name].nin)]
    parts = [floats.parts(z) for z in operands]
    flipped = [np.where(np.isnan(x), -x, x).view(dtype)[:, 0] for x in parts]
    floats.assert_same(call(name, device, *flipped), call(name, device, *operands))


@pytest.mark.parametrize(
    ("name", "dtype", "operands", "expected"),
    [
        ("log1p", "complex128", [3e-19 + 4e-19j], 3e-19 + 4e-19j),
        ("log1p", "complex128", [-2e-17 + 1e-20j], -2e-17 + 1e-20j),
        ("expm1", "complex128", [2e-17 + 3e-17j], 2e-17 + 3e-17j),
        ("expm1", "complex128", [1e-10j], -5.0000000000000005e-21 + 1e-10j),
        ("tanh", "complex128", [200 + 2j], 1 - 2.898810259462076e-174j),
        ("tanh", "complex128", [-900 + 0.5j], -1),
        ("arcsin", "complex64", [-3e4], -1.5707963705062866 + 11.002099990844727j),
        ("arcsin", "complex64", [2e25 + 1j], 1.5707963705062866 + 58.95092010498047j),
        ("sqrt", "complex128", [complex(-9, 0.0)], 3j),
        ("sqrt", "complex128", [complex(-9, -0.0)], -3j),
        ("divide", "complex64", [3e30 + 4e30j, 2e30 + 1e30j], 2 + 1j),
        ("divide", "complex64", [3e-30 + 4e-30j, 2e-30 + 1e-30j], 2 + 1j),
    ],
)
def test_each_part_survives_where_the_textbook_formula_loses_it(
    name, dtype, operands, expected, device
):
    assert_parts_close(call(name, device, *(np.array([z], dtype) for z in operands)), [expected])
