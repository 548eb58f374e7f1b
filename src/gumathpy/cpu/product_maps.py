"""Products with a short inner dimension, as elementwise loops. Tiles would be all start and end."""

from __future__ import annotations

import math
from functools import cache

from ..dtypes import FLOAT32, FLOAT64, DType
from ..expr import Program, Value, constant, fma, trace
from ..plan.chains import Chains
from ..plan.device import Kernel, Operand
from ..plan.form import Form
from ..plan.layout import Axis, Layout, elementwise_layout
from .elementwise import elementwise

_LONGEST, _LONGEST_BY_VECTOR = 6, 8
"""Beyond these lengths, tiles gain more by loading a factor once for several results."""
_LEAST_RESULTS = 4096
"""Fewer are not worth a kernel for their length."""


def suits_map(chains: Chains) -> bool:
    counts = chains.rows.count, chains.columns.count
    results = math.prod([*counts, *(axis.extent for axis in chains.batch)])
    is_short = 0 < chains.length <= (_LONGEST_BY_VECTOR if 1 in counts else _LONGEST)
    return is_short and results >= _LEAST_RESULTS and chains.dtype in (FLOAT32, FLOAT64)


def as_map(chains: Chains) -> Kernel:
    """Each step of the chain has two operands of its own: a column of a, and a row of b."""
    rows, columns, length = chains.rows, chains.columns, chains.length
    axes = [
        *chains.batch,
        Axis(rows.count, (rows.stride, 0, rows.result_stride)),
        Axis(columns.count, (0, columns.stride, columns.result_stride)),
    ]
    shape, steps = zip(*axes)
    a, b, c, *_ = zip(*steps)
    loops = elementwise_layout(shape, [*(a, b) * length, c])
    starts = [k * factor.step for k in range(length) for factor in (rows, columns)]
    layout = Layout(loops.axes, tuple(map(sum, zip(loops.offsets, [*starts, 0]))))
    forms = [Form("cpu", chains.dtype, (), ())] * (2 * length + 1)
    kernel = elementwise(_chain(chains.dtype, length), forms, layout)

    def launch(x: Operand, y: Operand, z: Operand) -> None:
        kernel.launch(*(x, y) * length, z)

    return Kernel(launch, "an elementwise loop", kernel.source)


@cache
def _chain(dtype: DType, length: int) -> Program:
    def body(*factors: Value) -> list[Value]:
        total = constant(0, dtype)
        for a, b in zip(factors[::2], factors[1::2]):
            total = fma(a, b, total)
        return [total + 0]

    return trace(body, [dtype] * (2 * length))
