"""Roots of unity, exp(-2 pi i j / n): exact enough for constants, and as a program for tables."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache

from ..dtypes import FLOAT64, INT64
from ..expr import Complex, Value, fma, quotient, select
from ..maths.coefficients.trigonometric import PI
from ..maths.paired import Pair, exact_product, ordered_fma, ordered_sum
from ..maths.polynomials import exact, split

_BITS = 160
_TERMS = 10
"""Of the series of the sine and of the cosine. At pi / 4 the next is below 2**-68."""


@cache
def cos_and_sin(j: int, n: int) -> tuple[Fraction, Fraction]:
    """Of the angle 2 pi j / n, far beyond float64's precision."""
    angle = int(2 * exact(PI) * Fraction(j % n, n) * 2**_BITS)
    sums, term, k = [0] * 4, 1 << _BITS, 0
    while term:
        sums[k % 4] += term
        k += 1
        term = (term * angle >> _BITS) // k
    return Fraction(sums[0] - sums[2], 2**_BITS), Fraction(sums[1] - sums[3], 2**_BITS)


def root(j: Value, n: Value) -> Complex:
    """exp(-2 pi i j / n) for uint64 j < n < 2**50, each part within 0.55 ULP.

    The angle is reduced in integers, so the roots have all the symmetries of the circle.
    """
    quadrant = quotient(8 * j + n, 2 * n)
    rest, whole = ((4 * j - quadrant * n).to(INT64).to(FLOAT64)), n.to(INT64).to(FLOAT64)
    ratio = rest / whole
    ratio_low = fma(-ratio, whole, rest) / whole
    quarter, quarter_low = split(exact(PI) / 2, FLOAT64)
    angle, low = exact_product(ratio, quarter)
    low = fma(ratio_low, quarter, fma(ratio, quarter_low, low))
    cosine, sine = _of_small_angle(angle, low)

    # A quarter turn takes (cos, sin) to (-sin, cos). A zero is always +0.
    real, imag = select((quadrant & 1) == 0, (cosine, 0 - sine), (0 - sine, 0 - cosine))
    return Complex(*select((quadrant & 2) == 0, (real, imag), (0 - real, 0 - imag)))


def _of_small_angle(x: Value, low: Value) -> tuple[Value, Value]:
    """The cosine and sine of x + low, for |x| <= pi / 4, with their first two terms in pairs."""
    square = exact_product(x, x)
    cosine, sine = (_series(square, first) for first in (0, 1))
    high, error = exact_product(x, sine.high)
    return (
        cosine.high + fma(-low, high, cosine.low),
        high + fma(low, cosine.total, fma(x, sine.low, error)),
    )


def _series(square: Pair, first: int) -> Pair:
    """The sum of (-square)**k / (2 k + first)!."""
    _, second, *rest = (Fraction((-1) ** k, math.factorial(2 * k + first)) for k in range(_TERMS))
    tail = square.high.like(rest.pop())
    for coefficient in reversed(rest):
        tail = fma(tail, square.high, coefficient)
    leading, leading_low = split(second, FLOAT64)
    factor = ordered_sum(leading, fma(tail, square.high, leading_low))
    high, low = ordered_fma(square.high, factor.high, 1)
    return Pair(high, fma(square.high, factor.low, fma(square.low, factor.high, low)))
