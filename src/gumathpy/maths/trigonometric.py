"""Trigonometric functions."""

from __future__ import annotations

import math

from ..dtypes import FLOATS
from ..expr import Value, fma, select
from .coefficients.trigonometric import COS_TAIL, PI, SIN_TAIL, TAN_TAIL
from .declare import derivative, function
from .floats import flip_sign, rough_reciprocal
from .paired import Pair, ordered_fma
from .polynomials import exact, polynomial
from .quadrants import Reduced, reduce_angle

_ANGLES = [(-10, 10), (-1, 1), (-2e5, 2e5), (-1e12, 1e12)]


def sin_and_cos(x: Value) -> tuple[Value, Value]:
    """(sin x, cos x) from one reduction, each under 1 ULP. An unused one costs nothing."""
    return sin_and_cos_of_reduced(reduce_angle(x))


def sin_and_cos_of_reduced(angle: Reduced) -> tuple[Value, Value]:
    quadrant, r, excess = angle
    square = r * r
    cube = r * square
    # sin(r - e) = r - (r**3 P + e) and cos(r - e) = 1 - r (r / 2 - (r**3 Q + e)), to first order
    # in e and in r.
    sine = r - fma(cube, polynomial(square, SIN_TAIL), excess)
    cosine = fma(r, fma(r, -0.5, fma(cube, polynomial(square, COS_TAIL), excess)), 1)

    # A quarter turn takes (sin, cos) to (cos, -sin).
    sine, cosine = select((quadrant & 1) == 0, (sine, cosine), (cosine, sine))
    to_sign = r.dtype.bits - 2
    return flip_sign(sine, quadrant << to_sign), flip_sign(cosine, (quadrant + 1) << to_sign)


@function(FLOATS, ulp=1, ranges=_ANGLES)
@derivative(lambda f, x: f.cos(x))
def sin(x: Value) -> Value:
    """The sine of an angle in radians."""
    return sin_and_cos(x)[0]


@function(FLOATS, ulp=1, ranges=_ANGLES)
@derivative(lambda f, x: -f.sin(x))
def cos(x: Value) -> Value:
    """The cosine of an angle in radians."""
    return sin_and_cos(x)[1]


@function(FLOATS, ulp=1, ranges=_ANGLES)
@derivative(lambda f, x: 1 + f.square(f.tan(x)))
def tan(x: Value) -> Value:
    """The tangent of an angle in radians."""
    # tan r = (r - r**3 P) / (1 - c r**2), with c = (2 / pi)**2. Dividing the poles out leaves a
    # short polynomial, and a quarter turn only swaps the two parts and negates one.
    quadrant, r, excess = reduce_angle(x)
    square = r * r
    tail = fma(r * square, polynomial(square, TAN_TAIL), excess)
    above = r - tail
    above_low = (r - above) - tail

    c = 4 / exact(PI) ** 2
    square_low = fma(r * -2, excess, fma(r, r, -square))
    below, below_low = ordered_fma(square, -c, 1)
    below_low = fma(square_low, -c, below_low)

    numerator, denominator = select(
        (quadrant & 1) == 0,
        (Pair(above, above_low), Pair(below, below_low)),
        (Pair(-below, -below_low), Pair(above, above_low)),
    )
    return _quotient(numerator, denominator)


def _quotient(a: Pair, b: Pair) -> Value:
    """a / b, barely worse than correctly rounded, for |b| well inside the normal range."""
    inverse = rough_reciprocal(b.high)
    rough = a.high * inverse
    surplus = fma(rough, b.low, fma(rough, b.high, -a.high) - a.low)
    return fma(-surplus, inverse, rough)


@function(FLOATS, ulp=1, ranges=[(-360, 360)], aliases=("radians",))
@derivative(math.pi / 180)
def deg2rad(x: Value) -> Value:
    """An angle in degrees, converted to radians."""
    return x * (exact(PI) / 180)  # the factor's rounding adds at most 0.16 ULP


@function(FLOATS, ulp=1, ranges=[(-10, 10)], aliases=("degrees",))
@derivative(180 / math.pi)
def rad2deg(x: Value) -> Value:
    """An angle in radians, converted to degrees."""
    return x * (180 / exact(PI))  # the factor's rounding adds at most 0.32 ULP
