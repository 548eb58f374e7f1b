import itertools

import numpy as np
import pytest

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
        operands = [abs(whole(n)) + 1 for n in (200, 100)]
        operands[which][place] = np.inf
        found = np.convolve(*(put(x, device) for x in operands))
        assert_equal(get(found), np.convolve(*operands))


def test_a_whole_window_has_the_bits_of_its_inner_product(device):
    a, v = normal(1000), normal(300)
    found = get(np.convolve(put(a, device), put(v, device)))
    floats.assert_same(found[299 + 77], inner(a[77:377], v[::-1]))


def test_the_windows_are_not_copied():
    a, v = gm.asarray(normal(50_000)), gm.asarray(normal(200))
    with gm.reproducible():
        assert peak_bytes(lambda: np.convolve(a, v)) < 4 * a.nbytes


def test_a_mode_may_be_a_numpy_integer(device):
    a, v = whole(9), whole(4, seed=1)
    assert_equal(get(np.convolve(put(a, device), v, np.int64(1))), np.convolve(a, v, "same"))
