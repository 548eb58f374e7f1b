"""The probabilities that counts are drawn by, to more digits than a test of fit can see."""

from fractions import Fraction
from math import comb

import numpy as np
from mpmath import mp

from gumathpy.dtypes import FLOAT64
from gumathpy.random.distributions import discrete, saddle_point
from gumathpy.typetable import Function, TypeSignature
from gumathpy.ufuncs.ufunc import Ufunc
from tests.devices import get, put


def evaluated(body, triples, device):
    function = Ufunc(Function("body", "", 3, 1, [TypeSignature((FLOAT64,) * 3, (FLOAT64,), body)]))
    return get(function(*put(np.array(triples, float).T, device)))


def test_log_poisson_is_accurate_for_any_mean(device):
    pairs = [(k, mean) for k in range(40) for mean in (1, 10.25, 33)]
    pairs += [(m + int(z * m**0.5), m) for m in (10**3, 10**9, 2**62) for z in (-8, -1, 0, 0.3, 8)]
    with mp.workprec(150):
        expected = [
            float((k + mp.mpf(0.5)) * mp.log(m) - m - mp.loggamma(k + 1) + mp.log(2 * mp.pi) / 2)
            for k, m in pairs
        ]
    found = evaluated(saddle_point.log_poisson, [(k, k - m, m) for k, m in pairs], device)
    np.testing.assert_allclose(found, expected, 1e-14, 1e-14)


def test_a_hypergeometric_search_starts_within_its_margin(device):
    tables = [
        (row, column, total)
        for total in (2, 7, 38, 39, 41, 100, 1000, 10**6, 2 * 10**9)
        for row in (0, 1, 2, 9, 15, 19, 99, 3000)
        for column in {row, total // 2, min(10 * total // (row + 1), total // 2)}
        if row <= column <= total // 2 and row * column < 10 * total
    ]
    expected = [float(Fraction(comb(n - k, row), comb(n, row))) for row, k, n in tables]
    found = evaluated(discrete._none_in_common, tables, device)
    np.testing.assert_allclose(found, expected, (1 - discrete._SEARCHED) / 4)
