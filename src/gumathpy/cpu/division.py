"""Integer division, which vector units lack."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dtypes import BOOL, FLOAT32, FLOAT64, INT32, UINT8, UINT16, UINT32, DType
from ..expr.graph import Op
from ..expr.software import quotient_by_multiplier, software_signed_quotient
from .ir import Builder, Word

if TYPE_CHECKING:
    from .lower import Lanes


def quotient(lanes: Lanes, a: str, b: str, dtype: DType) -> str:
    """DIVIDE of two vectors of integers."""
    divisor = lanes.builder.uniform.get(b)
    # Arm has no vector product of 64 bits, and divides its scalars quickly.
    if divisor is None or lanes.width == 1 or (dtype.bits == 64 and not lanes.target.is_x86):
        return _lane_by_lane(lanes, a, b, dtype)
    if dtype.kind == "i":
        return lanes.run(software_signed_quotient(dtype), [a, b])[0]
    builder, scalar = lanes.builder, f"i{dtype.bits}"
    with builder.back_at(divisor.position):
        d = lanes.lane(scalar, divisor.emit(), 0)
        word = Word(builder, d if dtype.bits == 64 else builder.let(f"zext {scalar} {d} to i64"))
        kind = UINT16 if dtype is UINT8 else dtype
        derived = [lanes.splat_word(each, kind) for each in _multiplier(builder, word, dtype)]
    return lanes.run(quotient_by_multiplier(dtype), [a, *derived])[0]


def _multiplier(builder: Builder, divisor: Word, dtype: DType) -> list[Word]:
    """What `quotient_by_multiplier` takes."""
    by_zero = divisor.equals(0)
    d = builder.choose(by_zero, 1, divisor)
    if dtype is UINT8:
        return [builder.choose(by_zero, 0, UINT16.max) // d]
    zeros = builder.call("llvm.ctlz.i64", "i64", ("i64", str(d - 1)), ("i1", "false"))
    log = builder.word(64) - Word(builder, zeros)
    first = log.at_most(1)
    # In two steps, as 2**64 must wrap.
    excess = Word(builder, builder.let(f"shl i64 {first + 1}, {log - first}")) - d
    if dtype.bits < 64:
        ratio = excess * (1 << dtype.bits) // d
    else:  # for 128 bits LLVM would call a helper that the process may not have
        pair = builder.let(
            'call {i64, i64} asm sideeffect "divq $4", "={ax},={dx},0,1,r,~{flags}"'
            f"(i64 0, i64 {excess}, i64 {d})"
        )
        ratio = Word(builder, builder.let(f"extractvalue {{i64, i64}} {pair}, 0"))
    # For 0, every bit is shifted out.
    pairs = zip((0, 1, dtype.bits - 1), (ratio + 1, first, log - first))
    return [builder.choose(by_zero, *pair) for pair in pairs]


def _lane_by_lane(lanes: Lanes, a: str, b: str, dtype: DType) -> str:
    if dtype is UINT32:
        return _of_uint32(lanes, a, b)
    one, zero = lanes.constant(1, dtype), lanes.constant(0, dtype)
    by_zero = lanes.plain(Op.EQUAL, dtype, b, zero)
    b = lanes.select(by_zero, dtype, one, b)
    if dtype.kind == "i":
        least = lanes.plain(Op.EQUAL, dtype, a, lanes.constant(dtype.min, dtype))
        minus_one = lanes.plain(Op.EQUAL, dtype, b, lanes.constant(-1, dtype))
        b = lanes.select(lanes.plain(Op.AND, BOOL, least, minus_one), dtype, one, b)
    if dtype.bits == 64:
        result = lanes.plain(Op.DIVIDE, dtype, a, b)
    else:
        # With these spare bits, rounding the quotient of floats crosses no integer.
        real = FLOAT64 if dtype.bits == 32 else FLOAT32
        ratio = lanes.plain(Op.DIVIDE, real, *(lanes.convert(x, dtype, real) for x in (a, b)))
        result = lanes.cast("fptosi" if dtype.kind == "i" else "fptoui", ratio, real, dtype)
    return lanes.select(by_zero, dtype, zero, result)


def _of_uint32(lanes: Lanes, a: str, b: str) -> str:
    """From a divisor of 2 the quotient fits in int32, to which AVX2 converts in one instruction."""
    two = lanes.constant(2, UINT32)
    is_small = lanes.plain(Op.LESS, UINT32, b, two)
    reals = (lanes.convert(x, UINT32, FLOAT64) for x in (a, lanes.select(is_small, UINT32, two, b)))
    result = lanes.cast("fptosi", lanes.plain(Op.DIVIDE, FLOAT64, *reals), FLOAT64, INT32)
    all_if_one = lanes.plain(Op.SUBTRACT, UINT32, lanes.constant(0, UINT32), b)
    return lanes.select(is_small, UINT32, lanes.plain(Op.AND, UINT32, a, all_if_one), result)
