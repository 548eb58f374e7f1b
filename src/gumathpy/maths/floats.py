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
