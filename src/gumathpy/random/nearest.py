"""A sine with about ten bits to spare, so that it nearly always rounds as a C library's does."""

from __future__ import annotations

from fractions import Fraction
from math import factorial

from ..expr import Value, fma, select
from ..maths.floats import flip_sign
from ..maths.paired import Pair, exact_product, ordered_sum
from ..maths.polynomials import split
from ..maths.quadrants import reduce_angle


def _product(a: Pair, b: Pair) -> Pair:
    high, low = exact_product(a.high, b.high)
    return Pair(high, fma(a.high, b.low, fma(a.low, b.high, low)))


def nearest_sin(x: Value) -> Value:
    """sin x, from Taylor's series of the sine or the cosine of the remainder, in pairs."""
    quadrant, r, excess = reduce_angle(x)
    is_sine, angle = (quadrant & 1) == 0, Pair(r, -excess)
    square = _product(angle, angle)

    def coefficient(k: int) -> Pair:
        exact = (Fraction((-1) ** k, factorial(2 * k + odd)) for odd in (1, 0))
        sine, cosine = (Pair(*map(x.like, split(each, x.dtype))) for each in exact)
        return select(is_sine, sine, cosine)

    terms = x.dtype.precision // 7 + 3
    total = coefficient(terms)
    for k in reversed(range(terms)):
        rest, own = _product(total, square), coefficient(k)
        high, low = ordered_sum(own.high, rest.high)
        total = Pair(high, low + (own.low + rest.low))
    result = select(is_sine, _product(total, angle), total).total
    return flip_sign(result, quadrant << (x.dtype.bits - 2))
