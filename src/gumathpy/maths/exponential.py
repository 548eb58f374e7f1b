"""Exponentials."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..dtypes import FLOATS, DType
from ..expr import Value, fma, rare, select
from .coefficients.exponential import EXP2_TAIL, EXP_TAIL, EXPM1_TAIL, LN_2
from .declare import derivative, function
from .floats import (
    add_to_exponent,
    clear_last_bits,
    copy_sign,
    power_of_two,
    rough_reciprocal,
    round_product,
)
from .paired import Pair, ordered_fma, ordered_sum
from .polynomials import exact, polynomial, split


class Binades(NamedTuple):
    """The number k ln 2 + r + c, where |r| <= ln(2) / 2 and c = whole * ln_2_excess is tiny."""

    k: Value
    """An integer, of which only the low bits are meaningful."""
    whole: Value
    """k, as a float."""
    r: Value
    ln_2_excess: float
    """How far the float nearest ln 2 is above it."""

    def plus_c(self, addend: Value) -> Value:
        return fma(self.whole, self.ln_2_excess, addend)


def in_binades(x: Value) -> Binades:
    """`x` as a multiple of ln 2 and a remainder."""
    ln_2 = exact(LN_2)
    ln_2_high, ln_2_low = split(ln_2, x.dtype)
    whole, k = round_product(x, 1 / ln_2)
    return Binades(k, whole, fma(whole, -ln_2_high, x), -ln_2_low)


def reduce_exp(x: Value) -> tuple[Pair, Value]:
    """(p, k) with e**x = 2**k * (p.high + p.low) and p near 1. Only k's low bits are meaningful."""
    # With s = r + c, e**s = 1 + r + c + s**2 * P(s). 1 + r is kept exactly, so only the last
    # addition rounds much.
    reduced = in_binades(x)
    s = reduced.plus_c(reduced.r)
    high, low = ordered_sum(1, reduced.r)
    return Pair(high, fma(s * s, polynomial(s, EXP_TAIL), reduced.plus_c(low))), reduced.k


def reduce_exp2(x: Value) -> tuple[Pair, Value]:
    """As `reduce_exp`, for 2**x."""
    # x = k + r exactly, with |r| <= 1/2, and 2**r = 1 + r ln 2 + r**2 * P(r).
    ln_2_high, ln_2_low = split(exact(LN_2), x.dtype)
    whole, k = round_product(x, 1)
    r = x - whole
    high, low = ordered_fma(r, ln_2_high, 1)
    return Pair(high, fma(r, fma(r, polynomial(r, EXP2_TAIL), ln_2_low), low)), k


def is_moderate(x: Value, base: float = math.e) -> Value:
    """Whether base**x and its reciprocal are normal, with a binade to spare."""
    return abs(x) < math.floor((-x.dtype.min_exponent - 1) * math.log(2, base))


def vanishing_point(dtype: DType, base: float = math.e) -> int:
    """The x beyond which base**-x rounds to 0."""
    return math.ceil((dtype.precision - dtype.min_exponent + 1) * math.log(2, base))


def scale_to_extremes(p: Pair, k: Value, x: Value, base: float = math.e) -> Value:
    """2**k * p, from the reduction of base**x, for any x. It may be subnormal or infinite."""
    # Near the ends 2**k itself is out of range, so it is applied in two halves.
    scaled = p.total * power_of_two(k >> 1, x.dtype) * power_of_two(k - (k >> 1), x.dtype)
    return select(abs(x) < vanishing_point(x.dtype, base), scaled, select(x < 0, 0, x + math.inf))


_RANGES = [(-10, 10), (-104, 89), (-746, 710)]


@function(FLOATS, ulp=1, ranges=_RANGES)
@derivative(lambda f, x: f.exp(x))
def exp(x: Value) -> Value:
    """The exponential, e**x."""
    p, k = reduce_exp(x)
    # Masks and the tails of densities make 0 a common result, so it takes no branch.
    vanishes = x < -vanishing_point(x.dtype)
    usual = select(vanishes, 0, add_to_exponent(p.total, k))
    return rare(~(is_moderate(x) | vanishes), scale_to_extremes(p, k, x), usual)


@function(FLOATS, ulp=1, ranges=[(-10, 10), (-151, 129), (-1076, 1025)])
@derivative(lambda f, x: f.exp2(x) * math.log(2))
def exp2(x: Value) -> Value:
    """2**x."""
    p, k = reduce_exp2(x)
    return rare(~is_moderate(x, 2), scale_to_extremes(p, k, x, 2), add_to_exponent(p.total, k))


@function(FLOATS, ulp=1, ranges=[*_RANGES, (-1, 1)])
@derivative(lambda f, x: f.exp(x))
def expm1(x: Value) -> Value:
    """e**x - 1, accurate for small x too."""
    # e**x - 1 = (2**k - 1) + 2**k * (e**(r + c) - 1). These can partly cancel, so both are pairs,
    # and the second takes r + r**2 / 2 exactly.
    reduced = in_binades(x)
    r = reduced.r
    part, part_low = ordered_fma(r * 0.5, r, r)
    part_low = fma(r * r * r, polynomial(r, EXPM1_TAIL), part_low)
    part_low = fma(reduced.whole * reduced.ln_2_excess, 1 + part + part_low, part_low)
    scale = power_of_two(reduced.k, x.dtype)
    base, base_low = ordered_sum(scale, x.like(-1))
    high, low = ordered_fma(scale, part, base)
    usual = copy_sign(high + fma(scale, part_low, low + base_low), x)
    return rare(~is_moderate(x), select(x < 0, -1, scale_to_extremes(*reduce_exp(x), x)), usual)


@function(FLOATS, ulp=2, ranges=_RANGES)
@derivative(lambda f, x: f.sigmoid(x) * f.sigmoid(-x))
def sigmoid(x: Value) -> Value:
    """The logistic function, 1 / (1 + e**-x), accurate in both tails."""
    # A rough y is corrected by its remainder, 1 - y - y e**-x, so the denominator is never rounded.
    p, k = reduce_exp(-x)
    scale = power_of_two(k, x.dtype)
    # Shortening y makes 1 - y exact around the middle, so that sigmoid(0) is 1/2.
    y = clear_last_bits(rough_reciprocal(fma(scale, p.total, 1)), 4)
    remainder = fma(-y * scale, p.low, fma(-y * scale, p.high, 1 - y))
    tails = select(x > 0, 1, scale_to_extremes(*reduce_exp(x), x))
    return rare(~is_moderate(x), tails, fma(remainder, y, y))
