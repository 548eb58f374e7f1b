"""Transforms of real numbers, by way of complex ones."""

from __future__ import annotations

from . import elements, tables
from .butterflies import join_halves
from .complex import Transform, is_one_pass, of_complex, padded, stockham
from .schedule import Lines, Schedule


def of_real(schedule: Schedule, work: Transform, x: Lines, y: Lines) -> None:
    """The first n // 2 + 1 outputs. An even count of reals is half as many complex numbers."""
    n, dtype, m = work.n, work.dtype, work.n // 2
    if n % 2:
        whole = schedule.scratch(dtype, n)
        of_complex(schedule, work, padded(schedule, x, dtype, n), whole)
        schedule.map(elements.real_part, 1, [whole], [y])
        schedule.map(elements.same, m, [whole.sliced(1)], [y.sliced(1)])
        return
    if not (z := x.paired(dtype)):
        z = schedule.scratch(dtype, m)
        schedule.map(elements.packed, m, [x.sliced(0, 2), x.sliced(1, 2)], [z])
    half, roots = work._replace(n=m), schedule.table(dtype, m // 2 + 1, tables.quarter_circle, n)
    if is_one_pass(schedule, half, z):
        stockham(schedule, half, z, y, roots)
        return
    of_complex(schedule, half._replace(scale=1), z, y)
    scale, ahead, back = schedule.number(work.scale, dtype.part), y.sliced(1), y.sliced(m - 1, -1)
    schedule.map(elements.split, 1, [y, y, roots, scale], [y, y.sliced(m)])
    schedule.map(elements.split, m // 2, [ahead, back, roots.sliced(1), scale], [ahead, back])


def to_real(schedule: Schedule, work: Transform, x: Lines, y: Lines) -> None:
    """The inverse of `of_real`."""
    n, dtype, m = work.n, work.dtype, work.n // 2
    if n % 2:
        whole, result = schedule.scratch(dtype, n), schedule.scratch(dtype, n)
        schedule.map(elements.real_part, 1, [x], [whole])
        schedule.map(
            elements.with_conjugate, m, [x.sliced(1)], [whole.sliced(1), whole.sliced(n - 1, -1)]
        )
        of_complex(schedule, work, whole, result)
        schedule.map(elements.real_part, n, [result], [y])
        return
    result = y.paired(dtype) or schedule.scratch(dtype, m)
    half = work._replace(n=m, scale=2 * work.scale)
    roots = schedule.table(dtype, m // 2 + 1, tables.quarter_circle, n)
    if is_one_pass(schedule, half, x):
        stockham(schedule, half, x, result, roots)
    else:
        z = schedule.scratch(dtype, m + 1)
        schedule.map(join_halves, m // 2 + 1, [x, x.sliced(m, -1), roots], [z, z.sliced(m, -1)])
        of_complex(schedule, half, z, result)
    if result.operand != y.operand:
        schedule.map(elements.unpacked, m, [result], [y.sliced(0, 2), y.sliced(1, 2)])
