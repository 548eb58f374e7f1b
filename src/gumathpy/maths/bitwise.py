"""Operations on the bits of integers."""

from __future__ import annotations

from ..dtypes import BOOL, INTEGERS, UINT8
from ..expr import Value, count_ones, select
from .declare import function

_BITS = (BOOL, *INTEGERS)


@function(_BITS, identity=-1, associative=True, any_order="biu")
def bitwise_and(x: Value, y: Value) -> Value:
    """x & y."""
    return x & y


@function(_BITS, identity=0, associative=True, any_order="biu")
def bitwise_or(x: Value, y: Value) -> Value:
    """x | y."""
    return x | y


@function(_BITS, identity=0, associative=True, any_order="biu")
def bitwise_xor(x: Value, y: Value) -> Value:
    """x ^ y."""
    return x ^ y


@function(_BITS, aliases=("bitwise_invert", "bitwise_not"))
def invert(x: Value) -> Value:
    """~x: every bit flipped, or the opposite of a bool."""
    return ~x


@function(INTEGERS, aliases=("bitwise_left_shift",), ranges=[(0, 7), (-2, 66)])
def left_shift(x: Value, count: Value) -> Value:
    """x << count. A count that is negative, or the width or more, shifts every bit out."""
    return select(count.bits < x.dtype.bits, x << count, 0)


@function(INTEGERS, aliases=("bitwise_right_shift",), ranges=[(0, 7), (-2, 66)])
def right_shift(x: Value, count: Value) -> Value:
    """x >> count, keeping the sign.

    A count that is negative, or the width or more, shifts every bit out, and leaves 0 or -1.
    """
    width = x.dtype.bits
    if x.dtype.kind == "u":
        return select(count < width, x >> count, 0)
    return x >> select(count.bits < width, count, width - 1)


@function(INTEGERS, result=UINT8)
def bitwise_count(x: Value) -> Value:
    """The number of set bits in |x|."""
    return count_ones(abs(x).bits)
