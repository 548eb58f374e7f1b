"""Exponentials."""

from __future__ import annotations

import math

from ..dtypes import FLOATS
from ..expr import Value, fma, rare, select
from .coefficients.exponential import EXP_TAIL, LN_2
from .declare import function
from .floats import add_to_exponent, power_of_two, round_product
from .paired import Pair
from .polynomials import exact, polynomial, split


def reduce_exp(x: Value) -> tuple[Pair, Value]:
    """(p, k) with e**x = 2**k * (p.high + p.low) and p near 1. Only k's low bits are meaningful."""
    # x = k ln 2 + r + c, with |r| <= ln(2) / 2. r is exact, and c is tiny.
    ln_2 = exact(LN_2)
    ln_2_high, ln_2_low = split(ln_2, x.dtype)
    whole, k = round_product(x, 1 / ln_2)
    r = fma(whole, -ln_2_high, x)
    s = fma(whole, -ln_2_low, r)
    # e**s = 1 + r + c + s**2 * P(s). 1 + r is kept exactly, so only the last addition rounds much.
    high = 1 + r
    low = fma(whole, -ln_2_low, (1 - high) + r)
    return Pair(high, fma(s * s, polynomial(s, EXP_TAIL), low)), k


@function(FLOATS, ulp=1, ranges=[(-10, 10), (-104, 89), (-746, 710)])
def exp(x: Value) -> Value:
    """The exponential, e**x."""
    dtype = x.dtype
    p, k = reduce_exp(x)
    near_one = p.high + p.low
    normal_limit = math.floor((-dtype.min_exponent - 1) * math.log(2))
    zero_limit = math.ceil((dtype.precision - dtype.min_exponent + 1) * math.log(2))

    # Near the ends 2**k itself is out of range, so it is applied in two halves.
    extreme = near_one * power_of_two(k >> 1, dtype) * power_of_two(k - (k >> 1), dtype)
    extreme = select(abs(x) < zero_limit, extreme, select(x < 0, 0, x + math.inf))
    return rare(~(abs(x) < normal_limit), extreme, add_to_exponent(near_one, k))
