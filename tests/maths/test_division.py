import math
from fractions import Fraction

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put


@pytest.mark.parametrize("dtype", floats.FLOATS)
def test_fmod_is_exact_across_the_widest_gap_of_exponents(dtype, device):
    precision, top = floats.FORMATS[dtype]
    largest, least = (2 - 2.0 ** (1 - precision)) * 2.0**top, 2.0 ** (2 - top - precision)
    y = least * np.arange(1, 200)
    expected = [float(Fraction(largest) % Fraction(modulus)) for modulus in y]
    result = gm.fmod(largest, put(floats.narrow(y, dtype), device))
    floats.assert_same(get(result), floats.narrow(expected, dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floor_divide_rounds_the_floor_and_not_the_quotient(dtype, device):
    # From 2**precision up, the floor can be a midpoint between floats when the quotient is not.
    x = 2.0 ** (floats.FORMATS[dtype][0] + 2) + 8 * np.arange(50)
    x = np.concatenate([x, -x]).astype(dtype)
    expected = np.array([float(math.floor(Fraction(v) / 3)) for v in x.tolist()]).astype(dtype)
    assert (expected != x / 3).any()
    floats.assert_same(get(gm.floor_divide(put(x, device), 3)), expected)


@pytest.mark.parametrize("name", ["divmod", "fmod", "gcd", "lcm"])
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_every_pair_of_8_bit_integers_gives_numpys_result(name, dtype, device):
    x, y = np.indices((256, 256)).reshape(2, -1).astype(dtype)
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(x, y)
    result = gm.apply(name, put(x, device), put(y, device))
    floats.assert_same([*map(get, result)] if name == "divmod" else get(result), expected)


def awkward_integers(dtype):
    """The ends, each power of two and its neighbours, and random ones of every length."""
    info, rng = np.iinfo(dtype), np.random.default_rng(0)
    near = {sign * 2**k + step for k in range(65) for step in (-1, 0, 1) for sign in (1, -1)}
    random = rng.integers(info.min, info.max, 150, dtype) >> rng.integers(0, info.bits, 150, dtype)
    numbers = {*near, *random.tolist(), *range(-128, 256 if info.bits == 8 else -128)}
    return np.array(sorted(n for n in numbers if info.min <= n <= info.max), dtype)


@pytest.mark.parametrize("dtype", floats.INTEGERS)
def test_integers_divided_by_one_number_give_numpys_result(dtype, device):
    numbers = awkward_integers(dtype)
    # Each row has one divisor, and the dividends round its last multiple too.
    y = numbers[:, None]
    with np.errstate(all="ignore"):
        last = np.iinfo(dtype).max // y * y
        x = np.hstack([np.tile(numbers, (len(y), 1)), last, last - 1, -last, -last - 1])
        expected = *np.divmod(x, y), np.fmod(x, y), *np.divmod(x[0], 7)
    x, y = put(x, device), put(y, device)
    results = *gm.divmod(x, y), gm.fmod(x, y), *gm.ufunc(lambda x: divmod(x, 7))(x[0])
    for result, reference in zip(results, expected, strict=True):
        floats.assert_same(get(result), reference)
