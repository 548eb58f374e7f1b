"""The functions of several arguments, far beyond the parameters for which their bound is stated."""

from itertools import pairwise

import numpy as np
import pytest
from mpmath import mp

import gumathpy as gm
from tests.devices import get, put
from tests.reference import special_of_several as true

COUNT = 12
NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)


def call(name, device, *operands):
    return get(getattr(gm.special, name)(*(put(x, device) for x in operands)))


def assert_twelve_digits(name, reference, device, *operands):
    for result, *point in zip(call(name, device, *operands), *operands):
        with mp.workprec(150 + max(abs(mp.mag(x)) for x in point)):
            expected = float(reference(*map(mp.mpf, point)))
        assert result == pytest.approx(expected, rel=1e-12, abs=1e-320), point


def sizes(rng, exponents, count=COUNT):
    return 10 ** rng.uniform(*exponents, count)


def by_quadrature(log_density, x, mean, deviation):
    """The distribution function of a nearly normal density."""
    step = mp.sign(x - mean) * deviation / max(abs(x - mean) / deviation, 1)
    here = log_density(x)
    shape = mp.fsum(
        weight * (end - start) * mp.exp(log_density(x + (start + t * (end - start)) * step) - here)
        for start, end in pairwise([0, 2, 4, 7, 11, 16, 24, 36])
        for t, weight in zip((NODES + 1) / 2, WEIGHTS / 2)
    )
    tail = shape * mp.exp(here) * abs(step)
    return tail if x < mean else 1 - tail


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


@pytest.mark.parametrize(("a", "b"), [((-320, 3), (-320, 308)), ((-1, 2), (3, 20))])
def test_beta_of_arguments_far_apart(a, b, device):
    rng = np.random.default_rng(0)
    assert_twelve_digits("beta", true.beta, device, sizes(rng, a), sizes(rng, b))


@pytest.mark.parametrize("exponents", [(-320, 308), (3, 20), (300, 308)])
def test_betaln_at_every_size(exponents, device):
    rng = np.random.default_rng(1)
    assert_twelve_digits("betaln", log_beta, device, sizes(rng, exponents), sizes(rng, exponents))


@pytest.mark.parametrize("name", ["gammainc", "gammaincc"])
@pytest.mark.parametrize(("a", "x"), [((-300, 0), (-3, 2)), ((-20, 1), (-320, 0))])
def test_incomplete_gamma_of_tiny_arguments(name, a, x, device):
    rng = np.random.default_rng(2)
    assert_twelve_digits(name, getattr(true, name), device, sizes(rng, a), sizes(rng, x))


@pytest.mark.parametrize("exponents", [(4, 6), (6, 30)])
def test_incomplete_gamma_of_a_huge_shape(exponents, device):
    def reference(a, x):
        scale = mp.loggamma(a)
        return by_quadrature(lambda t: (a - 1) * mp.log(t) - t - scale, x, a, mp.sqrt(a))

    a = sizes(np.random.default_rng(3), exponents)
    x = a + np.sqrt(a) * np.linspace(-30, 4, COUNT)
    assert_twelve_digits("gammainc", reference, device, a, x)
    assert_twelve_digits("gammaincc", lambda *p: 1 - reference(*p), device, a[-4:], x[-4:])


@pytest.mark.parametrize(("a", "b"), [((-300, 0), (-300, 2)), ((-2, 3), (-30, 0))])
def test_betainc_of_tiny_parameters(a, b, device):
    rng = np.random.default_rng(4)
    assert_twelve_digits(
        "betainc", true.betainc, device, sizes(rng, a), sizes(rng, b), rng.random(COUNT)
    )


@pytest.mark.parametrize("exponents", [(5, 15), (15, 300)])
def test_betainc_of_one_huge_parameter(exponents, device):
    """Such as a binomial of 10**12 trials with a few successes."""
    rng = np.random.default_rng(5)
    a, b = sizes(rng, (-3, 2.5)), sizes(rng, exponents)
    x = abs(a + np.sqrt(a + 1) * rng.uniform(-9, 9, COUNT)) / b
    assert_twelve_digits("betainc", true.betainc, device, a, b, x)
    if exponents[1] < 16:
        assert_twelve_digits("betainc", true.betainc, device, b, a, 1 - x)


@pytest.mark.parametrize("exponents", [(4, 5), (5, 8.4), (8.5, 25)])
def test_betainc_of_two_huge_parameters(exponents, device):
    def reference(a, b, x):
        scale, deviation = log_beta(a, b), mp.sqrt(a * b / (a + b) ** 3)

        def log_density(t):
            return (a - 1) * mp.log(t) + (b - 1) * mp.log(1 - t) - scale

        return by_quadrature(log_density, x, a / (a + b), deviation)

    rng = np.random.default_rng(6)
    a, b = sizes(rng, exponents, 6), sizes(rng, exponents, 6)
    x = (a + np.sqrt(a * b / (a + b)) * np.array([-35, -8, -1, -0.01, 0.3, 3])) / (a + b)
    assert_twelve_digits("betainc", reference, device, a, b, x)


def test_zeta_and_polygamma_neither_overflow_nor_underflow_on_the_way(device):
    rng = np.random.default_rng(7)
    s, q = 1 + sizes(rng, (-15, 0), 4), sizes(rng, (-30, 300), 4)
    assert_twelve_digits("zeta", true.hurwitz_zeta, device, s, q)
    n = np.array([200.0, 1000, 2, 1])
    assert_twelve_digits("polygamma", true.polygamma, device, n, np.array([100, 400, 1e150, 1e300]))


def test_no_size_of_argument_gives_a_nan_or_leaves_the_range(device):
    rng = np.random.default_rng(8)
    ends = [5e-324, 1e-310, 1, 2, 1e308, np.finfo(float).max]
    kinds = [(-323, 308), (-20, 20), (-1, 1)]
    a, b, x = (
        rng.permutation(np.concatenate([*(sizes(rng, k, 3000) for k in kinds), ends * 300]))
        for _ in range(3)
    )
    lower, upper = call("gammainc", device, a, x), call("gammaincc", device, a, x)
    assert (np.minimum(lower, upper) >= 0).all()
    np.testing.assert_allclose(lower + upper, 1, rtol=1e-13)
    with np.errstate(over="ignore"):
        for point in (x / (1 + x), 1 / (1 + b / a)):
            result = call("betainc", device, a, b, point)
            assert ((result >= 0) & (result <= 1)).all()
    for sign in (1, -1):
        assert not np.isnan(call("beta", device, a * sign, b)).any()
        assert not np.isnan(call("zeta", device, np.floor(a) + 2, x * sign)).any()
        assert not np.isnan(call("polygamma", device, np.floor(a) + 1, x * sign)).any()
