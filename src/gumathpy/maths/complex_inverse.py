"""Inverse trigonometric and hyperbolic functions of complex numbers.

Each works in the first quadrant and copies its signs from the input, so the sign of a zero
chooses the side of a cut.
"""

from __future__ import annotations

import math

from ..dtypes import COMPLEXES
from ..expr import Complex, Value, fma, rare, select, sqrt
from . import hyperbolic  # noqa: F401 (it declares the real signatures)
from .coefficients.exponential import LN_2
from .coefficients.trigonometric import PI
from .complex_arithmetic import reciprocal
from .complex_logarithm import log_norm
from .complex_parts import (
    out_of_range,
    over_i,
    product_of_pairs,
    rounded_ratio,
    sum_of_products,
    times_i,
    unsigned_nan,
)
from .declare import function
from .floats import copy_sign, is_infinite, is_nan, rough_reciprocal
from .inverse_trigonometric import arctan2
from .logarithm import log, natural_log, reduce_log1p
from .paired import Pair, exact_product, exact_sum, ordered_sum
from .polynomials import exact

_RANGES = [(-10, 10), (-1.5, 1.5)]


def _root(square: Pair) -> tuple[Pair, Value]:
    """The square root, and the reciprocal of its high part to over half the precision."""
    root = sqrt(square.high)
    inverse = rough_reciprocal(root)
    return Pair(root, (fma(-root, root, square.high) + square.low) * 0.5 * inverse), inverse


def _one_minus_norm(x: Value, y: Value) -> Value:
    """1 - |z|**2, to within an ULP or two of |1 - z**2|."""
    return fma(-y, y, fma(-x, x, 1))


def _arcsine_parts(z: Complex) -> tuple[Value, Value]:
    """(a, v), with arcsin(|x| + i |y|) = arctan2(|x|, a) + i v."""
    # If sin(u + i v) = x + i y, then x = sin u cosh v and y = cos u sinh v. So cos u and sinh v
    # have the product y, and their squares have the difference t = 1 - |z|**2. The larger square
    # is (|t| + sqrt(t**2 + 4 y**2)) / 2, in which nothing cancels.
    x, y = abs(z.real), abs(z.imag)
    t = _one_minus_norm(x, y)
    spread = fma(t * 0.5, t * 0.5, y * y)
    larger, inverse = _root(ordered_sum(sqrt(spread), abs(t * 0.5)))
    inverse = fma(inverse, fma(-larger.high, inverse, 1), inverse)
    inverse_low = fma(-larger.low, inverse, fma(-larger.high, inverse, 1)) * inverse
    high, low = exact_product(y, inverse)
    smaller = Pair(high, fma(y, inverse_low, low))
    cos_u, sinh_v = select(t < 0, (smaller, larger), (larger, smaller))

    # v = log1p(sinh v + (cosh v - 1)), and tan u = x / (cos u cosh v).
    square = product_of_pairs(sinh_v, sinh_v)
    high, low = exact_sum(square.high, 1)
    cosh_v, _ = _root(Pair(high, low + square.low))
    high, low = ordered_sum(sinh_v.high, cosh_v.high - 1)
    v = natural_log(reduce_log1p(high, low + (sinh_v.low + cosh_v.low))).total
    adjacent = fma(cos_u.high, cosh_v.high, fma(cos_u.high, cosh_v.low, cos_u.low * cosh_v.high))

    # `spread` underflows only beside 1, where both are sqrt(y). Far out, v = log(2 |z|) and u is
    # the angle from the imaginary axis, on which it is 0 even if y is NaN.
    far = select((x == 0) & is_nan(y), 1, y), log_norm(z, doublings=2).total * 0.5
    extreme = select(spread < 1, (sqrt(y), sqrt(y)), far)
    return rare(out_of_range(spread), extreme, (adjacent, v))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def arcsin(z: Complex) -> Complex:
    adjacent, v = _arcsine_parts(z)
    return Complex(arctan2(z.real, adjacent), copy_sign(v, unsigned_nan(z.imag)))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def arccos(z: Complex) -> Complex:
    adjacent, v = _arcsine_parts(z)
    return Complex(arctan2(adjacent, z.real), copy_sign(v, -unsigned_nan(z.imag)))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def arcsinh(z: Complex) -> Complex:
    # arcsin is odd and commutes with conjugation, so swapping the parts serves for a turn by i.
    imag, real = arcsin(Complex(z.imag, z.real))
    return Complex(real, imag)


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def arccosh(z: Complex) -> Complex:
    adjacent, v = _arcsine_parts(z)
    return Complex(v, copy_sign(arctan2(adjacent, z.real), unsigned_nan(z.imag)))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def arctanh(z: Complex) -> Complex:
    # arctanh z = log1p(4 x / |1 - z|**2) / 4 + i arctan2(2 y, 1 - |z|**2) / 2.
    x, y = abs(z.real), abs(z.imag)
    gap = exact_sum(-x, 1)
    high, low = sum_of_products(gap.high, gap.high, y, y)
    ratio = rounded_ratio(Pair(4 * x, x.like(0)), Pair(high, fma(2 * gap.high, gap.low, low)))
    real = natural_log(reduce_log1p(ratio)).total * 0.25
    imag = arctan2(y + y, _one_minus_norm(x, y)) * 0.5

    # |1 - z|**2 underflows only where x = 1. Far out, arctanh z = 1 / z + i pi / 2.
    beside_pole = (exact(LN_2) - log(y)) * 0.5, select(y == 0, y, exact(PI) / 4)
    infinite = is_infinite(x) | is_infinite(y)
    far = (
        select(infinite | (x == 0), 0, reciprocal(Complex(x, y)).real),
        select(is_nan(y) | (is_nan(x) & ~infinite), x.like(math.nan), exact(PI) / 2),
    )
    real, imag = rare(out_of_range(high), select(high < 1, beside_pole, far), (real, imag))
    return Complex(copy_sign(real, unsigned_nan(z.real)), copy_sign(imag, z.imag))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def arctan(z: Complex) -> Complex:
    return over_i(arctanh(times_i(z)))
