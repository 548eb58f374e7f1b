import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put


@pytest.mark.parametrize("dtype", floats.FLOATS)
def test_ldexp_undoes_frexp(dtype, device):
    (x,) = samples.mixed(np.random.default_rng(0), [dtype], 5000)
    floats.assert_same(get(gm.ldexp(*gm.frexp(put(x, device)))), x)


@pytest.mark.parametrize("dtype", floats.FLOATS)
def test_copysign_sets_the_sign_of_a_nan(dtype, device):
    nans, signs = (put(floats.narrow(x, dtype), device) for x in ([np.nan] * 2, [-0.0, 0.0]))
    assert get(gm.signbit(gm.copysign(nans, signs))).tolist() == [True, False]


@pytest.mark.parametrize("dtype", floats.FLOATS)
def test_a_python_nan_keeps_its_sign(dtype, device):
    x = put(floats.narrow([1.0], dtype), device)
    for copysign in (gm.copysign, gm.jit(lambda x, sign: np.copysign(x, sign))):
        signs = [float(copysign(x, nan)[0]) for nan in (-np.nan, np.nan) * 1200]
        assert signs == [-1, 1] * 1200  # enough calls for replays and for the compiled methods


def test_a_python_int_exponent_is_not_rounded_to_the_floats_type(device):
    x = put(np.array([2.0**-24], "float16"), device)
    floats.assert_same(get(gm.ldexp(x, 39)), np.array([2.0**15], "float16"))


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
@pytest.mark.parametrize("source", ["int8", "float32"])
@pytest.mark.parametrize("name", ["fabs", "negative", "signbit", "copysign", "nextafter", "isinf"])
def test_work_on_the_bits_of_a_value_just_rounded_to_16(name, source, half, device):
    function, rng = gm.functions[name], np.random.default_rng(0)
    x, y = (samples.ordinary(rng, source, 4096, -100, 100) for _ in "xy")
    rounded = [floats.narrow(a, half) for a in (x, y)][: function.nin]
    fused = gm.ufunc(lambda a, b: function(*[a.astype(half), b.astype(half)][: function.nin]))
    floats.assert_same(get(fused(put(x, device), put(y, device))), function(*rounded))
