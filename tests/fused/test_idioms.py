"""What Numba's users write without thinking, against the same Python run on each element or row."""

import functools
import math
import random

import numba
import numpy as np
import pytest

import gumathpy as gm
import gumathpy.numpy as ours
from tests import floats
from tests.devices import get, put

X = np.array([-7.5, -2.5, -1.0, -0.25, 0.0, 0.5, 1.0, 1.5, 2.5, 3.75, 10.0])
N = np.array([1, 2, 3, 4, 7, 9, 12, 27, 64, 97, 360])
ROWS = np.random.default_rng(0).normal(size=(5, 12))
RATES = {0: 1.5, 1: 2.5, 2: 4.0}


def counts_with_bools(x):
    votes = x > 0
    votes += x > 1
    if x < -5:
        return -(x < 0)
    return (x > 2) + (x > 3) + votes * 10


def flags(x):
    found = False
    if x > 1:
        found = True
    return (found is True) + 2 * ((x < 0) is not False) + 4 * isinstance(x, float)


def exhaustive(x):
    if x < 0:
        return -x
    elif x >= 0:
        return x + 1


def matches(n):
    match n % 7:
        case 0:
            return 10
        case (1 | 2) as low:
            n += low
        case other if other > 5:
            n = -other
    return n


def tenths(x):
    for k in range(20):
        x += 2**-k if x > 0 else 0
    return x


def rejects(x):
    if x > 99:
        raise ValueError(f"{x:.2f} is too large")
    return x


class Ramp:
    def __call__(self, x):
        return x if x > 0 else 0.0


