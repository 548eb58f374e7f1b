"""A fused function has the dtype and the bits of the same code run step by step, anywhere."""

import operator
import random

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put

UNARY = [np.negative, np.absolute, np.sqrt, np.exp, np.log1p, np.sin, np.tanh, np.floor, np.sign]
UNARY += [np.isnan, np.square, np.conjugate, np.real, np.imag, gm.sigmoid, operator.invert]
UNARY += [lambda x: x**2, lambda x: x**0.5, lambda x: np.modf(x)[0], lambda x: np.frexp(x)[1]]
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv] * 3
BINARY += [operator.floordiv, operator.mod, operator.lt, operator.eq, operator.and_, operator.pow]
BINARY += [np.maximum, np.hypot, np.copysign, np.logical_or, lambda x, y: divmod(x, y)[1]]
TERNARY = [np.where, np.clip]
REDUCTIONS = [np.sum, np.prod, np.min, np.max, np.mean, np.var, np.any, np.all, np.argmin]
REDUCTIONS += [np.argmax, np.sum, np.max, np.std]
CONSTANTS = [2, 3, 0.1, -2.5, True, 1.5j, np.float32(0.3), np.int16(5), np.float64(1e-3)]


def random_body(choices, arguments, length, reductions=()):
    """A function of `length` random steps. A step that its operands' types refuse is redrawn."""
    values, steps = list(arguments), []
    while len(steps) < length:
        dtype, kind = choices.choice(floats.ALL), choices.randrange(10 + 4 * bool(reductions))
        if kind >= 10:
            reduction = choices.choice(reductions)
            function, count = lambda x, f=reduction: f(x, axis=-1, keepdims=True), 1
        elif kind == 0:
            function, count = lambda x, dtype=dtype: x.astype(dtype), 1
        else:
            count = 1 if kind < 4 else 2 if kind < 9 else 3
            function = choices.choice([UNARY, BINARY, TERNARY][count - 1])
        picks = [len(values) - 1, *(choices.randrange(-2, len(values)) for _ in range(count - 1))]
        choices.shuffle(picks)
        picks = [(i, choices.choice(CONSTANTS)) for i in picks]
        operands = [c if i < 0 else values[i] for i, c in picks]
        if kind >= 10 and np.shape(operands[0])[-1:] != arguments[-1].shape[-1:]:
            continue
        try:
            values.append(function(*operands))
        except (TypeError, OverflowError, ValueError):
            continue
        steps.append((function, picks))

    def body(s, x, y):
        values = [s, x, y]
        for function, picks in steps:
            values.append(function(*(c if i < 0 else values[i] for i, c in picks)))
        return tuple(values[3:])

    return body


def on(device, arguments):
    return [put(x, device) if isinstance(x, np.ndarray) else x for x in arguments]


def assert_all_same(actual, expected):
    for result, truth in zip(actual, expected, strict=True):
        floats.assert_same(get(result).reshape(truth.shape), get(truth))


@pytest.mark.parametrize("seed", range(40))
def test_a_random_ufunc_equals_its_steps(seed, device):
    choices, rng = random.Random(seed), np.random.default_rng(seed)
    arrays = samples.mixed(rng, choices.choices(floats.ALL + floats.FLOATS * 3, k=2), 100)
    arguments = [choices.choice([3, 0.7, -1.25, 2 + 1j]), *arrays]
    body = random_body(choices, on("cpu", arguments), 5)
    unfused = body(*on("cpu", arguments))
    assert_all_same(gm.ufunc(body)(*on(device, arguments)), unfused)
    assert_all_same(body(*on(device, arguments)), unfused)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_gufunc_equals_its_steps(seed, device):
    choices, rng = random.Random(seed), np.random.default_rng(seed)
    length = [2, 5, 32, 33, 100, 256, 1000, 1025, 4096, 8191, 16384, 40_001][seed % 12]
    shape = (choices.choice([1, 3, 70] if length < 5000 else [1, 3]), length)
    names = choices.choices(floats.ALL + floats.FLOATS * 5, k=2)
    arrays = [samples.ordinary(rng, name, shape, -2, 2) for name in names]
    if seed % 5 == 4:
        arrays = [np.asfortranarray(x) for x in arrays]
    arguments = [choices.choice([3, 0.7]), *arrays]
    body = random_body(choices, on("cpu", arguments), 5, REDUCTIONS)
    unfused = body(*on("cpu", arguments))
    outputs = ",".join("(n)" if y.shape == shape else "()" for y in unfused)
    assert_all_same(gm.gufunc(f"(),(n),(n)->{outputs}")(body)(*on(device, arguments)), unfused)
