"""Corners where an `Array` gives NumPy's result or refuses, and never another value."""

import contextlib
import itertools
import pickle

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import gumathpy as gm
from gumathpy.array.views import restrided
from gumathpy.plan.shapes import has_overlap
from tests import floats
from tests.devices import get, put


@pytest.fixture(params=[contextlib.nullcontext, gm.fusion], ids=["plain", "fused"])
def scope(request):
    return request.param


@pytest.mark.parametrize("key", [0, slice(None), ..., [0, 1], np.array([True, False, True])])
@pytest.mark.parametrize("value", [np.nan, np.inf, 300.0, [np.nan]])
def test_a_float_that_an_integer_array_cannot_hold_is_refused(key, value, device):
    host = np.arange(3, dtype="int8")
    x = put(host, device)
    with pytest.raises((ValueError, OverflowError, TypeError)) as theirs:
        host[key] = value
    with pytest.raises(ValueError if theirs.type is TypeError else theirs.type):
        x[key] = value
    assert x.tolist() == [0, 1, 2]


def test_other_ways_to_store_a_float_in_integers(device):
    x = put(np.arange(3), device)
    for store in (x.fill, lambda y: x.flat.__setitem__(0, y), lambda y: np.put(x, 0, y)):
        with pytest.raises(ValueError, match="NaN"):
            store(float("nan"))
    with pytest.raises(ValueError, match="NaN"):
        x[0] = np.float32("nan")
    x[0], x[1:] = -2.9, 2.0**62
    assert x.tolist() == [-2, 2**62, 2**62]


SWAPPED = {
    "view": lambda x: x.view(">i2"),
    "astype": lambda x: x.astype(">i2"),
    "asarray": lambda x: gm.asarray(x, ">f4"),
    "zeros": lambda x: gm.zeros(2, ">f8"),
    "empty": lambda x: gm.empty(2, np.dtype(">c8")),
    "arange": lambda x: gm.arange(2, dtype=">i4"),
    "linspace": lambda x: gm.linspace(0, 1, 2, dtype=">f4"),
    "zeros_like": lambda x: np.zeros_like(x, ">i4"),
    "concatenate": lambda x: np.concatenate([x, x], dtype=">i4"),
    "ufunc": lambda x: np.add(x, x, dtype=">i4"),
    "sum": lambda x: x.sum(dtype=">i4"),
    "random": lambda x: gm.random.default_rng(0).integers(9, size=2, dtype=">i4"),
}


@pytest.mark.parametrize("call", SWAPPED.values(), ids=SWAPPED)
def test_the_other_byte_order_is_refused_for_a_result(call, device):
    with pytest.raises(TypeError, match="byte order"):
        call(put(np.array([0, 1], "uint8"), device))


def test_the_other_byte_order_is_taken_as_data_and_given_to_numpy(device):
    x = gm.asarray(np.array([1, 256], ">i2"), device=device)
    assert x.tolist() == x.astype("<i4").tolist() == [1, 256]
    assert x.astype(">u1").tolist() == [1, 0]
    assert np.asarray(x.to_device("cpu"), ">i2").tobytes() == b"\0\1\1\0"


def test_overlap_is_found_exactly():
    for strides in itertools.product(range(-3, 8), repeat=3):
        starts = [np.dot(index, strides) for index in np.ndindex(2, 3, 2)]
        assert has_overlap((2, 3, 2), strides, 2) == (np.diff(sorted(starts)).min() < 2)
    assert not has_overlap((3, 2), (16, 24), 8)


WRITES = {
    "+=": lambda v: v.__iadd__(1),
    "out": lambda v: np.negative(v, out=v),
    "assignment": lambda v: v.__setitem__(..., v[::-1]),
    "indices": lambda v: v.__setitem__([0, 1], [5, 6]),
    "scan": lambda v: np.cumsum(v, axis=0, out=v),
    "at": lambda v: np.add.at(v, [0, 1], 1),
    "product": lambda v: np.matmul(v, v[:2], out=v),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_an_output_that_overlaps_itself_is_refused(write, scope, device):
    x = put(np.arange(4.0), device)
    with scope(), pytest.raises(ValueError, match="share memory"):
        write(sliding_window_view(x, 2, writeable=True))
    assert x.tolist() == [0, 1, 2, 3]


def test_overlapping_windows_take_one_number_and_interleaved_ones_anything(scope, device):
    x, y = put(np.arange(6.0), device), put(np.zeros(8), device)
    with scope():
        windows = sliding_window_view(x, 3, writeable=True)
        windows[1:3] = 9
        windows[0] += 1
        woven = restrided(y, (3, 2), (16, 24))
        woven += 1
    assert (x.tolist(), y.tolist()) == ([1, 10, 10, 9, 9, 5], [1, 0, 1, 1, 1, 1, 0, 1])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_times_an_array_is_refused(device):
    matrix, x = np.matrix([[1, 2], [3, 4]]), put(np.eye(2), device)
    for a, b in ((matrix, x), (x, matrix)):
        with pytest.raises(TypeError, match="use @"):
            a * b
    assert (matrix * x.sum()).tolist() == [[2, 4], [6, 8]]
    assert (x @ matrix).tolist() == matrix.tolist()


def test_a_0d_array_as_an_index_copies_and_a_scalar_does_not(scope, device):
    def written(x, zero):
        x[zero][0] = 9
        x[:, zero][1] = 8
        x[zero, ...][1] = 7
        x[zero + 1][1] = 6
        x[zero] += 10
        return x

    host = np.arange(4).reshape(2, 2)
    for zero in (put(np.array(0), device), np.array(0)):
        with scope():
            result = written(put(host.copy(), device), zero)
        floats.assert_same(get(result), written(host.copy(), np.array(0)))


def test_a_0d_result_is_still_a_key_after_pickling(device):
    x = put(np.arange(3), device)
    for protocol in (2, 5):
        table, variable = pickle.loads(pickle.dumps(({x.sum(): "a"}, x[0, ...]), protocol))
        assert table[3] == "a"
        with pytest.raises(TypeError, match="unhashable"):
            hash(variable)


def test_conj_keeps_bool(device):
    x = put(np.array([True, False]), device)
    floats.assert_same(get(x.conj()), np.array([True, False]))
    assert np.conj(x).dtype == np.conj(get(x)).dtype
