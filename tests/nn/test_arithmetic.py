"""Each function against its definition, worked out in float64."""

from math import inf, nan

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.floats import assert_same, narrow, widen

each_float = pytest.mark.parametrize("dtype", floats.FLOATS)


def draw(dtype, shape=(9, 37), low=-1, high=1, seed=0):
    return samples.ordinary(np.random.default_rng(seed), dtype, shape, low, high)


def assert_near(result, truth, dtype, ulps):
    """Within `ulps` in float32 and float64. A 16-bit result is rounded once."""
    result = get(result)
    assert (result.dtype.name, result.shape) == (dtype, truth.shape)
    bound = 0.501 if result.itemsize == 2 else ulps
    assert (abs(widen(result) - truth) <= bound * floats.last_place(truth, dtype)).all()


@each_float
def test_safe_log_clamps_at_float32s_least_normal_and_keeps_nan(dtype, device):
    a = np.concatenate([draw(dtype, 200, 0, 9), narrow([0, -0.0, -1, -inf, 1e-40], dtype)])
    assert_near(gm.nn.safe_log(put(a, device)), np.log(np.maximum(widen(a), 2.0**-126)), dtype, 2)
    special = narrow([nan, inf], dtype)
    assert_same(get(gm.nn.safe_log(put(special, device))), special)


@each_float
def test_sigmoid_grad(dtype, device):
    output, err = draw(dtype, low=0), draw(dtype, seed=1)
    slope, x = widen(output) * (1 - widen(output)), put(output, device)
    assert_near(gm.nn.sigmoid_grad(x, put(err, device)), slope * widen(err), dtype, 3)
    assert_near(gm.nn.sigmoid_grad(x, 1), slope, dtype, 2)


@each_float
def test_tanh_grad_is_accurate_near_saturation(dtype, device):
    output, err = np.concatenate([draw(dtype, 99), draw(dtype, 99, 0.99)]), draw(dtype, 198, seed=1)
    truth = (1 - widen(output)) * (1 + widen(output)) * widen(err)
    assert_near(gm.nn.tanh_grad(put(output, device), put(err, device)), truth, dtype, 4)


@each_float
def test_threshold_mask(dtype, device):
    a = np.concatenate([draw(dtype, 99), narrow([0.25, nan, -inf], dtype)])
    mask = gm.nn.threshold_mask(put(a, device), 0.25, 0, 1.1)
    assert_same(get(mask), narrow(np.where(widen(a) < 0.25, 0, 1.1), dtype))


@each_float
def test_axpy_adds_a_row_in_place(dtype, device):
    a, row = draw(dtype, low=0), draw(dtype, (1, 37), low=0, seed=1)
    x = put(a, device)
    assert gm.nn.axpy(0.75, put(row, device), x, out=x) is x
    assert_near(x, 0.75 * widen(row) + widen(a), dtype, 1)


def test_python_scalars_go_straight_to_the_type_that_is_computed_in():
    assert_same(gm.nn.axpy(2**70, np.ones(2, "float32"), 0), np.full(2, 2.0**70, "float32"))
    with pytest.raises(OverflowError, match="300"):
        gm.nn.axpy(300, np.ones(2, "int8"), 0)


@each_float
def test_max_with_index_takes_the_first_of_a_tie_or_a_nan(dtype, device):
    a = np.rint(widen(draw(dtype, low=1, high=6)))
    a[2, [5, 7]], a[3] = nan, -inf
    for arguments, axis in [((), -1), ((0,), 0)]:
        peak, index = gm.nn.max_with_index(put(narrow(a, dtype), device), *arguments)
        assert_same(get(peak), narrow(a.max(axis), dtype))
        assert_same(get(index), a.argmax(axis))


