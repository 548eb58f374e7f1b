"""The Bessel functions J and Y of orders 0 and 1.

Near 0 they are power series, with a logarithm for Y. Beyond that J + i Y is taken in polar form:
its modulus, and its phase less x, are smooth in 1 / x and do not oscillate.
"""

from __future__ import annotations

import math

from ...expr import Value, fma, rare, select
from ..coefficients.bessel import (
    AMPLITUDE,
    J0,
    J1,
    MODULUS_0,
    MODULUS_1,
    NEAR_END,
    PHASE_0,
    PHASE_1,
    Y0,
    Y1,
)
from ..coefficients.trigonometric import PI
from ..declare import derivative
from ..floats import flip_sign, is_positive_normal
from ..logarithm import log, natural_log, reduce_log
from ..paired import exact_sum, ordered_sum
from ..polynomials import exact, split
from ..quadrants import Reduced, reduce_angle
from ..trigonometric import sin_and_cos_of_reduced
from . import slopes
from .blocks import inverse_root, piecewise, scaled_sum
from .declare import special

_TWO_OVER_PI = 2 / exact(PI)
_RANGES = [(0, 30), (0, 3), (-30, 30), (0, 1e5)]
_NEAR_A_ZERO = "the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000))"


def _far(order: int, x: Value) -> tuple[Value, Value]:
    """(J, Y) from the modulus and the phase."""
    root = inverse_root(x)
    r = fma(root.high, root.high, root.high * 2 * root.low)
    modulus = scaled_sum(
        root, exact(AMPLITUDE), r * r * piecewise(r, (MODULUS_0, MODULUS_1)[order])
    )

    # The angle x - order pi / 2 - pi / 4 + shift stays a pair, so that zeros keep their place.
    # -pi / 4 is also pi / 4 less a quadrant, and one of the two leaves the remainder in range.
    shift = r * piecewise(r, (PHASE_0, PHASE_1)[order])
    quadrant, remainder, excess = reduce_angle(x)
    backwards = remainder < -shift
    sign = select(backwards, x.like(1), -1)
    eighth_high, eighth_low = split(exact(PI) / 4, x.dtype)
    turned = ordered_sum(sign * eighth_high, remainder)
    high, low = exact_sum(turned.high, shift)
    excess = fma(sign, -eighth_low, excess) - (turned.low + low)
    quadrant = select(backwards, quadrant - (order + 1), quadrant - order)
    sine, cosine = sin_and_cos_of_reduced(Reduced(quadrant, high, excess))
    return modulus * cosine, modulus * sine


def _j0_near(x: Value) -> Value:
    return fma(x * x, piecewise(x * x, J0), 1)


def _j1_near(x: Value) -> Value:
    return fma(x, 0.5, x * (x * x) * piecewise(x * x, J1))


@special(ulp_of=_NEAR_A_ZERO, ranges=_RANGES)
@derivative(lambda f, x: -f.j1(x))
def j0(x: Value) -> Value:
    """The Bessel function of the first kind, of order 0."""
    return select(abs(x) < NEAR_END, _j0_near(x), _far(0, abs(x))[0])


@special(ulp_of=_NEAR_A_ZERO, ranges=_RANGES)
@derivative(lambda f, x: slopes.of_order_1(f, x, f.j0(x), f.j1(x), -1))
def j1(x: Value) -> Value:
    """The Bessel function of the first kind, of order 1."""
    a = abs(x)
    return flip_sign(select(a < NEAR_END, _j1_near(a), _far(1, a)[0]), x)


@special(ulp_of=_NEAR_A_ZERO, ranges=_RANGES)
@derivative(lambda f, x: -f.y1(x))
def y0(x: Value) -> Value:
    """The Bessel function of the second kind, of order 0. It is NaN for x < 0."""
    factor_high, factor_low = split(_TWO_OVER_PI, x.dtype)
    factor = fma(x * x * factor_high, piecewise(x * x, J0), factor_low)
    near = fma(log(x), factor_high, fma(log(x), factor, piecewise(x * x, Y0)))
    return select(x == 0, -math.inf, select(x < NEAR_END, near, _far(0, x)[1]))


@special(ulp_of=_NEAR_A_ZERO, ranges=_RANGES)
@derivative(lambda f, x: f.y0(x) - f.y1(x) / x)
def y1(x: Value) -> Value:
    """The Bessel function of the second kind, of order 1. It is NaN for x < 0."""
    pole = -_TWO_OVER_PI / x
    log_x = natural_log(reduce_log(x)).total
    near = pole + fma(log_x * _TWO_OVER_PI, _j1_near(x), x * piecewise(x * x, Y1))
    ends = select((x >= 0) & (x < 1), -_TWO_OVER_PI / abs(x), math.nan)
    return rare(~is_positive_normal(x), ends, select(x < NEAR_END, near, _far(1, x)[1]))
