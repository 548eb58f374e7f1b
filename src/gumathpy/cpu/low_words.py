"""Keeps 32-bit words in the 64-bit lanes that they were cut from, until they are widened again.

A hash that mixes the halves of wide products, as Philox does, would otherwise spend most of its
instructions moving lanes. Both forms are emitted, and LLVM drops the one that nothing uses.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..dtypes import UINT32, UINT64
from ..expr.graph import Op
from ..expr.program import Operation

if TYPE_CHECKING:
    from .lower import Lanes


def note(lanes: Lanes, result: str, step: Operation, arguments: Sequence[str]) -> None:
    """Enter the result of `step` in `lanes.wide`, if it is such a word."""
    if step.result.dtype is not UINT32:
        return
    if step.op is Op.CONVERT and step.arguments[0].dtype is UINT64:
        lanes.wide[result] = arguments[0]
    elif step.op is Op.XOR and any(argument in lanes.wide for argument in arguments):
        lanes.wide[result] = lanes.plain(Op.XOR, UINT64, *(_wide(lanes, x) for x in arguments))


def _wide(lanes: Lanes, word: str) -> str:
    if word in lanes.wide:
        return lanes.wide[word]
    if uniform := lanes.builder.uniform.get(word):
        with lanes.builder.back_at(uniform.position):
            return lanes.cast("zext", uniform.emit(), UINT32, UINT64)
    return lanes.cast("zext", word, UINT32, UINT64)
