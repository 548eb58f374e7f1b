"""The exponential integrals."""

from __future__ import annotations

import math

from ...expr import Value, fma, rare, select
from ..coefficients.exponential_integral import E1_FAR, E1_NEAR, EI_FAR, EI_NEAR, EI_NEAR_END, ROOT
from ..declare import derivative
from ..exponential import vanishing_point
from ..floats import is_positive_normal
from ..logarithm import log, natural_log, reduce_log
from ..paired import ordered_sum
from ..polynomials import exact, split
from .blocks import Exponential, at_most, inverse_root, piecewise, when
from .declare import special


@special(ranges=[(0, 10), (0, 2), (0, 105), (0, 745)])
@derivative(lambda f, x: -f.exp(-x) / x)
def exp1(x: Value) -> Value:
    """The exponential integral E1: of e**-t / t from x to infinity. It is NaN for x < 0."""
    near = piecewise(at_most(x, 1), E1_NEAR) - log(x)
    size = at_most(x, vanishing_point(x.dtype))
    denominator = ordered_sum(size, piecewise(inverse_root(size).high, E1_FAR))
    return select(x < 1, near, Exponential.of(-size).over(denominator))


def _expi_of_positive(x: Value) -> Value:
    """For a normal x."""
    # Both terms vanish at the zero, and have the same sign elsewhere. What rounding takes from
    # x / ROOT comes back through the derivative of the logarithm.
    root_high, root_low = split(exact(ROOT), x.dtype)
    size = at_most(x, vanishing_point(x.dtype))
    q, r = x / root_high, 1 / size
    high, low = natural_log(reduce_log(q))
    low += fma(fma(-q, root_high, x), r, -root_low / root_high)
    slope = piecewise(x, EI_NEAR)
    near = fma(x - root_high, slope, high + fma(slope, -root_low, low))

    far = Exponential.of(size).times(fma(r * r, piecewise(r, EI_FAR), r))
    return select(x < EI_NEAR_END, near, far)


@special(ranges=[(-10, 10), (0, 3), (0, 95), (-745, 720)])
@derivative(lambda f, x: f.exp(x / 2) / x * f.exp(x / 2))
def expi(x: Value) -> Value:
    """The exponential integral Ei: the principal value of that of e**t / t from -infinity to x."""
    ends = select(x == math.inf, x, log(x) - piecewise(x.like(0), E1_NEAR))
    positive = rare(~is_positive_normal(x) & ~(x < 0), ends, _expi_of_positive(x))
    return when(x < 0, -exp1(abs(x)), when(~(x < 0), positive, x))
