"""Python scalars as the bytes that a kernel takes by value."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from .dtypes import FLOAT32, FLOAT64, WEAK_COMPLEX, WEAK_FLOAT, WEAK_INT, DType
from .encoding import encode

Packer = Callable[[Any], bytes]

WEAK_TYPES: dict[type, DType] = {int: WEAK_INT, float: WEAK_FLOAT, complex: WEAK_COMPLEX}


@cache
def packer(weak: DType, dtype: DType) -> Packer:
    """Converts a Python scalar of the kind `weak` to `dtype`, rounding once.

    An int that an integer type cannot hold is an `OverflowError`, as in NumPy.
    """
    if dtype.kind == "b":
        return lambda value: b"\1" if value else b"\0"
    if dtype.kind == "c":
        part = packer(FLOAT64 if weak is WEAK_COMPLEX else weak, dtype.part)
        return lambda value: part(value.real) + part(value.imag)
    if weak is WEAK_COMPLEX:
        real = packer(FLOAT64, dtype)
        return lambda value: real(value.real)
    if dtype.kind == "f":
        return _float_packer(dtype, whole=weak is WEAK_INT)
    whole = _integer_packer(dtype)
    return whole if weak is WEAK_INT else lambda value: whole(_saturated(value, dtype))


def quick_packer(pack: Packer) -> Packer:
    """One that needs the default floating-point mode, keeps a NaN's bits, and may refuse more."""
    return getattr(pack, "quick", pack)


def _with_quick(pack: Packer, code: str) -> Packer:
    vars(pack)["quick"] = struct.Struct(code).pack
    return pack


def _integer_packer(dtype: DType) -> Packer:
    size, signed = dtype.itemsize, dtype.kind == "i"

    def pack(value: int) -> bytes:
        try:
            return value.to_bytes(size, "little", signed=signed)
        except OverflowError:
            raise OverflowError(f"Python integer {value} out of bounds for {dtype}") from None

    return _with_quick(pack, dtype.numpy.char)


def _float_packer(dtype: DType, *, whole: bool) -> Packer:
    def pack_exactly(value: float) -> bytes:
        float(value)  # an int beyond float64 is an OverflowError, as in NumPy
        return encode(value, dtype).to_bytes(dtype.itemsize, "little")

    if dtype.is_extension:
        return pack_exactly
    pack_quickly = struct.Struct({2: "<e", 4: "<f", 8: "<d"}[dtype.itemsize]).pack
    # `struct` refuses what overflows, and would round a long int to float64 first.
    limit = min(dtype.largest, 2.0**FLOAT64.precision if whole else math.inf)
    if dtype is not FLOAT32:

        def pack_finite(x: float) -> bytes:
            return pack_quickly(x) if -limit <= x <= limit else pack_exactly(x)

        return _with_quick(pack_finite, "<d") if dtype is FLOAT64 else pack_finite
    least, nudge = dtype.smallest_normal, FLOAT64.epsilon / 8

    def pack(value: float) -> bytes:
        # The processor rounds this one, in the caller's mode: it may flush, or round another way.
        if (least <= abs(value) <= limit or not value) and 1.0 + nudge == 1.0 - nudge:
            return pack_quickly(value)
        return pack_exactly(value)

    return pack if whole else _with_quick(pack, "<f")


def _saturated(value: float, dtype: DType) -> int:
    return 0 if math.isnan(value) else int(max(dtype.min, min(value, dtype.max)))