@each_float
def test_count_equal(dtype, device):
    a, ref = (np.rint(widen(draw(dtype, seed=seed))) for seed in (0, 1))
    a[0, 0] = ref[0, 0] = nan
    x, y = (put(narrow(values, dtype), device) for values in (a, ref))
    assert_same(get(gm.nn.count_equal(x, y)), (a == ref).sum(0))
    assert_same(get(gm.nn.count_equal(x, y[1])), (a == ref[1]).sum(0))
    assert_same(get(gm.nn.count_equal(x, 1, 1, keepdims=True)), (a == 1).sum(1, keepdims=True))


@each_float
def test_softmax_in_three_steps(dtype, device):
    a = draw(dtype)
    a[0, 0] = narrow(-inf, dtype)
    x, weights = put(a, device), np.exp(widen(a) - widen(a).max(1, keepdims=True))
    denominator = gm.nn.softmax_denominator(x, x.max(1))
    assert_near(denominator, weights.sum(1), dtype, 4)
    final = gm.nn.softmax_final(x, x.max(1), denominator)
    assert_near(final, weights / widen(get(denominator))[:, None], dtype, 4)


@each_float
def test_the_elementwise_operations_that_numpy_spells(dtype, device):
    a, b = draw(dtype), draw(dtype, seed=1)
    x, y, p, q = put(a, device), put(b, device), widen(a), widen(b)
    for result, truth in [
        (x * y, p * q),
        (np.tanh(x), np.tanh(p)),
        (np.clip(x, -0.25, 0.5), np.clip(p, -0.25, 0.5)),
        (gm.sigmoid(x), 1 / (1 + np.exp(-p))),
        (gm.sigmoid(x, out=y.copy()), 1 / (1 + np.exp(-p))),
        (np.log(abs(x), out=y.copy()), np.log(abs(p))),
        (np.add(x, y[:1], out=y.copy()), p + q[:1]),
        (np.add(x, y, out=y.copy()), p + q),
        (np.multiply(x, 3, out=y.copy()), p * 3),
        (np.divide(x, 3, out=y.copy()), p / 3),
    ]:
        assert_near(result, truth, dtype, 3)
    for key in (np.s_[:1], np.s_[:, :1]):
        scaled = x.copy()
        scaled *= y[key]
        assert_same(get(scaled), narrow(p * q[key], dtype))
    x.fill(0.1)
    assert_same(get(x), narrow(np.full(a.shape, 0.1), dtype))


@each_float
def test_sums_and_maxima_of_rows_and_columns(dtype, device):
    a = draw(dtype, low=0)
    for name, axis in [("sum", 1), ("sum", 0), ("max", 1)]:
        result = getattr(put(a, device), name)(axis, keepdims=True)
        assert_near(result, getattr(widen(a), name)(axis, keepdims=True), dtype, 4)


@each_float
def test_cudamats_making_copying_and_viewing(dtype, device):
    a = draw(dtype)
    x, blank = gm.asarray(a).to_device(device), gm.empty(a.shape, dtype, device=device)
    assert (x.device, blank.device, blank.shape) == (device, device, (9, 37))
    np.copyto(blank, x)
    for result, expected in [(blank, a), (x.T, a.T), (x.T.copy(), a.T), (x[2:5], a[2:5])]:
        assert_same(result.to_numpy(), expected)
    assert_same(get(gm.zeros(3, dtype, device=device)), narrow(np.zeros(3), dtype))


def test_mismatched_shapes_are_refused_and_nothing_is_written(device):
    a = draw("float32")
    x, out = put(a, device), put(a, device)
    for call in [
        lambda: gm.nn.axpy(2, x[:, 1:], x, out=out),
        lambda: gm.nn.sigmoid_grad(x, x.T, out=out),
        lambda: gm.nn.softmax_final(x, x[0], x[:, 0], out=out),
        lambda: gm.nn.count_equal(x, x.T),
    ]:
        with pytest.raises(ValueError, match="could not be broadcast"):
            call()
    with pytest.raises(ValueError, match=r"empty|zero-size"):
        gm.nn.max_with_index(x[:, :0])
    with pytest.raises(TypeError, match="safe_log takes real numbers"):
        gm.nn.safe_log(x * 1j)
    assert_same(get(out), a)
