"""Python numbers as the bits of an element type, rounded once."""

from __future__ import annotations

import math
import struct
from fractions import Fraction

from .dtypes import BFLOAT16, DType

Real = int | float | Fraction

_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


def encode(number: Real, dtype: DType) -> int:
    """The bit pattern, as an unsigned integer, of `number` in the real type `dtype`.

    Floats round to nearest, ties to even. Integers must be whole, and wrap.
    """
    if dtype.kind == "b":
        return int(bool(number))
    if dtype.is_integer:
        if number != int(number):
            raise TypeError(f"{number} is not a value of {dtype}")
        return int(number) % (1 << dtype.bits)
    infinity = (2 * dtype.max_exponent + 1) << dtype.fraction_bits
    negative = math.copysign(1, number) < 0 if isinstance(number, float) else number < 0
    sign = negative << (dtype.bits - 1)
    if number != number:
        return sign | infinity | 1 << (dtype.fraction_bits - 1)
    if number in (math.inf, -math.inf):
        return sign | infinity
    numerator, denominator = number.as_integer_ratio()
    return sign | min(_encode_ratio(abs(numerator), denominator, dtype), infinity)


def _encode_ratio(numerator: int, denominator: int, dtype: DType) -> int:
    if numerator == 0:
        return 0
    exponent = numerator.bit_length() - denominator.bit_length()
    exponent -= numerator << max(-exponent, 0) < denominator << max(exponent, 0)
    exponent = max(exponent, dtype.min_exponent)
    shift = dtype.fraction_bits - exponent
    denominator <<= max(-shift, 0)
    units, rest = divmod(numerator << max(shift, 0), denominator)
    units += 2 * rest + (units & 1) > denominator
    # The leading bit of `units`, and any carry out of it, adds itself to the exponent field.
    return ((exponent - dtype.min_exponent) << dtype.fraction_bits) + units


def decode(bits: int, dtype: DType) -> float:
    """The value of the bit pattern `bits` in the float type `dtype`."""
    size = dtype.itemsize
    if dtype is BFLOAT16:
        bits, size = bits << 16, 4
    value: float = struct.unpack(_FLOAT_FORMATS[size], bits.to_bytes(size, "little"))[0]
    return value


def rounded(number: Real, dtype: DType) -> float:
    """The value of the float type `dtype` that is nearest to `number`."""
    return decode(encode(number, dtype), dtype)
