"""The reference evaluator: runs a program with NumPy, one primitive at a time.

It is slow, and no call uses it. It states what the primitives mean, so that the back ends can be
tested against it and a function can be examined without a compiler.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, DType
from ..encoding import rounded
from .effects import fail
from .graph import Op
from .program import Branch, Operation, Program, Register, Step
from .software import software_conversion

Lanes = NDArray[Any]


def evaluate(program: Program, *inputs: Lanes) -> list[Lanes]:
    """`program`'s outputs for one-dimensional `inputs` of equal length and the right dtypes."""
    parts: list[Lanes] = []
    for array, dtype in zip(inputs, program.inputs, strict=True):
        stored = np.ascontiguousarray(array).view(_held_as(dtype.part))
        parts.extend(stored.reshape(-1, len(dtype.parts)).T)
    with np.errstate(all="ignore"):
        results = iter(_run(program, parts))
    return [
        np.stack([next(results) for _ in dtype.parts], axis=1).reshape(-1).view(dtype.numpy)
        for dtype in program.outputs
    ]


def _held_as(dtype: DType) -> np.dtype[Any]:
    return (dtype.unsigned if dtype.is_narrow else dtype).numpy


def _run(program: Program, parts: Sequence[Lanes]) -> list[Lanes]:
    values = dict(zip(program.parameters, parts))
    _run_steps(program.steps, values, len(parts[0]))
    return [values[register] for register in program.results]


def _run_steps(steps: Sequence[Step], values: dict[Register, Lanes], size: int) -> None:
    for step in steps:
        if isinstance(step, Operation):
            result = _operate(step, [values[argument] for argument in step.arguments])
            values[step.result] = np.broadcast_to(result, size)
        elif isinstance(step, Branch):
            taken = values[step.condition]
            values.update(zip(step.results, [values[register] for register in step.usual]))
            _update_where(taken, step.body, step.results, step.unusual, values)
        else:
            active = values[step.active].copy()
            values.update(zip(step.results, [values[register] for register in step.initial]))
            for _ in range(step.limit) if isinstance(step.limit, int) else count():
                if not active.any():
                    break
                inner = _update_where(active, step.body, step.results, step.following, values)
                active[active.copy()] = inner[step.still_active]


def _update_where(
    mask: Lanes,
    body: Sequence[Step],
    targets: Sequence[Register],
    sources: Sequence[Register],
    values: dict[Register, Lanes],
) -> dict[Register, Lanes]:
    """Run `body` on the lanes of `mask` alone, and there assign `sources` to `targets`."""
    inner = {register: lanes[mask] for register, lanes in values.items()}
    _run_steps(body, inner, int(mask.sum()))
    for target, source in zip(targets, sources):
        values[target] = values[target].copy()
        values[target][mask] = inner[source]
    return inner


def _operate(step: Operation, arguments: list[Lanes]) -> Any:
    dtype = step.result.dtype
    if step.op in (Op.CONSTANT, Op.LOOKUP):
        table = np.array(step.detail, dtype.unsigned.numpy).view(_held_as(dtype))
        return table[arguments[0] % len(table)] if arguments else table
    if step.op is Op.CHECK and arguments[0].any():
        fail(step.detail)
    if step.op in (Op.CHECK, Op.AFTER):
        return arguments[-1]
    if step.op is Op.BITCAST:
        return arguments[0].view(_held_as(dtype))
    if step.op is Op.CONVERT:
        return _convert(arguments[0], step.arguments[0].dtype, dtype)
    if step.op is Op.FMA:
        return (_fma_float32 if dtype is FLOAT32 else _fma_float64)(*arguments)
    if step.op is Op.DIVIDE and dtype.is_integer:
        a, b = arguments
        return (a - np.fmod(a, b)) // b
    return np.asarray(_ELEMENTARY[step.op](*arguments)).astype(_held_as(dtype), copy=False)


def _convert(x: Lanes, source: DType, target: DType) -> Lanes:
    if BFLOAT16 in (source, target):
        return _run(software_conversion(source, target), [x])[0]
    if FLOAT16 in (source, target):
        return x.view(source.numpy).astype(target.numpy).view(_held_as(target))
    if source.kind == "f" and target.is_integer:
        low, high = x <= target.min, x >= target.max + 1
        result = np.where(low | high | np.isnan(x), 0, x).astype(target.numpy)
        result[low], result[high] = target.min, target.max
        return result
    return x.astype(target.numpy)


def _fma_float32(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    # The product is exact in float64. Rounding the sum to odd there makes the second rounding safe.
    product, addend = a.astype(np.float64) * b, c.astype(np.float64)
    total = product + addend
    shifted = total - product
    error = (product - (total - shifted)) + (addend - shifted)
    inexact_even = np.isfinite(total) & (error != 0) & (total.view(np.uint64) % 2 == 0)
    odd = np.where(inexact_even, np.nextafter(total, np.copysign(np.inf, error)), total)
    return odd.astype(np.float32)


def _fma_float64(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    def fused(x: float, y: float, z: float) -> float:
        if not (math.isfinite(x) and math.isfinite(y)):
            return x * y + z
        if not math.isfinite(z):
            return z
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        return rounded(exact, FLOAT64) if exact else x * y + z

    return np.array(list(map(fused, a.tolist(), b.tolist(), c.tolist())), np.float64)


def _multiply_high(a: Lanes, b: Lanes) -> Any:
    return (a.astype(object) * b.astype(object)) >> (8 * a.itemsize)


def _leading_zeros(x: Lanes) -> Any:
    return [8 * x.itemsize - value.bit_length() for value in x.tolist()]


_ELEMENTARY: dict[Op, Callable[..., Any]] = {
    Op.ADD: np.add,
    Op.SUBTRACT: np.subtract,
    Op.MULTIPLY: np.multiply,
    Op.DIVIDE: np.divide,
    Op.MULTIPLY_HIGH: _multiply_high,
    Op.SQRT: np.sqrt,
    Op.NEGATE: np.negative,
    Op.ABSOLUTE: np.absolute,
    Op.RINT: np.rint,
    Op.FLOOR: np.floor,
    Op.TRUNC: np.trunc,
    Op.MAXIMUM: lambda a, b: np.where(
        (a == b) & np.signbit(b), a, np.where(a == b, b, np.maximum(a, b))
    ),
    Op.MINIMUM: lambda a, b: np.where(
        (a == b) & np.signbit(a), a, np.where(a == b, b, np.minimum(a, b))
    ),
    Op.LESS: np.less,
    Op.LESS_EQUAL: np.less_equal,
    Op.EQUAL: np.equal,
    Op.AND: np.bitwise_and,
    Op.OR: np.bitwise_or,
    Op.XOR: np.bitwise_xor,
    Op.SHIFT_LEFT: lambda a, b: a << (b % (8 * a.itemsize)),
    Op.SHIFT_RIGHT: lambda a, b: a >> (b % (8 * a.itemsize)),
    Op.COUNT_ONES: np.bitwise_count,
    Op.LEADING_ZEROS: _leading_zeros,
    Op.SELECT: np.where,
}
