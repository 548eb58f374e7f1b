"""Primitives written with simpler ones, for hardware that lacks them."""

from __future__ import annotations

from functools import cache

from ..dtypes import BFLOAT16, FLOAT16, FLOAT32, UINT8, UINT16, UINT32, UINT64, DType
from .control import select
from .graph import Op
from .program import Program, trace
from .value import Value, multiply_high, quotient

_DROPPED = FLOAT32.precision - FLOAT16.precision
_REBIAS = (FLOAT32.max_exponent - FLOAT16.max_exponent) << FLOAT32.fraction_bits
_FLOAT16_INFINITY = 0x7C00


def _shift_to_nearest(bits: Value, count: int) -> Value:
    return (bits + (((bits >> count) & 1) + ((1 << (count - 1)) - 1))) >> count


def _from_bfloat16(x: Value) -> Value:
    return (x.bits.to(UINT32) << 16).view(FLOAT32)


def _to_bfloat16(x: Value) -> Value:
    return select(x == x, _shift_to_nearest(x.bits, 16), 0x7FC0).to(UINT16).view(BFLOAT16)


def _from_float16(x: Value) -> Value:
    bits = x.bits.to(UINT32)
    size = bits & 0x7FFF
    normal = (size << _DROPPED) + select(size >= _FLOAT16_INFINITY, bits.like(2 * _REBIAS), _REBIAS)
    subnormal = (size.signed_bits.to(FLOAT32) * FLOAT16.smallest_subnormal).bits
    magnitude = select(size < 1 << FLOAT16.fraction_bits, subnormal, normal)
    return (magnitude | ((bits & 0x8000) << 16)).view(FLOAT32)


def _to_float16(x: Value) -> Value:
    size = abs(x)
    # A float32 near 1/2 has the last place of a subnormal float16, so the addition rounds.
    subnormal = (size + 0.5).bits - x.like(0.5).bits
    normal = _shift_to_nearest(size.bits - _REBIAS, _DROPPED)
    magnitude = select(size < FLOAT16.smallest_normal, subnormal, normal)
    magnitude = select(size < 2**16, magnitude, _FLOAT16_INFINITY)
    magnitude = select(x == x, magnitude, 0x7E00)
    return (magnitude | ((x.bits >> 16) & 0x8000)).to(UINT16).view(FLOAT16)


@cache
def software_conversion(source: DType, target: DType) -> Program:
    """CONVERT between float32 and a 16-bit float, as a program that does not use it."""
    body = {
        (BFLOAT16, FLOAT32): _from_bfloat16,
        (FLOAT32, BFLOAT16): _to_bfloat16,
        (FLOAT16, FLOAT32): _from_float16,
        (FLOAT32, FLOAT16): _to_float16,
    }[source, target]
    return trace(lambda x: [body(x)], (source,))


@cache
def software_multiply_high() -> Program:
    """MULTIPLY_HIGH of uint64, from the four products of halves that vector units have."""

    def high(a: Value, b: Value) -> list[Value]:
        (a0, a1), (b0, b1) = ((x & UINT32.max, x >> 32) for x in (a, b))
        middle = a1 * b0 + ((a0 * b0) >> 32)
        return [a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & UINT32.max)) >> 32)]

    return trace(high, (UINT64, UINT64))


@cache
def software_signed_quotient(dtype: DType) -> Program:
    """DIVIDE of a signed type, from that of the magnitudes."""

    def divide(a: Value, b: Value) -> list[Value]:
        size = quotient(abs(a).bits, abs(b).bits).view(dtype)
        return [select((a ^ b) < 0, -size, size)]

    return trace(divide, (dtype, dtype))


@cache
def quotient_by_multiplier(dtype: DType) -> Program:
    """Unsigned n // d, given what Granlund and Montgomery (1994) derive from d: a multiplier and
    two shifts.

    With l = ceil(log2 d) and N bits, the multiplier is 2**N (2**l - d) // d + 1, and the shifts are
    min(l, 1) and the rest of l. A uint8 takes only 65535 // d, as a uint16.
    """

    def high(a: Value, b: Value) -> Value:
        if a.dtype is UINT16:
            return ((a.to(UINT32) * b.to(UINT32)) >> 16).to(UINT16)
        return multiply_high(a, b)

    def divide(n: Value, multiplier: Value, first: Value, rest: Value) -> list[Value]:
        t = high(n, multiplier)
        return [(t + ((n - t) >> first)) >> rest]

    if dtype is UINT8:
        return trace(lambda n, m: [high(n.to(UINT16) + 1, m).to(UINT8)], (UINT8, UINT16))
    return trace(divide, (dtype,) * 4)


@cache
def software_extremum(op: Op, dtype: DType) -> Program:
    """MAXIMUM or MINIMUM, from the two choices that an x86 instruction makes.

    They differ only for a pair of zeros or a NaN. The union of their bits keeps a NaN and the sign
    of -0; for the maximum, the sign stays set only if both have it.
    """

    def extremum(x: Value, y: Value) -> list[Value]:
        if op is Op.MINIMUM:
            return [(select(y < x, y, x).bits | select(x < y, x, y).bits).view(dtype)]
        a, b = select(x < y, y, x).bits, select(y < x, x, y).bits
        return [((a | b) ^ ((a ^ b) & (1 << (dtype.bits - 1)))).view(dtype)]

    return trace(extremum, (dtype, dtype))
