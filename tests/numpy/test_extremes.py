"""Routines give the true value where a step on the way would wrap, round, overflow or underflow."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import gumathpy as gm
import gumathpy.numpy
from tests import floats
from tests.devices import get, put

T = 1790123456789123456  # a time in nanoseconds, which float64 rounds

EXACT = {
    # An infinite end or sample spoils only what depends on it, and no terms sum to 0.
    "np.linspace(A(1.0), np.inf, 3)": [1, math.inf, math.inf],
    "np.linspace(A(-np.inf), 1, 3)": [-math.inf, -math.inf, 1],
    "np.gradient(A([1, 2, np.inf, 4]), A([0, 1, 2, 4]))": [1, math.inf, math.inf, -math.inf],
    "np.cov(A([1.0, 3.0]), aweights=A([1, 2.0**-80]))": 2,
    # Small and unsigned integers do not wrap.
    "np.trapezoid(A([200] * 3, 'uint8'))": 400,
    "np.trapezoid(A([1, 1], 'uint8'), A([9, 2], 'uint8'))": -7,
    "np.trapezoid(A([100, 100], 'int8'), dx=3)": 300,
    "np.trapezoid(A([True, True]))": 1,
    "np.quantile(A([120, -100], 'int8'), 0.5, method='hazen')": 10,
    "np.gradient(A([200, 100, 0], 'uint8'), A([4, 2, 0], 'uint8'))": [50] * 3,
    "np.gradient(A([0, 200, 400]), A(200, 'uint8'), edge_order=2)": [1] * 3,
    "np.unwrap(A([250, 10], 'uint8'), period=256.0)": [250, 266],
    "np.unwrap(A([3, 2, 1], 'uint8'), period=10)": [3, 2, 1],
    "np.histogram(A([0], 'int8'), A([-128, 0, 64], 'int8'), density=True)[0]": [0, 1 / 64],
    "np.histogram(A([-128, 127], 'int8'), 'sqrt')[1]": [-128, -0.5, 127],
    "np.interp(A([0], 'int8'), A([-100, 100], 'int8'), A([200, 0], 'uint8'))": [100],
    "np.pad(A([120, 126], 'int8'), 1, 'median')": [123, 120, 126, 123],
    "np.pad(A([-128], 'int8'), (2, 0), 'linear_ramp', end_values=126)": [126, -1, -128],
    "np.isclose(A([0], 'uint8'), A([1], 'uint8'), atol=1)": [True],
    "gm.numpy.fft.fftfreq(4, A(64, 'int8'))": [0, 1 / 256, -1 / 128, -1 / 256],
    # 64-bit integers keep their low bits.
    "np.isin(A([2**60, 2**60 + 1], 'uint64'), A([2**60 + 1]))": [False, True],
    "np.isin(A([-1, T]), A([2**64 - 1, T], 'uint64'))": [False, True],
    "np.isin(A([2**63, 2**63 + 1, 0], 'uint64'), [2**63 + 1, -1, 10**30])": [False, True, False],
    "np.isin([T + 1, T, -1], A([0, T], 'uint64'), invert=True)": [True, False, True],
    "np.searchsorted(A([T, T + 1, T + 2], 'uint64'), A([T + 1, -5]), 'right')": [2, 0],
    "np.searchsorted(A([T, T + 1, T + 2], 'uint64'), T + 2)": 2,
    "np.searchsorted(A([0, 2**63 - 1]), [2**63, -(10**30)])": [2, 0],
    "np.digitize(A([T], 'uint64'), A([T - 1, T + 1]))": [1],
    "np.setdiff1d(A([T, T + 1], 'uint64'), [T])": [T + 1],
    "np.intersect1d(A([T, 5], 'uint64'), A([5, T + 1]))": [5],
    "np.setxor1d(A([T], 'uint64'), A([T + 1])).size": 2,
    "np.histogram(A([T, T + 1, T + 3], 'uint64'), [T, T + 1, T + 2])[0]": [1, 1],
    "np.histogram(A([0, 0]), 1, weights=A([T, 1]))[0]": [T + 1],
    "np.round(A([T, -T, 150, 250]), -2)": [T + 44, -T - 44, 200, 200],
    "np.round(A([2**64 - 1, 5 * 10**18], 'uint64'), -19)": [2**64 - 1, 0],
    "np.round(A([-128, 127, -125], 'int8'), -1)": [-128, 127, -120],
    "np.round(A([T]), -25)": [0],
    "np.diff(A([T, T + 1], 'uint64'), prepend=T - 2)": [2, 1],
    "np.ediff1d(A([0, 1], 'uint64'), to_begin=T + 1)": [T + 1, 1],
    "np.gradient(A([T, T + 1, T + 4]))": [1, 2, 3],
    "np.gradient(A([0, 2, 4]), A([T, T + 1, T + 2]))": [2, 2, 2],
    "np.trapezoid(A([1, 1]), A([T, T + 3]))": 3,
    "np.interp(A([T + 1]), A([T, T + 4]), A([0, 8]))": [2],
    "np.isclose(A([T, T + 1], 'uint64'), T, rtol=0, atol=0.5)": [True, False],
    "np.cov(A([T, T + 2]))": 2,
    "np.var(A([T + 1, T + 3]))": 1,
    "np.std(A([T, T + 6, 0], 'uint64'), where=[True, True, False])": 3,
    "np.median(A([T + 1, -T]))": 0.5,
    "np.pad(A([T, T + 2]), 1, 'mean')": [T + 1, T, T + 2, T + 1],
    "np.pad(A([T]), (2, 0), 'linear_ramp', end_values=T + 3)": [T + 3, T + 1, T],
    "np.linspace(A(T), T + 6, 4, dtype='int64')": [T, T + 2, T + 4, T + 6],
    "np.linspace(A(0), 2**64 - 1, 3, dtype='uint64')": [0, 2**63 - 1, 2**64 - 1],
    "np.quantile(A([T + 7, T]), [0, 1])": [T, T + 7],
    "np.take(A([1, 2, 3]), A([2**64 - 1], 'uint64'), mode='wrap')": [1],
    "np.tri(2, k=2**63 - 1, like=A(0))": [[1, 1], [1, 1]],
    # Nothing overflows or underflows on the way.
    "np.linalg.norm(A([3, 4]) * 2.0**700)": 5 * 2.0**700,
    "np.linalg.norm(A([3 + 4j]) * 2.0**-1070)": 5 * 2.0**-1070,
    "np.linalg.norm(A([[3, 4]], 'float32') * 2.0**120, 'fro')": 5 * 2.0**120,
    "np.linalg.norm(A([3, 4], 'bfloat16') * 2.0**-100)": 5 * 2.0**-100,
    "np.linalg.norm(A([1e200, 1]), 4)": 1e200,
    "np.linalg.norm(A([1e-200, 1]), -4)": 1e-200,
    "np.linalg.norm(A([math.inf, 1e-200, 1]))": math.inf,
    "np.round(A([2.0**1015, 1e15 + 1, 2.0**52 + 1]), 6)": [2.0**1015, 1e15 + 1, 2.0**52 + 1],
    "np.round(A([1e-320, 0.1]), 330)": [1e-320, 0.1],
    "np.round(A([3e38, 0.5], 'float32'), 50)": [float(np.float32(3e38)), 0.5],
    "np.round(A([1e308]), -500)": [0],
    "np.trapezoid(A([1e308, 1e308]))": 1e308,
    "np.trapezoid(A([0.25, 0.25]), A([-1e308, 1e308]))": 5e307,
    "np.trapezoid(A([60000, 60000], 'float16'))": 60000,
    "np.gradient(A([-1e308, 0, 1e308]), edge_order=2)": [1e308] * 3,
    "np.gradient(A([-60000, 0, 60000], 'float16'))": [60000] * 3,
    "np.interp(A([0.5]), [0, 1], [-1e308, 1e308])": [0],
    "np.interp(A([0.0]), [-1e308, 1e308], [0, 2])": [1],
    "np.interp(A([2.0**599]), [0, 2.0**600], [0, 2.0**-600])": [2.0**-601],
    "np.average(A([1e308, 1e308]), weights=A([2, 2]))": 1e308,
    "np.average(A([1, 3]), weights=A([2.0**1023] * 2))": 2,
    "np.average(A([1, 3]) * 2.0**-600, weights=A([2.0**-600] * 2))": 2.0**-599,
    "np.linspace(A(-1e308), 1e308, 5)": [-1e308, -5e307, 0, 5e307, 1e308],
    "np.histogram(A([-1e308, 1, 1e308]), 2)[0]": [1, 2],
    "np.isclose(A([1e308]), -1e308, rtol=1.9)": [False],
    "np.pad(A([1e308, 1e308]), (1, 0), 'reflect', reflect_type='odd')": [1e308] * 3,
    "np.corrcoef(A([-1e200, 1e200]), A([1e-200, -1e-200]))[0, 1].round(12)": -1,
    "np.cov(A([-1, 1] * 8) * 2.0**511, bias=True)": 2.0**1022,
    "np.cov(A([-1, 1] * 8) * 2.0**511, bias=True, fweights=[1] * 16)": 2.0**1022,
    "np.cov(A([-1, 1]), aweights=[2.0**600] * 2)": 2,
    "np.cov(A([-1, 1]), aweights=[2.0**-600] * 2)": 2,
    "np.cross(A([300, 301, 0], 'float16'), A([301, 302, 0], 'float16'))": [0, 0, -1],
    "np.cross(A([2, 3, 0]) * 2.0**511, A([3, 5, 0]) * 2.0**511)": [0, 0, 2.0**1022],
    "np.pad(A([1e308j, 1e308j]), (1, 0), 'reflect', reflect_type='odd')": [1e308j] * 3,
    "np.std(A([-3, 3]) * 2.0**600)": 3 * 2.0**600,
    "np.std(A([-3 - 4j, 3 + 4j]) * 2.0**-1070)": 5 * 2.0**-1070,
    "np.nanstd(A([-3, math.nan, 3], 'float32') * 2.0**100)": 3 * 2.0**100,
    "np.std(A([-3, 9, 3], 'bfloat16') * 2.0**-100, where=[True, False, True])": 3 * 2.0**-100,
    # A small term survives beside a large one.
    "np.histogram(A([0.5, 1.5]), [0, 1, 2], weights=A([1e20, 7]))[0]": [1e20, 7],
    "np.histogram(A([0.5, 1.5]), [0, 1, 2], weights=A([math.inf, 7]))[0]": [math.inf, 7],
    # Limits.
    "np.sinc(A([math.inf, -math.inf, 1e308, 3, 0, 5e-324]))": [0, 0, 0, 0, 1, 1],
    "np.sinc(A([complex(math.inf, 1)]))": [0],
    "np.interp(A([0.5]), [-math.inf, 1], [3, 4])": [4],
    "np.interp(A([0.5]), [0, math.inf], [3, 4])": [3],
    "np.polyval([2, 1], A([math.inf, -math.inf]))": [math.inf, -math.inf],
    # Python's ints are taken at any size, and beside unsigned types.
    "np.isclose(A([1e30]), 10**30)": [True],
    "np.isclose(A([1], 'uint8'), [10**30], atol=10**31)": [True],
    "np.allclose(10**30, A([1e30], 'float32'))": True,
    "np.array_equal(A([2.0**100]), [2**100])": True,
    "np.searchsorted(A([1e29, 1e31]), 10**30)": 1,
    "np.isin(A([2.0**100]), 2**100)": [True],
    "np.append(A([1.0]), 2**100)": [1, 2.0**100],
    "np.polyval([2**100, 0], A([2.0]))": [2.0**101],
    "np.interp(2**100, A([0, 2.0**101]), [0, 2**100])": 2.0**99,
    "np.linspace(A(0), 2**100, 2)": [0, 2.0**100],
    "np.nan_to_num(A([math.inf]), posinf=2**100)": [2.0**100],
    "np.full_like(A([1.0]), 2**100)": [2.0**100],
    "np.choose(A([0, 1]), [A([1, 2], 'uint8'), 7])": [1, 7],
    "np.select([A([True, False])], [7], A([1, 2], 'uint64'))": [7, 2],
    "np.copyto(x := A([1, 2], 'uint8'), 7, where=[True, False]) or x": [7, 2],
    "np.copyto(x := A([1], 'uint64'), 2**64 - 1, 'safe') or x": [2**64 - 1],
}


@pytest.mark.parametrize("call", EXACT)
def test_a_routine_gives_the_true_value(call, device):
    def A(x, dtype=None):
        return gm.asarray(x, dtype, device)

    result = eval(call, {"np": np, "gm": gm, "math": math, "A": A, "T": T})
    assert (result.tolist() if isinstance(result, gm.Array) else result) == EXACT[call]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_norm_is_accurate_at_every_scale(dtype, device):
    info, rng = np.finfo(dtype), np.random.default_rng(0)
    exponents = np.arange(info.minexp + 9, info.maxexp - 9, 3)[:, None] + rng.integers(-6, 6, 5)
    x = np.ldexp(rng.uniform(0.5, 1, exponents.shape), exponents).astype(dtype)
    truth = [math.hypot(*row) for row in x.tolist()]
    np.testing.assert_allclose(get(np.linalg.norm(put(x, device), axis=1)), truth, 2 * info.eps)


def test_sinc_is_accurate_near_its_zeros_and_far_out(device):
    x = [1 + 2.0**-50, -2 - 2.0**-40, 1e15 + 0.25, 0.3, 1e-200]
    with mpmath.workprec(200):
        truth = [float(mpmath.sincpi(y)) for y in x]
    np.testing.assert_allclose(get(np.sinc(put(x, device))), truth, 5e-16)


def test_a_log_of_a_sum_keeps_terms_far_below_the_greatest(device):
    x, small = put([0.0, -45], device), math.exp(-45)
    assert gm.logsumexp(x).item() == pytest.approx(small, rel=1e-15, abs=0)
    assert gm.log_softmax(x).tolist() == pytest.approx([-small, -45], rel=1e-15, abs=0)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "uint64"])
def test_integers_round_as_pythons_do(dtype, device):
    info = np.iinfo(dtype)
    x = np.random.default_rng(0).integers(info.min, info.max, 300, dtype) // 5 * 5
    for decimals in (-1, -2, -3, -18, -19, -20):
        expected = [min(max(round(y, decimals), info.min), info.max) for y in x.tolist()]
        assert np.round(put(x, device), decimals).tolist() == expected


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_ordinary_floats_round_as_numpys_do(dtype, device):
    x = (np.random.default_rng(0).integers(-(10**6), 10**6, 500) / 1000).astype(dtype)
    for decimals in (-2, 1, 2, 3):
        floats.assert_same(get(np.round(put(x, device), decimals)), np.round(x, decimals))


def test_long_weighted_counts_are_accurate_and_the_same_everywhere(device):
    rng = np.random.default_rng(0)
    bins, weights = rng.integers(0, 3, 20_000), rng.random(20_000)
    truth = [float(sum(map(Fraction, weights[bins == i]))) for i in range(3)]
    sums = get(np.bincount(put(bins, device), put(weights, device)))
    np.testing.assert_allclose(sums, truth, 2e-15)
    floats.assert_same(sums, get(np.bincount(put(bins, "cpu"), weights)))


@pytest.mark.parametrize("transform", [np.fft.irfft, np.fft.hfft])
def test_a_real_transform_of_no_terms_is_zero(transform):
    floats.assert_same(get(transform(gm.zeros((3, 0)), 4)), np.zeros((3, 4)))
