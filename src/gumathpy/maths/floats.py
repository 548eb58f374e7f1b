"""The fields and classes of floats, for use in function bodies."""

from __future__ import annotations

import math

from ..dtypes import DType
from ..expr import Operand, Value, fma


def sign_mask(dtype: DType) -> int:
    return 1 << (dtype.bits - 1)


def is_nan(x: Value) -> Value:
    return x != x


def is_finite(x: Value) -> Value:
    return abs(x) < math.inf


def is_infinite(x: Value) -> Value:
    return abs(x) == math.inf


def sign_bit(x: Value) -> Value:
    """Whether the sign is set. That of a computed NaN differs between devices."""
    return x.signed_bits < 0


def copy_sign(size: Operand, sign: Value) -> Value:
    mask = sign_mask(sign.dtype)
    return ((sign.like(size).bits & ~mask) | (sign.bits & mask)).view(sign.dtype)


def flip_sign(x: Value, sign: Value) -> Value:
    """`x`, negated if the top bit of `sign` is set. `sign` is any type of the same width."""
    return (x.bits ^ (sign.bits & sign_mask(x.dtype))).view(x.dtype)


def round_product(x: Value, factor: Operand) -> tuple[Value, Value]:
    """The whole number nearest x * factor: as a float, and in the low bits of a signed integer.

    The product must be under 2**(precision - 2) in size. Adding 1.5 * 2**fraction_bits rounds it
    with no conversion, and leaves it in two's complement in the low `precision - 2` bits.
    """
    shift = 1.5 * 2**x.dtype.fraction_bits
    shifted = fma(x, factor, shift)
    return shifted - shift, shifted.signed_bits


def power_of_two(exponent: Value, dtype: DType) -> Value:
    """2**exponent, which must be normal. Only the low bits of the integer `exponent` count."""
    return ((exponent + dtype.max_exponent) << dtype.fraction_bits).view(dtype)


def add_to_exponent(x: Value, exponent: Value) -> Value:
    """x * 2**exponent, where both it and `x` are normal. Only the low bits of `exponent` count."""
    return (x.signed_bits + (exponent << x.dtype.fraction_bits)).view(x.dtype)


def is_positive_normal(x: Value) -> Value:
    """Whether `x` is finite and at least the smallest normal float."""
    smallest = 1 << x.dtype.fraction_bits
    return x.bits - smallest < 2 * x.dtype.max_exponent * smallest


def guess_reciprocal(x: Value, *, exact_at_one: bool = False) -> Value:
    """1 / x within 5.1%, in one integer subtraction. Both must be normal; 0 gives a finite value.

    With `exact_at_one` it is exact at every power of two, and up to 12.5% too large in between.
    """
    # A float's bits are nearly linear in its logarithm. Lowering the negated bits by d of a binade
    # leaves x * result between 1 - d / 2 and (3 - d)**2 / 8, which d = 5 - sqrt(24) centres on 1.
    lowered = 0 if exact_at_one else round((5 - math.sqrt(24)) * 2**16)
    bits = ((2 * x.dtype.max_exponent << 16) - lowered) << (x.dtype.fraction_bits - 16)
    return (bits - x.bits).view(x.dtype)


def rough_reciprocal(x: Value) -> Value:
    """1 / x to 17 bits in float32 and 34 in float64. Both must be normal.

    That is enough for a quotient which its remainder will correct, at a fraction of the cost of
    a division.
    """
    # With e = 1 - x y, 1 / x = y (1 + e) (1 + e**2) (1 + e**4) ...
    y = guess_reciprocal(x)
    error = fma(-x, y, 1)
    good_bits = 4
    while good_bits <= x.dtype.precision // 2:
        y, error, good_bits = fma(y, error, y), error * error, 2 * good_bits
    return y


def clear_last_bits(x: Value, count: int) -> Value:
    """`x` cut towards zero by `count` bits, which makes room for exact sums and products."""
    return (x.bits & -(1 << count)).view(x.dtype)
