"""The gamma function and its logarithm."""

import math

import numpy as np
from mpmath import mp
from scipy import special

from tests.reference.error_function import around
from tests.reference.table import reference


def is_pole(x):
    return x <= 0 and x == math.floor(x)


def array_lgamma(x):
    return np.where(np.isinf(x), np.inf, special.gammaln(x))


def true_lgamma(x):
    return None if is_pole(x) else mp.re(mp.loggamma(x))


def lgamma_scale(result, x):
    return np.where(x < 0, np.maximum(abs(result), 1), result)


def array_tgamma(x):
    """SciPy's, with C's poles and signs of zero, which depend on SciPy's version."""
    negative = np.where(np.floor(x) % 2 == 0, 1, -1) * abs(special.gamma(x))
    negative = np.where(x == np.floor(x), np.nan, negative)
    return np.where(x == 0, 1 / x, np.where(x < 0, negative, special.gamma(x)))


def true_tgamma(x):
    return None if is_pole(x) or abs(x) > 300 else mp.gamma(x)


# Zeros, changes of formula, poles, powers of two where x + 2 rounds, and each type's limits.
LGAMMA_HARD = (
    0.366,
    0.5,
    1,
    1.5,
    2,
    2.5,
    -1,
    -2.457,
    -3,
    -10,
    -17,
    2**23,
    2**52,
    4.085e36,
    2.556e305,
)
TGAMMA_HARD = (1, 2, 31, 35.04, 127, 171.62, -0.5, -1, -4, -35, -41, -127, -171, -178, -184)

reference("lgamma", "f", array_lgamma, true_lgamma, scale=lgamma_scale, hard=around(*LGAMMA_HARD))
reference("tgamma", "f", array_tgamma, true_tgamma, hard=around(*TGAMMA_HARD))
