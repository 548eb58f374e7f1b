"""Rows that a GPU holds on chip give the CPU's bits, whatever their length and alignment."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get


def normalised(x):
    centred = x - x.mean(1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(1, keepdims=True)) * x[0]


def distribution(x):
    return x.cumsum(1) / x.sum(1, keepdims=True)


def logarithms(x):
    return np.log(x * x).sum(1, keepdims=True) + x


def above_mean(x):
    return x > x.mean(1, keepdims=True), x * 2 - x.max(1, keepdims=True), x.argmax(1)


def backward(x):
    y, g = x[1:], x[:-1, ::-1]
    return y * (g - (y * g).sum(1, keepdims=True))


def assert_as_on_cpu(function, x, view, gpu):
    function = gm.jit(function)
    found, expected = (function(view(x.to_device(device))) for device in (gpu, "cpu"))
    for ours, theirs in zip(*(y if isinstance(y, tuple) else [y] for y in (found, expected))):
        floats.assert_same(get(ours), get(theirs))


def rows(count, length, dtype):
    return gm.asarray(np.random.default_rng(length).normal(0, 9, (count, length))).astype(dtype)


def special(x):
    if x.dtype.kind != "i":
        x[3, -1], x[5, 0], x[7, 9] = np.nan, np.inf, -np.inf
    return x


@pytest.mark.parametrize(
    ("function", "dtype", "length"),
    [
        (gm.softmax, "bfloat16", 37),
        (gm.softmax, "float64", 127),
        (gm.softmax, "bfloat16", 197),
        (gm.softmax, "float16", 1025),
        (gm.softmax, "bfloat16", 50257),
        (gm.softmax, "float32", 131071),
        (gm.softmax, "float64", 20001),
        (normalised, "float32", 65),
        (normalised, "float32", 4096),
        (normalised, "float32", 16385),
        (distribution, "float32", 252),
        (distribution, "float64", 3001),
        (distribution, "int8", 1027),
        (distribution, "complex128", 300),
        (logarithms, "float32", 2050),
        (backward, "float32", 5000),
        (backward, "float16", 33001),
        (above_mean, "float32", 1001),
        (above_mean, "int8", 40003),
    ],
)
def test_rows_of_any_length(function, dtype, length, gpu):
    assert_as_on_cpu(function, special(rows(19, length, dtype)), lambda x: x, gpu)


VIEWS = {
    "shifted": lambda x: x[:, 1:-7],
    "cut short": lambda x: x[:, :-3],
    "reversed": lambda x: x[:, ::-1],
    "strided": lambda x: x[::-1, ::2],
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("dtype", "length"), [("float16", 264), ("float32", 32776)])
def test_rows_at_any_address(view, dtype, length, gpu):
    assert_as_on_cpu(normalised, rows(5, length, dtype), VIEWS[view], gpu)


@pytest.mark.parametrize(("length", "step"), [(129, 1), (1026, 1), (1026, 2), (20001, 1)])
def test_nothing_is_stored_beside_a_row(length, step, gpu):
    def in_place(x):
        y = x.copy()
        inner = y[:, 3:-2:step]
        gm.softmax(inner, out=inner)
        return y

    x = rows(9, length * step + 5, "float16")
    floats.assert_same(get(in_place(x.to_device(gpu))), get(in_place(x)))
