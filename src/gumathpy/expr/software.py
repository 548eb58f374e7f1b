"""Primitives written with simpler ones, for hardware that lacks them."""

from __future__ import annotations

from functools import cache

from ..dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32, UINT16, UINT32, DType
from .control import select
from .graph import Op
from .program import Program, trace
from .value import Value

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
def beyond_integer(source: DType, target: DType) -> Program:
    """Whether a float is NaN, or in size at least the first power of two that `target` lacks."""

    def top(x: Value) -> Value:
        return (x.signed_bits >> (source.bits - 32)).to(INT32) & INT32.max

    return trace(lambda x: [top(x) >= top(x.like(target.max + 1))], (source,))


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
