"""A logarithm and an exponential in pairs of floats, for functions that magnify their errors.

x**y and Gamma(x) are each e**t, where t may be several hundred. An error in t is a relative error
in the result, so t needs about ten more bits than a float has.
"""

from __future__ import annotations

import math

from ..encoding import encode
from ..expr import Value, fma, select
from .coefficients.exponential import EXP_TAIL, LN_2
from .coefficients.precise import ATANH_TAIL
from .exponential import in_binades
from .floats import power_of_two, rough_reciprocal
from .paired import Pair, exact_product, exact_sum, ordered_fma, ordered_sum
from .polynomials import PerType, exact, numbers, polynomial, split


def multiply_pair(a: Value, b: Pair) -> Pair:
    """a * b."""
    high, low = exact_product(a, b.high)
    return Pair(high, fma(a, b.low, low))


def add_pairs(a: Pair, b: Pair) -> Pair:
    high, low = exact_sum(a.high, b.high)
    return Pair(high, low + (a.low + b.low))


def multiply_pairs(a: Pair, b: Pair) -> Pair:
    high, low = multiply_pair(a.high, b)
    return Pair(high, fma(a.low, b.high, low))


def divide_pairs(a: Pair, b: Pair) -> Value:
    """a / b, rounded little more than once. b and 1 / b are normal, and `b.low` is a few ULPs."""
    reciprocal = rough_reciprocal(b.high)
    rough = a.total * reciprocal
    remainder = fma(-rough, b.low, fma(-rough, b.high, a.high) + a.low)
    return fma(remainder, reciprocal, rough)


def odd_series(u: Value, tail: PerType) -> Pair:
    """u + u**3 * P(u**2), where rounding touches only the terms from u**5 up."""
    first, *rest = numbers(tail, u.dtype)
    square = exact_product(u, u)
    cube = multiply_pair(u, square)
    inner = u.like(rest.pop())
    for coefficient in reversed(rest):
        inner = fma(inner, square.high, coefficient)
    factor = ordered_fma(square.high, inner, first)
    high, low = ordered_fma(cube.high, factor.high, u)
    return Pair(high, fma(cube.high, factor.low, fma(cube.low, factor.high, low)))


def log_pair(x: Value, doublings: Value | None = None) -> Pair:
    """ln(x / 2**doublings) for a positive normal x, with about 10 bits to spare."""
    # x = 2**k * m, with m in [sqrt(1/2), sqrt(2)). The exponent field becomes a float by being
    # placed in the low bits of 2**fraction_bits.
    dtype = x.dtype
    least, unit = encode(math.sqrt(0.5), dtype), 1 << dtype.fraction_bits
    moved = x.bits + (encode(1, dtype) - least)
    m = ((moved & (unit - 1)) + least).view(dtype)
    field = ((moved >> dtype.fraction_bits) | encode(unit, dtype)).view(dtype)
    k = field - (unit + dtype.max_exponent)
    if doublings is not None:
        k -= doublings

    # ln m = 2 atanh(u / 2), with u = 2 (m - 1) / (m + 1) and |u| < 0.344. What rounding took
    # from u comes back through the derivative, 1 / (1 - u**2 / 4).
    f = m - 1
    reciprocal = 1 / fma(m, 0.5, 0.5)
    u = f * reciprocal
    u_low = fma(u, f * -0.5, f - u) * reciprocal
    slope = fma(u * u, fma(u * u, 1 / 16, 1 / 4), 1)
    log_m = odd_series(u, ATANH_TAIL)

    ln_2_high, ln_2_low = split(exact(LN_2), dtype)
    high = fma(k, ln_2_high, log_m.high)
    low = fma(k, ln_2_low, fma(k, ln_2_high, -high) + log_m.high)
    return Pair(high, fma(u_low, slope, log_m.low + low))


def log_pair_of_any(x: Value) -> Pair:
    """`log_pair` for a positive finite x that may be subnormal."""
    subnormal = x < x.dtype.smallest_normal
    doublings = x.dtype.precision
    scaled = select(subnormal, x * 2.0**doublings, x)
    return log_pair(scaled, select(subnormal, x.like(doublings), 0))


def exp_pair(t: Pair) -> tuple[Pair, Value]:
    """`exponential.reduce_exp` of a pair: (p, k) with e**t = 2**k * (p.high + p.low).

    p is near 1, `p.low` may reach 0.07, and only k's low bits are meaningful.
    """
    reduced = in_binades(t.high)
    c = reduced.plus_c(t.low)
    s = reduced.r + c
    high, low = ordered_sum(1, reduced.r)
    return Pair(high, fma(s * s, polynomial(s, EXP_TAIL), low + c)), reduced.k


def scale_widely(x: Value, k: Value) -> Value:
    """x * 2**k, in two steps, so that k may reach twice as far as a normal float's exponent."""
    return x * power_of_two(k >> 1, x.dtype) * power_of_two(k - (k >> 1), x.dtype)
