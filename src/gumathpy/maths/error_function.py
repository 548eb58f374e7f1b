"""The error function and its complement."""

from __future__ import annotations

import math

from ..dtypes import FLOATS
from ..expr import Value, fma, select
from . import slopes
from .coefficients.error_function import (
    ERF_LIMIT,
    ERF_TAIL,
    ERF_THRESHOLD,
    ERFC_LIMIT,
    ERFC_TAIL,
    KNEE,
    ROOT,
    ROOT_TAIL,
    SQRT_PI,
)
from .declare import derivative, function
from .floats import flip_sign, power_of_two
from .paired import Pair, exact_product, ordered_fma
from .polynomials import PerType, exact, long_polynomial, numbers, polynomial, split
from .precise import divide_pairs, exp_pair


def _size_up_to(x: Value, limits: PerType) -> Value:
    """|x|, or the limit if that is less. NaN stays."""
    (limit,) = numbers(limits, x.dtype)
    return select(abs(x) > limit, limit, abs(x))


@function(FLOATS, ulp=1, ranges=[(-4, 4), (-1, 1), (-6.5, 6.5)])
@derivative(lambda f, x: 2 / math.sqrt(math.pi) * slopes.gaussian(f, x))
def erf(x: Value) -> Value:
    """The error function: 2 / sqrt(pi) times the integral of e**(-t**2) from 0 to x."""
    threshold, root = exact(ERF_THRESHOLD), exact(ROOT)
    near_zero = fma(x, polynomial(x * x, ERF_TAIL), x)

    # From 7/8 on, erf = 1 - erfc needs erfc only to an absolute error, and its fourth root,
    # root + d, is flat enough for a polynomial: no exponential, no division, and nothing above 1.
    # The first squaring is expanded so that root + d is never rounded.
    d = polynomial(_size_up_to(x, ERF_LIMIT) - threshold, ROOT_TAIL)
    square_root = fma(d, d + 2 * root, root**2)
    near_one = fma(-square_root, square_root, 1)
    return select(abs(x) >= threshold, flip_sign(near_one, x), near_zero)


@function(FLOATS, ulp=2, ranges=[(-4, 4), (-1, 1), (0, 10.5), (0, 28)])
@derivative(lambda f, x: -2 / math.sqrt(math.pi) * slopes.gaussian(f, x))
def erfc(x: Value) -> Value:
    """The complementary error function, 1 - erf(x), accurate where it is tiny."""
    # erfc(a) = e**(-a**2) / D for a >= 0. D runs from 1 to nearly sqrt(pi) a, so the line
    # 1 + sqrt(pi) a, kept as a pair, leaves only a small part to a polynomial in w, in [0, 0.92].
    dtype = x.dtype
    a = _size_up_to(x, ERFC_LIMIT)
    w = a / (a + exact(KNEE))
    slope_high, slope_low = split(exact(SQRT_PI), dtype)
    line = ordered_fma(a, slope_high, 1)
    high, low = ordered_fma(w, long_polynomial(w - 0.5, ERFC_TAIL), line.high)
    denominator = Pair(high, low + fma(a, slope_low, line.low))

    square = exact_product(a, a)
    p, k = exp_pair(Pair(-square.high, -square.low))
    # 2**k may be subnormal. With it lifted, only the last product rounds.
    lift = 2 * dtype.precision
    lifted = divide_pairs(p, denominator) * power_of_two(k + lift, dtype)
    return select(x < 0, fma(lifted, -(2.0**-lift), 2), lifted * 2.0**-lift)
