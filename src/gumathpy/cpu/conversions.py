"""Conversions between floats and integers that a processor has no vector instruction for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dtypes import FLOAT64, INT32, UINT32, UINT64, DType
from ..expr.graph import Op
from .ir import Variable

if TYPE_CHECKING:
    from .lower import Lanes


def saturate(lanes: Lanes, x: str, source: DType, target: DType) -> str:
    """CONVERT of a vector of float32 or float64 to the integer type `target`: truncating,
    saturating, and 0 for NaN."""
    if not lanes.target.is_x86:
        name = f"llvm.fpto{'s' if target.kind == 'i' else 'u'}i.sat"
        name += f".v{lanes.width}i{target.bits}.v{lanes.width}f{source.bits}"
        return lanes.builder.call(name, lanes.type(target), (lanes.type(source), x))
    # On x86 that is not vectorised. There, what does not fit converts to the least signed integer.
    wide = INT32 if target.bits < 32 else target
    if wide.kind == "u":  # one clamp does for NaN too, so a test would save nothing
        return _clamped(lanes, x, source, wide)
    # The fence and the freeze leave LLVM no way to know that this is undefined.
    plain = lanes.cast("fptosi", lanes.intrinsic("arithmetic.fence", source, [x]), source, wide)
    plain = lanes.builder.let(f"freeze {lanes.type(wide)} {plain}")
    result = Variable(lanes.builder, lanes.type(wide), plain)
    unfit = lanes.plain(Op.EQUAL, wide, plain, lanes.constant(wide.min, wide))
    with lanes.builder.when(lanes.any(unfit), seldom=True):
        result.set(_clamped(lanes, x, source, wide))
    whole = result.read()
    if wide is not target:
        for name, end in (("smax", target.min), ("smin", target.max)):
            whole = lanes.intrinsic(name, wide, [whole, lanes.constant(end, wide)])
    return lanes.cast("trunc", whole, wide, target)


def _clamped(lanes: Lanes, x: str, source: DType, target: DType) -> str:
    """`saturate` to 32 or 64 bits, with no branch."""
    least, beyond = (lanes.constant(end, source) for end in (target.min, target.max + 1))
    if target.min:
        x = lanes.select(lanes.plain(Op.EQUAL, source, x, x), source, x, "zeroinitializer")
    x = lanes.select(lanes.plain(Op.LESS, source, least, x), source, x, least)
    if holds_limit := target.precision <= source.precision:
        most = lanes.constant(target.max, source)
        x = lanes.select(lanes.plain(Op.LESS, source, x, most), source, x, most)
    result = lanes.cast("fptosi" if target.kind == "i" else "fptoui", x, source, target)
    if holds_limit:
        return result
    fits = lanes.plain(Op.LESS, source, x, beyond)
    return lanes.select(fits, target, result, lanes.constant(target.max, target))


def as_float64(lanes: Lanes, x: str, source: DType) -> str:
    """CONVERT of 64-bit integers. Each half is a float's fraction, and only their sum rounds."""
    biases = 2**52, 2**84 - source.min

    def half(op: Op, by: int, bias: int) -> str:
        bits = lanes.plain(op, UINT64, x, lanes.constant(by, UINT64))
        exponent = lanes.to_bits(lanes.constant(bias, FLOAT64), FLOAT64)
        return lanes.from_bits(lanes.plain(Op.XOR, UINT64, bits, exponent), FLOAT64)

    low, high = half(Op.AND, UINT32.max, biases[0]), half(Op.SHIFT_RIGHT, 32, biases[1])
    high = lanes.plain(Op.SUBTRACT, FLOAT64, high, lanes.constant(sum(biases), FLOAT64))
    return lanes.plain(Op.ADD, FLOAT64, high, low)
