import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.floats import assert_same, narrow, widen

each_float = pytest.mark.parametrize("dtype", floats.FLOATS)
INDEX = np.array([4, 0, 4, 2, -1, 4])


def draw(dtype, *shape):
    return samples.ordinary(np.random.default_rng(shape), dtype, shape)


def as_nerv_keeps(numbers, dtype, device):
    """Whole numbers as integers, and as a row and a column of floats."""
    row = put(narrow(numbers, dtype)[None], device)
    return [put(numbers, device), row, row.T]


@each_float
def test_expand_frames_joins_neighbours_and_repeats_the_edges(dtype, device):
    for m, n, context in [(7, 3, 0), (7, 3, 2), (2, 3, 5), (1, 1, 1), (0, 3, 1), (4, 0, 1)]:
        a = draw(dtype, n, m).T
        rows = np.clip(np.arange(m)[:, None] + np.arange(-context, context + 1), 0, m - 1)
        expected = a[rows].reshape(m, n * (2 * context + 1))
        assert_same(get(gm.nn.expand_frames(put(a, device), context)), expected)


@each_float
def test_rearrange_frames_gives_a_new_array(dtype, device):
    a = draw(dtype, 5, 12)
    for step in (1, 3, 12):
        x = put(a, device)
        result = gm.nn.rearrange_frames(x, step)
        x.fill(0)
        assert_same(get(result), a.reshape(5, step, -1).transpose(0, 2, 1).reshape(5, 12))


@each_float
def test_one_hot(dtype, device):
    labels = abs(INDEX)
    for given in as_nerv_keeps(labels, dtype, device):
        assert_same(get(gm.nn.one_hot(given, 6, dtype)), narrow(np.eye(6)[labels], dtype))
    assert_same(get(gm.nn.one_hot(put(labels[:0], device), 6)), np.zeros((0, 6)))


@each_float
def test_take_rows(dtype, device):
    a = draw(dtype, 5, 3)
    x = put(a, device)
    for index in [INDEX, *as_nerv_keeps(INDEX, dtype, device)]:
        assert_same(get(gm.nn.take_rows(x, index)), a[INDEX])
        for begin, count in [(1, 3), (4, 9), (2, 0)]:
            assert_same(get(gm.nn.take_rows(x, index, begin, count)), a[INDEX[begin:][:count]])
    assert_same(get(gm.nn.take_rows(a, put(INDEX, device))), a[INDEX])


@each_float
def test_update_rows_reads_first_and_adds_duplicates_in_order(dtype, device):
    c, a = draw(dtype, 5, 3), draw(dtype, 6, 3)
    working = np.float64 if dtype == "float64" else np.float32
    expected = widen(c).astype(working)
    for row, change in zip(INDEX, 0.3 * (widen(a).astype(working) - 0.1 * expected[INDEX])):
        expected[row] = widen(narrow(expected[row] + change, dtype))
    for index in as_nerv_keeps(INDEX, dtype, device):
        x = put(c, device)
        gm.nn.update_rows(x, put(a, device), index, 0.3, 0.1)
        assert_same(get(x), narrow(expected, dtype))


@pytest.mark.parametrize(
    "call",
    [
        lambda a, index: gm.nn.expand_frames(a, 1),
        lambda a, index: gm.nn.rearrange_frames(a, 2),
        lambda a, index: gm.nn.one_hot(index, 4),
        lambda a, index: gm.nn.take_rows(a, index),
        lambda a, index: gm.nn.count_equal(a, a),
        lambda a, index: gm.nn.max_with_index(a)[1],
        lambda a, index: gm.nn.safe_log(a),
        lambda a, index: gm.nn.gemm(a, a),
        lambda a, index: gm.nn.update_rows(a, a[:2], index, 1, 0.5) or a,
    ],
)
def test_numpy_or_cupy_in_gives_the_same_out(call, device):
    a, index = np.rint(draw("float32", 4, 4)), np.array([3, 1])
    result = call(put(a, device).unwrap(), put(index, device).unwrap())
    assert type(result) is type(put(a, device).unwrap())
    assert_same(gm.asarray(result).to_numpy(), get(call(put(a, device), put(index, device))))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda c, at: gm.nn.expand_frames(c, -1), ValueError, "context must be at least 0"),
        (lambda c, at: gm.nn.expand_frames(c, 1.5), TypeError, "context must be an integer"),
        (lambda c, at: gm.nn.expand_frames(c[0], 1), ValueError, "takes a matrix"),
        (lambda c, at: gm.nn.rearrange_frames(c, 2), ValueError, "step 2 does not divide"),
        (lambda c, at: gm.nn.rearrange_frames(c, 0), ValueError, "step must be at least 1"),
        (lambda c, at: gm.nn.one_hot(at([1, 2.5]), 4), ValueError, "whole numbers; got 2.5"),
        (lambda c, at: gm.nn.one_hot(at([np.nan]), 4), ValueError, "whole numbers; got nan"),
        (lambda c, at: gm.nn.one_hot(at([0, 4]), 4), IndexError, "label 4 is out of range"),
        (lambda c, at: gm.nn.one_hot(at([-1, 3]), 4), IndexError, "label -1 is out of range"),
        (lambda c, at: gm.nn.one_hot(c, 4), ValueError, "a row or a column"),
        (lambda c, at: gm.nn.take_rows(c, at([0, 5])), IndexError, "index 5 is out of bounds"),
        (lambda c, at: gm.nn.take_rows(c, at([1e30])), IndexError, "out of bounds"),
        (lambda c, at: gm.nn.take_rows(c, at([np.inf])), ValueError, "got inf"),
        (lambda c, at: gm.nn.take_rows(c, at([True])), TypeError, "got bool"),
        (lambda c, at: gm.nn.take_rows(c, at([0]), -1), ValueError, "begin must be at least 0"),
        (lambda c, at: gm.nn.update_rows(c, c[:2], at([0, 5]), 1, 0), IndexError, "index 5"),
        (lambda c, at: gm.nn.update_rows(c, c[:2], at([0, 0.5]), 1, 0), ValueError, "got 0.5"),
        (lambda c, at: gm.nn.update_rows(c, c[:3], at([0, 1]), 1, 0), ValueError, "a has shape"),
        (lambda c, at: gm.nn.update_rows(c, c[:1], at([0]), 1j, 0), TypeError, "cannot add"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(call, error, words, device):
    c = put(draw("float32", 5, 3), device)
    with pytest.raises(error, match=words):
        call(c, lambda numbers: put(numbers, device))
    assert_same(get(c), draw("float32", 5, 3))
