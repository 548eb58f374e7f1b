"""The inverses of the error function and of the normal distribution.

As Giles (2011) observed, erfinv(x) / x is nearly linear in w = -ln(1 - x**2), and nearly sqrt(w)
in the tails. Each function here forms 1 - x**2 from its own argument, with no cancellation.
"""

from __future__ import annotations

import math
from fractions import Fraction

from ...expr import Value, fma, rare, select, sqrt
from ..coefficients.quantiles import CENTRAL, CENTRAL_END, SLOPE, SQRT_2, TAIL
from ..declare import derivative
from ..floats import copy_sign
from ..logarithm import log, natural_log, reduce_log
from ..polynomials import exact, split
from . import slopes
from .blocks import at_most, piecewise
from .declare import special


def _scaled_inverse(x: Value, gap: Value, scale: Fraction = Fraction(1)) -> Value:
    """scale * erfinv(x), where `gap` is 1 - x**2."""
    w = -natural_log(reduce_log(gap)).total
    high, low = split(scale * exact(SLOPE), x.dtype)
    central = fma(x, high, x * fma(w if scale == 1 else w * scale, piecewise(w, CENTRAL), low))

    w = -log(gap)
    root = sqrt(w * round(scale**2))
    tail = fma(root, piecewise(natural_log(reduce_log(w)).total, TAIL), root)
    tail = select(gap > 0, copy_sign(tail, x), select(gap == 0, x * math.inf, math.nan))
    return rare(~(gap > math.exp(-CENTRAL_END)), tail, copy_sign(central, x))


@special(ranges=[(-1, 1)])
@derivative(slopes.of_erfinv)
def erfinv(y: Value) -> Value:
    """The x with erf(x) = y. It is NaN outside [-1, 1]."""
    return _scaled_inverse(y, fma(-y, y, 1))


@special(ranges=[(0, 2), (0, 0.001)])
@derivative(slopes.of_erfcinv)
def erfcinv(y: Value) -> Value:
    """The x with erfc(x) = y, accurate where y is tiny. It is NaN outside [0, 2]."""
    return _scaled_inverse(1 - y, fma(-y, y, 2 * at_most(y, 4)))


@special(ranges=[(0, 1), (0, 0.001)])
@derivative(slopes.of_ndtri)
def ndtri(p: Value) -> Value:
    """The x with ndtr(x) = p: the standard normal quantile. It is NaN outside [0, 1]."""
    return _scaled_inverse(fma(p, 2, -1), fma(p * -4, p, p * 4), exact(SQRT_2))
