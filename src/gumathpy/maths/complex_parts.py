"""Steps that the complex functions share. It declares no function."""

from __future__ import annotations

import math

from ..expr import Complex, Operand, Value, fma, select
from .floats import is_finite, is_nan, power_of_two
from .paired import Pair, exact_product, exact_sum

MODULUS = "the result's modulus"
"""Whose last place counts, where a part may cancel."""


def both_finite(z: Complex) -> Value:
    return is_finite(z.real) & is_finite(z.imag)


def is_zero(z: Complex) -> Value:
    return (z.real == 0) & (z.imag == 0)


def rough_size(z: Complex) -> Value:
    """|x| + |y|: within a factor of sqrt(2) of |z|, and NaN if either part is."""
    return abs(z.real) + abs(z.imag)


def times(z: Complex, factor: Operand) -> Complex:
    """Each part of z times a real factor."""
    return Complex(z.real * factor, z.imag * factor)


def times_i(z: Complex) -> Complex:
    return Complex(-z.imag, z.real)


def over_i(z: Complex) -> Complex:
    return Complex(z.imag, -z.real)


def unsigned_nan(x: Value) -> Value:
    """`x`, with the sign of a NaN cleared, so that it may be copied onto a number."""
    return select(is_nan(x), math.nan, x)


def clamp(x: Value, limit: float) -> Value:
    """`x`, brought within [-limit, limit]. A NaN stays."""
    return select(x > limit, limit, select(x < -limit, -limit, x))


def scale_in_quarters(x: Value, k: Value, factor: Value | None = None) -> Value:
    """x * factor * 2**k, where k may reach four times as far as a normal float's exponent.

    `factor` joins after the first quarter, which lifts a subnormal product clear of rounding
    when k is large. Only k's low bits count.
    """
    first, *rest = (power_of_two((k + i) >> 2, x.dtype) for i in range(4))
    x = x * first if factor is None else x * first * factor
    for quarter in rest:
        x *= quarter
    return x


def sum_of_products(a: Value, b: Value, c: Value, d: Value) -> Pair:
    """a * b + c * d. `high` is what the plain formula gives, and `low` is its error."""
    first, second = exact_product(a, b), exact_product(c, d)
    high, low = exact_sum(first.high, second.high)
    return Pair(high, low + (first.low + second.low))


def product_of_pairs(a: Pair, b: Pair) -> Pair:
    high, low = exact_product(a.high, b.high)
    return Pair(high, fma(a.high, b.low, fma(a.low, b.high, low)))


def rounded_ratio(a: Pair, b: Pair) -> Value:
    """a / b for b > 0, rounded little more than once. A zero keeps the sign of `a.high`."""
    reciprocal = 1 / b.high
    rough = a.high * reciprocal
    excess = fma(rough, b.high, -a.high) + fma(rough, b.low, -a.low)
    return fma(-excess, reciprocal, rough)


def within_range(z: Complex) -> tuple[Complex, Value]:
    """(z * 2**k, k), for a z whose squared modulus is out of range; k is even.

    The squared modulus of the result is finite, and its rounding error is a normal float.
    """
    top = z.real.dtype.max_exponent + 1
    down, up = -top // 2 - 2, 3 * top // 4 + 6
    k = select(rough_size(z) > 1, z.real.signed_bits.like(down), up)
    return times(z, power_of_two(k, z.real.dtype)), k


def out_of_range(norm: Value) -> Value:
    """Whether a squared modulus is NaN, or so large or small that it may have lost bits."""
    dtype = norm.dtype
    return ~((norm > dtype.smallest_normal / dtype.epsilon) & (norm < dtype.largest / 4))
