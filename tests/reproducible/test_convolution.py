import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view as windows

import gumathpy as gm
from tests import floats
from tests.devices import get, put
from tests.memory import peak_bytes
from tests.products.operands import assert_equal, whole
from tests.reproducible.order import inner, normal

MODES = ["valid", "same", "full"]


@pytest.fixture(autouse=True)
def inside_the_scope():
    with gm.reproducible():
        yield


@pytest.mark.parametrize("function", [np.convolve, np.correlate])
def test_every_mode_and_either_order_of_lengths_is_numpys(function, device):
    lengths = [(1, 1), (9, 2), (9, 3), (4, 9), (40, 34), (201, 201), (130, 301)]
    for (n, k), mode in itertools.product(lengths, MODES):
        a, v = whole(n), whole(k, seed=1)
        assert_equal(get(function(put(a, device), put(v, device), mode)), function(a, v, mode))


@pytest.mark.parametrize("dtype", ["bool", "int8", "bfloat16", "complex64"])
def test_each_kind_of_type_keeps_its_own(dtype, device):
    a, v = whole(50, dtype=dtype), whole(70, dtype=dtype)
    expected = floats.narrow(np.correlate(floats.widen(a), floats.widen(v), "full"), dtype)
    assert_equal(get(np.correlate(put(a, device), v, "full")), expected)


def test_an_infinity_reaches_only_the_results_that_it_is_part_of(device):
    for which, place in itertools.product(range(2), (0, 40, -1)):
        operands = [abs(whole(n)) + 1 for n in (600, 100)]
        operands[which][place] = np.inf
        found = np.convolve(*(put(x, device) for x in operands))
        assert_equal(get(found), np.convolve(*operands))


def test_a_whole_window_has_the_bits_of_its_inner_product(device):
    a, v = normal(1000), normal(300)
    found = get(np.convolve(put(a, device), put(v, device)))
    floats.assert_same(found[299 + 77], inner(a[77:377], v[::-1]))


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "bfloat16", "complex64", "complex128", "int8", "bool"]
)
def test_many_windows_have_the_bits_of_the_same_rows_copied(dtype, device):
    for n, taps in ((300, 2), (3001, 37), (2500, 128), (1500, 1101), (2_000_000, 771)):
        a, v = normal(n, dtype=dtype), normal(taps, dtype=dtype)
        found, step = get(np.convolve(put(a, device), put(v, device), "valid")), n // 3000 + 1
        floats.assert_same(found[::step], gm.matmul(windows(a, taps)[::step].copy(), v[::-1]))


def test_later_calls_on_a_shape_give_the_same_bits_as_the_first(device):
    a, v = normal(2, 1000), put(normal(333), device)
    first, _, later = [np.convolve(put(x, device), v) for x in (a[0], a[1], a[0])]
    floats.assert_same(get(later), get(first))


def test_a_stack_of_windows_times_a_few_vectors_on_either_side(device):
    a, b = normal(3, 1300), normal(3, 300, 4)
    expected = gm.matmul(windows(a, 300, 1).copy(), b)
    x, y = windows(put(a, device), 300, 1), put(b, device)
    floats.assert_same(get(x @ y), expected)
    floats.assert_same(get(y.mT @ x.mT), expected.mT)


def test_the_windows_are_not_copied():
    a, v = gm.asarray(normal(50_000)), gm.asarray(normal(200))
    with gm.reproducible():
        assert peak_bytes(lambda: np.convolve(a, v)) < 4 * a.nbytes


def test_a_mode_may_be_a_numpy_integer(device):
    a, v = whole(9), whole(4, seed=1)
    assert_equal(get(np.convolve(put(a, device), v, np.int64(1))), np.convolve(a, v, "same"))
