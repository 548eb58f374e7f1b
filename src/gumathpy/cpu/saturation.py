"""Floats to integers: truncating, saturating, and 0 for NaN."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dtypes import INT32, DType
from ..expr.graph import Op
from .ir import Variable

if TYPE_CHECKING:
    from .lower import Lanes


def saturate(lanes: Lanes, x: str, source: DType, target: DType) -> str:
    """CONVERT of a vector of float32 or float64 to the integer type `target`."""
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