@pytest.mark.parametrize(
    ("body", "x"),
    [
        *((f, X) for f in (counts_with_bools, flags, exhaustive, tenths, rejects)),
        (matches, N),
        (lambda x: (x > 0) - (x < 0), X),
        (lambda x: sorted([x, 1.0, -x], key=abs, reverse=True)[1] + sorted((x, 2.0))[0], X),
        (lambda n: ((n % 3, n) < (1, 20)) + 2 * ((n % 2, n % 3) in [(0, 0), (1, 2)]), N),
        (lambda n: RATES[n % 3] + RATES.get(n, 0.5), N),
        (lambda n: n.bit_length() * 100 + n.bit_count() + 1000 * (n / 2).is_integer(), N),
        (lambda n: max(k * 7 % 11 for k in range(n)) + min(k for k in range(n + 5) if k > n), N),
        (lambda n: all(n % k for k in range(2, n)) + 2 * any(k * k == n for k in range(n)), N),
        (lambda n: math.prod(k % 2 + 1 for k in range(n % 20)) + len(range(5, n, 3)), N),
        (lambda x: sum(map(math.floor, (x, x / 2))) + Ramp()(x) + np.max([x, 1]), X),
        (lambda x: functools.reduce(lambda a, c: a * x if a > 0 else c, [1.0, 2.0, 3.0]), X),
        (lambda n: numba.float64(n) / 2 + numba.int32(n), N),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_a_ufunc_gives_what_python_gives(body, x, device):
    floats.assert_same(get(gm.ufunc(body)(put(x, device))), np.array(list(map(body, x.tolist()))))


@pytest.mark.parametrize("dtype", ["int8", "int64", "uint64"])
def test_bit_length_at_the_ends_of_a_type(dtype):
    ends = [np.iinfo(dtype).min, 0, np.iinfo(dtype).max]
    lengths = gm.ufunc(lambda n: n.bit_length())(np.array(ends, dtype))
    assert lengths.tolist() == [n.bit_length() for n in ends]


def test_array_code_keeps_numpys_bools():
    floats.assert_same(gm.ufunc(lambda x: (x > 0) + (x > 1))(X), X > 0)
    with pytest.raises(TypeError, match="bool"):
        gm.ufunc(lambda a, b: a - b)(X > 0, X > 1)


def test_a_python_argument_is_what_python_takes_it_for():
    scaled = gm.ufunc(lambda x, by: x * by if isinstance(by, float) else -x if by is True else x)
    assert [scaled(3, by).item() for by in (0.5, True, False, 7)] == [1.5, -3, 3, 3]


def test_a_value_prints_as_its_type(capsys):
    gm.ufunc(lambda x: print(x, f"{x}", [x]) or x)(X)
    assert set(capsys.readouterr().out.replace("<traced float64>", "")) == set(" []\n")


def catches(x):
    try:
        return math.sqrt(x)
    except ValueError:
        return 0.0


@pytest.mark.parametrize(
    ("body", "x", "error", "message"),
    [
        (exhaustive, np.nan, TypeError, "returned no value"),
        (rejects, 100.0, ValueError, "is too large"),
        (lambda n: RATES[n], 3, KeyError, "no key"),
        (lambda n: 10 ** -int(n), 2, ValueError, r"10\.0\*\*-k"),
        (lambda n: max(k for k in range(n)), 0, ValueError, "empty"),
        (lambda n: sum(k for k in range(n)) + 2**64, 3, OverflowError, "int64"),
        (catches, 1.0, TypeError, "error of arithmetic"),
        (lambda x: x + np.random.rand(), 1.0, TypeError, "random draw"),
        (lambda x: x + ours.random.normal(), 1.0, TypeError, "random draw"),
        (lambda x: x + random.random(), 1.0, TypeError, "random draw"),
    ],
)
def test_what_would_be_wrong_is_an_error(body, x, error, message, device):
    with pytest.raises(error, match=message):
        gm.ufunc(body)(put([x], device))


def test_a_generator_that_the_body_makes_gives_constants():
    def body(x):
        return x + np.random.default_rng(0).random()

    floats.assert_same(gm.ufunc(body)(X), body(X))


def fills(n, out):
    out.fill(0.5)
    out += n


def divides(n, out):
    out[:] = n
    out /= 4


@pytest.mark.parametrize(
    "body",
    [
        *(fills, divides, lambda n, out: np.copyto(out, n / 2)),
        *(lambda n, out: np.sqrt(n, out=out), lambda n, out: np.sqrt(n, out)),
    ],
)
def test_every_write_to_an_output_decides_its_dtype(body, device):
    def kernel(n, out):
        body(n, out)

    kernel(N, expected := np.empty(N.shape))
    floats.assert_same(get(gm.gufunc("(n)->(n)")(kernel)(put(N, device))), expected)


def ranks(x):
    out = np.empty(len(x), np.int64)
    out[np.argsort(x)] = np.arange(len(x))
    out[[0, np.argmax(x)]] = out[[np.argmax(x), 0]]
    return out


def masks(x):
    y = x.copy()
    y[y > 0] *= x[x < 0].mean()
    return y + np.where(x > 0)[0][-1] + x[np.flatnonzero(x < 1)].sum()


def rolling(x):
    gaps, out = np.where(x < -1, np.nan, x), np.zeros(len(x))
    for i in range(2, len(x)):
        out[i] = np.median(x[:i]) + np.nansum(gaps[:i]) + np.nanmax(gaps[: i + 1])
        out[i] += x[:i].std(ddof=1) + np.count_nonzero(x[i:] > 0)
    return out


def factor(x):
    a = x.reshape(3, 4)
    return ours.linalg.cholesky(a @ a.T + ours.eye(3)).ravel()


@pytest.mark.parametrize("body", [ranks, masks, rolling, factor])
def test_a_gufunc_gives_what_numpy_gives(body, device):
    with gm.default_device("cpu"):
        expected = np.array(list(map(body, ROWS)))
    np.testing.assert_allclose(get(gm.gufunc("(n)->(m)")(body)(put(ROWS, device))), expected, 1e-12)


def test_no_positions_pick_nothing(device):
    picked = gm.gufunc("(n)->()")(lambda x: x[np.flatnonzero(x > 9) + 99].sum())
    floats.assert_same(get(picked(put(ROWS, device))), np.zeros(len(ROWS)))


def test_a_comprehension_over_pairs_is_a_loop(device):
    x = np.arange(200_000) % 7 - 3
    rises = gm.gufunc("(n)->()")(lambda x: sum(b - x[i] for i, b in enumerate(x[1:]) if b > x[i]))
    assert rises(put(x, device)).item() == np.maximum(np.diff(x), 0).sum()


def test_the_default_device_does_not_reach_a_body(device):
    with gm.default_device(device):
        weighted = gm.ufunc(lambda n: ours.square([1, 2])[n % 2] + gm.arange(3)[n % 3])
        floats.assert_same(get(weighted(put(N, device))), (N % 2 + 1) ** 2 + N % 3)
