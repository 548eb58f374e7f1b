"""Complex transforms of any length, as launches in a schedule.

Which arithmetic is done depends on the length and the dtype alone. A device decides only how
many stages go into one pass.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from ..dtypes import COMPLEX128, DType
from ..plan.device import Device, Memory
from . import elements, tables
from .butterflies import butterfly, mirror
from .radices import LARGEST_BUTTERFLY, in_passes, radices
from .schedule import Lines, Schedule

_TERMS = 8
"""Of a defining sum, in one kernel."""


class Transform(NamedTuple):
    """Of `n` points, computed in the complex `dtype`, and multiplied by `scale`."""

    n: int
    dtype: DType
    inverse: bool = False
    scale: float = 1


def of_complex(schedule: Schedule, work: Transform, x: Lines, y: Lines) -> None:
    """`x` and `y` are aligned, of the transform's dtype, and apart."""
    (stockham if radices(work.n) else _bluestein)(schedule, work, x, y)


def padded(schedule: Schedule, x: Lines, dtype: DType, length: int) -> Lines:
    """At least `length` aligned elements of `dtype`: those of `x`, then zeros."""
    given = min(x.form.shape[-1], length)
    if given == length and x.dtype is dtype and x.is_aligned:
        return x
    copy = schedule.scratch(dtype, length)
    schedule.map(elements.same, given, [x], [copy])
    _clear(schedule, copy.sliced(given), length - given)
    return copy


def _clear(schedule: Schedule, x: Lines, length: int) -> None:
    if length:
        schedule.map(elements.same, length, [schedule.number(0, x.dtype.part)], [x])


def is_one_pass(schedule: Schedule, work: Transform, x: Lines) -> bool:
    factors, dense = radices(work.n), abs(x.step) == work.dtype.itemsize
    if not factors or factors[0] > LARGEST_BUTTERFLY:
        return False
    return schedule.device.holds_lines(work.dtype, work.n, math.prod(schedule.batch), dense)


def stockham(
    schedule: Schedule, work: Transform, x: Lines, y: Lines, roots: Lines | None = None
) -> None:
    """A stage for each radix. With `roots`, there is one pass, and it has a mirror too."""
    n, dtype, factors, before = work.n, work.dtype, radices(work.n), 1
    twiddles = schedule.table(dtype, n, tables.twiddles, factors)
    while factors[0] > LARGEST_BUTTERFLY:
        x = _by_definition(schedule, work, factors[0], before, x, twiddles)
        before, factors = before * factors[0], factors[1:]
    passes = (
        [factors] if is_one_pass(schedule, work, x) else in_passes(factors, 1 if before > 1 else 2)
    )
    spare = schedule.scratch(dtype, n) if len(passes) > 2 else y
    for left, run in zip(reversed(range(len(passes))), passes):
        stages = [butterfly(radix, dtype, before > 1 or i > 0) for i, radix in enumerate(run)]
        if roots:
            stages.insert(0 if work.inverse else len(stages), mirror(dtype, work.inverse))
        # The last pass puts each line back where it was, so it needs no second array.
        target = y if left % 2 or not left else spare
        operands, after = [x, twiddles, target, roots or twiddles], n // (before * math.prod(run))
        schedule.butterflies(
            stages, operands, before, after, work.inverse, 1 if left else work.scale
        )
        x, before = target, before * math.prod(run)


def _by_definition(
    schedule: Schedule, work: Transform, radix: int, before: int, x: Lines, twiddles: Lines
) -> Lines:
    """A stage whose butterfly would be too long a program. Unless it is the first, `x` is lost."""
    dtype, apart = work.dtype, work.n // radix
    if before > 1:
        later, factors = x.folded(apart, apart, before, 1), twiddles.folded(before, before, 0, 1)
        times = elements.times_conjugate if work.inverse else elements.times
        schedule.map(times, (radix - 1, apart // before, before), [later, factors], [later])
    matrix = schedule.table(dtype, radix**2, tables.matrix, radix, work.inverse)
    y = schedule.scratch(dtype, work.n)
    shape, sums = (apart // before, radix, before), y.folded(0, radix * before, before, 1)
    for stop in range(radix % _TERMS, radix + 1, _TERMS):
        terms = [
            factor
            for q in range(max(stop - _TERMS, 0), stop)
            for factor in (x.folded(q * apart, before, 0, 1), matrix.folded(q * radix, 0, 1, 0))
        ]
        body, inputs = (
            (elements.dot, terms) if stop < _TERMS else (elements.plus_dot, [sums, *terms])
        )
        schedule.map(body, shape, inputs, [sums])
    return y


def _bluestein(schedule: Schedule, work: Transform, x: Lines, y: Lines) -> None:
    """With c[k] = exp(-pi i k**2 / n), the transform is c times the convolution of c x with c*."""
    n, dtype, m = work.n, work.dtype, _convolution_length(work.n)
    chirp = schedule.table(dtype, n, tables.chirp, n)
    a, b = schedule.scratch(dtype, m), schedule.scratch(dtype, m)
    schedule.map(elements.swapped_times if work.inverse else elements.times, n, [x, chirp], [a])
    _clear(schedule, a.sliced(n), m - n)
    of_complex(schedule, Transform(m, dtype), a, b)
    schedule.map(elements.times, m, [b, schedule.table(dtype, m, _chirp_spectrum, n)], [b])
    of_complex(schedule, Transform(m, dtype, inverse=True), b, a)
    last = elements.scaled_times_swapped if work.inverse else elements.scaled_times
    schedule.map(last, n, [a, chirp, schedule.number(work.scale, dtype.part)], [y])


def _convolution_length(n: int) -> int:
    return 1 << (2 * n - 2).bit_length()


@lru_cache(maxsize=tables.KEPT)
def _chirp_spectrum(device: Device, dtype: DType, n: int) -> Memory:
    """The transform of c*, wrapped round, over its length. It is computed in complex128."""
    m = _convolution_length(n)
    with tables.new_table(device, dtype, m) as (memory, schedule, table):
        chirp = schedule.table(COMPLEX128, n, tables.chirp, n)
        a, b = schedule.scratch(COMPLEX128, m + 1), schedule.scratch(COMPLEX128, m + 1)
        _clear(schedule, a, m)
        schedule.map(elements.conjugate_twice, n, [chirp], [a, a.sliced(m, -1)])
        of_complex(schedule, Transform(m, COMPLEX128, scale=1 / m), a, b)
        # It is even, and the mean of two values has less error than either.
        schedule.map(elements.same, 1, [b], [b.sliced(m)])
        schedule.map(elements.mean, m, [b, b.sliced(m, -1)], [table])
    return memory
