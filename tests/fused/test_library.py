from math import inf, nan

import mpmath
import numpy as np
import pytest
import scipy.special

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put

NAMES = ["softmax", "log_softmax", "logsumexp"]


@pytest.mark.parametrize("dtype", floats.FLOATS)
@pytest.mark.parametrize("name", NAMES)
def test_the_softmax_family_agrees_with_scipy(name, dtype, device):
    x = samples.ordinary(np.random.default_rng(0), dtype, (40, 300), -4, 4)
    for axis in (0, 1):
        result = get(gm.apply(name, put(x, device), axis=axis))
        truth = getattr(scipy.special, name)(floats.widen(x), axis=axis)
        assert result.dtype == x.dtype
        # 16-bit types round once. In SciPy x - max rounds, which exp magnifies up to 8 times.
        bound = 0.501 if x.itemsize == 2 else 16
        assert (abs(floats.widen(result) - truth) <= bound * floats.last_place(truth, dtype)).all()


@pytest.mark.parametrize("dtype", floats.FLOATS)
@pytest.mark.parametrize("peak", [0.3, -213, 213, 215, 1490, -1500, 3e4])
def test_softmax_is_as_accurate_in_its_tail_as_at_its_peak(peak, dtype, device):
    depth = 760 if dtype == "float64" else 110  # past the subnormals
    x = samples.ordinary(np.random.default_rng(0), dtype, (2, 500), peak - depth, peak)
    with mpmath.workprec(100):
        weights = [[mpmath.exp(value) for value in row] for row in floats.widen(x).tolist()]
        truth = np.array([np.array(row) / mpmath.fsum(row) for row in weights]).astype(float)
    result = get(gm.softmax(put(x, device)))
    bound = 0.501 if x.itemsize == 2 else 5
    assert (abs(floats.widen(result) - truth) <= bound * floats.last_place(truth, dtype)).all()
    floats.assert_same(result, gm.softmax(x))


@pytest.mark.parametrize("dtype", floats.FLOATS)
def test_softmax_of_equal_and_masked_elements_is_exact(dtype, device):
    peaks = samples.ordinary(np.random.default_rng(0), dtype, (500, 1), -300, 300)
    for kept in (1, 2, 8):
        x = np.where(np.arange(9) < kept, floats.widen(peaks), -inf)
        expected = np.broadcast_to((np.arange(9) < kept) / kept, x.shape)
        result = gm.softmax(put(floats.narrow(x, dtype), device))
        floats.assert_same(get(result), floats.narrow(expected, dtype))


def test_infinities_and_huge_values(device):
    x = put(np.array([[-inf, -inf], [-inf, 3], [3e38, 3e38], [inf, 0], [nan, 0]], "f4"), device)
    weights = [[nan, nan], [0, 1], [0.5, 0.5], [nan, nan], [nan, nan]]
    floats.assert_same(get(gm.softmax(x)), np.array(weights, "f4"))
    floats.assert_same(get(gm.log_softmax(x[1])), np.array([-inf, 0], "f4"))
    floats.assert_same(get(gm.logsumexp(x)), np.array([-inf, 3, 3e38, inf, nan], "f4"))
    floats.assert_same(get(gm.logsumexp(x[0, :0])), np.float32(-inf))


def test_integers_promote_as_for_exp_and_complex_numbers_are_refused():
    floats.assert_same(gm.softmax(np.array([4, 4], "int16")), np.array([0.5, 0.5], "float32"))
    with pytest.raises(TypeError, match="real numbers"):
        gm.softmax(np.array([1j]))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "complex64"])
def test_vecdot_of_whole_numbers_is_numpys(dtype, device):
    rng = np.random.default_rng(0)
    a, b = (np.rint(samples.ordinary(rng, dtype, (5, 33))).astype(dtype) for _ in "ab")
    floats.assert_same(get(np.vecdot(put(a, device), put(b, device))), np.vecdot(a, b))
    floats.assert_same(get(np.vecdot(put(a, device), b, axis=0)), np.vecdot(a, b, axis=0))


def test_vecdot_sums_bfloat16_in_float32(device):
    ones = put(floats.narrow(np.ones(10_000), "bfloat16"), device)
    floats.assert_same(get(gm.vecdot(ones, ones)), floats.narrow(9984.0, "bfloat16"))
