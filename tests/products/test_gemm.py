import itertools

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put
from tests.floats import assert_same, narrow, widen
from tests.products.operands import LAYOUTS, assert_equal, laid_out, whole


def assert_rounded(actual, exact, dtype):
    assert_equal(actual, narrow(exact, dtype))


@pytest.mark.parametrize("dtype", [*floats.FLOATS, *floats.COMPLEXES])
def test_gemm_scales_the_product_and_what_out_held(dtype, device):
    a, b, c = (whole(*shape, dtype=dtype) for shape in [(2, 7, 300), (300, 5), (2, 7, 5)])
    x, y, exact = put(a, device), put(b, device), widen(a) @ widen(b)
    scales = [(1, 0), (0.75, 0), (1, 1), (-1.25, 0.5), (0, 2)]
    for alpha, beta in scales + [(2 - 1j, 0.5j)] * (dtype in floats.COMPLEXES):
        out = put(c, device)
        assert gm.nn.gemm(x, y, out, alpha, beta) is out
        assert_rounded(get(out), alpha * exact + beta * widen(c), dtype)
    assert_rounded(get(gm.nn.gemm(x, y, alpha=np.float64(3))), 3 * exact, dtype)


def test_every_layout(device):
    a, b, c = whole(3, 4), whole(4, 5), whole(3, 5)
    for first, second, third in itertools.product(LAYOUTS, repeat=3):
        out = laid_out(c, third, device)
        gm.nn.gemm(laid_out(a, first, device), laid_out(b, second, device), out, 2, 3)
        assert_rounded(get(out), 2 * a @ b + 3 * c, "float32")


@pytest.mark.parametrize("layout", ["rows", "spaced"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_a_beta_of_zero_ignores_nans_in_out(dtype, layout, device):
    a = whole(4, 4, dtype=dtype)
    out = laid_out(narrow(np.full((4, 4), np.nan), dtype), layout, device)
    gm.nn.gemm(put(a, device), put(a, device), out, alpha=2)
    assert_rounded(get(out), 2 * widen(a) @ widen(a), dtype)


def test_an_alpha_of_zero_keeps_nans_in_the_product(device):
    a = put(np.array([[np.nan, 1], [1, 1]]), device)
    assert_rounded(get(gm.nn.gemm(a, a, alpha=0)), [[np.nan, np.nan], [np.nan, 0]], "float64")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_float32_out_takes_the_sums_of_16_bit_factors_unrounded(dtype, device):
    a, b = (narrow(abs(whole(*shape)), dtype) for shape in [(8, 4096), (4096, 8)])
    out = put(np.ones((8, 8), "float32"), device)
    gm.nn.gemm(put(a, device), put(b, device), out, beta=1)
    assert_rounded(get(out), widen(a) @ widen(b) + 1, "float32")


def test_an_empty_sum_leaves_beta_times_out(device):
    c = whole(3, 5)
    out = gm.nn.gemm(put(whole(3, 0), device), put(whole(0, 5), device), put(c, device), 2, 3)
    assert_rounded(get(out), 3 * c, "float32")


def test_out_may_be_a_factor(device):
    a = whole(40, 40)
    x = put(a, device)
    assert_rounded(get(gm.nn.gemm(x, x.T, x, 2, -1)), 2 * a @ a.T - a, "float32")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, out: gm.nn.gemm(x, x[:2], out), ValueError, "gemm: core dimension k"),
        (lambda x, out: gm.nn.gemm(x, x[0], out), ValueError, "too few dimensions"),
        (lambda x, out: gm.nn.gemm(x, x, beta=1), ValueError, "there is none"),
        (lambda x, out: gm.nn.gemm(x, x, out, alpha=x), TypeError, "alpha must be a number"),
        (lambda x, out: gm.nn.gemm(x, x, out, alpha=1j), TypeError, "cannot cast"),
        (lambda x, out: gm.nn.gemm(x > 0, x > 0, out), TypeError, "use matmul"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(call, error, words, device):
    out = put(whole(3, 3, seed=1), device)
    with pytest.raises(error, match=words):
        call(put(whole(3, 3), device), out)
    assert_same(get(out), whole(3, 3, seed=1))
