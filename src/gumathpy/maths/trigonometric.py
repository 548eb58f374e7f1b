"""Trigonometric functions."""

from __future__ import annotations

from ..dtypes import FLOATS
from ..expr import Value, fma, select
from .coefficients.trigonometric import COS_TAIL, SIN_TAIL
from .declare import function
from .floats import flip_sign
from .polynomials import polynomial
from .quadrants import reduce_angle

_ANGLES = [(-10, 10), (-1, 1), (-2e5, 2e5), (-1e12, 1e12)]


def sin_and_cos(x: Value) -> tuple[Value, Value]:
    """(sin x, cos x) from one reduction, each under 1 ULP. An unused one costs nothing."""
    quadrant, r, excess = reduce_angle(x)
    square = r * r
    cube = r * square
    # sin(r - e) = r - (r**3 P + e) and cos(r - e) = 1 - r (r / 2 - (r**3 Q + e)), to first order
    # in e and in r.
    sine = r - fma(cube, polynomial(square, SIN_TAIL), excess)
    cosine = fma(r, fma(r, -0.5, fma(cube, polynomial(square, COS_TAIL), excess)), 1)

    # A quarter turn takes (sin, cos) to (cos, -sin).
    sine, cosine = select((quadrant & 1) == 0, (sine, cosine), (cosine, sine))
    to_sign = x.dtype.bits - 2
    return flip_sign(sine, quadrant << to_sign), flip_sign(cosine, (quadrant + 1) << to_sign)


@function(FLOATS, ulp=1, ranges=_ANGLES)
def sin(x: Value) -> Value:
    """The sine of an angle in radians."""
    return sin_and_cos(x)[0]


@function(FLOATS, ulp=1, ranges=_ANGLES)
def cos(x: Value) -> Value:
    """The cosine of an angle in radians."""
    return sin_and_cos(x)[1]
