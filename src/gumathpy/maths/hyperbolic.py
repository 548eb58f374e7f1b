"""Hyperbolic functions and their inverses."""

from __future__ import annotations

import math

from ..dtypes import FLOATS
from ..expr import Value, fma, select
from .coefficients.exponential import LN_2
from .coefficients.hyperbolic import COTH_TAIL
from .declare import function
from .floats import copy_sign, power_of_two, rough_reciprocal, round_product
from .polynomials import exact, polynomial, split

_SPARE_BITS = 6


@function(FLOATS, ulp=1, ranges=[(-5, 5), (-1, 1), (-20, 20)])
def tanh(x: Value) -> Value:
    """The hyperbolic tangent."""
    # |x| = k ln(2) / 2 + r, with |r| <= ln(2) / 4. Then tanh(k ln(2) / 2) = a / b, where a and b
    # are 1 -+ 2**-k, and tanh r = r / (1 + c), where c = r coth r - 1 is a very short polynomial.
    # By the addition formula, tanh |x| = (a (1 + c) + b r) / (b (1 + c) + a r).
    dtype = x.dtype
    step = exact(LN_2) / 2
    step_high, step_low = split(step, dtype)
    saturated = (dtype.precision + 2) * math.log(2) / 2
    size = select(abs(x) > saturated, saturated, abs(x))
    minus_k, exponent = round_product(size, -1 / step)
    r = fma(minus_k, step_high, size)
    c = r * r * polynomial(r * r, COTH_TAIL)
    # Once b has to round, a follows it, which keeps their ratio.
    b = 1 + power_of_two(exponent, dtype)
    a = fma(power_of_two(exponent, dtype), -2, b)

    # A rough quotient q leaves the remainder u (1 + c) + v r, with u = a - q b and v = b - q a.
    # Both are exact once q's last bits are cleared.
    inverse = rough_reciprocal(fma(a, r, fma(b, c, b)))
    q = fma(b, r, fma(a, c, a)) * inverse
    q = (q.bits & -(1 << _SPARE_BITS)).view(dtype)
    u, v = fma(-q, b, a), fma(-q, a, b)
    remainder = fma(u, c, fma(v, r, u))
    if abs(step_low) > dtype.epsilon / 64:  # float32 happens to hold ln 2 well enough
        remainder = fma(v, minus_k * step_low, remainder)
    return copy_sign(fma(remainder, inverse, q), x)
