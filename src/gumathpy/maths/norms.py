"""The Euclidean norm as one reduction, in which no step overflows or underflows."""

from __future__ import annotations

from functools import cache

from ..dtypes import DType
from ..expr import Complex, Element, Value, cast, select, sqrt
from ..expr.reducer import Reducer, State


@cache
def euclidean(source: DType, dtype: DType) -> Reducer:
    """Blue's method: large and small elements are scaled, and have sums of their own.

    It computes in the working type of `dtype`, and gives its real type.
    """
    real = dtype.working.part
    # A middling square is normal, and 2**40 of them have a finite sum. So have the scaled ones.
    least, most = 2.0 ** (real.min_exponent // 2), 2.0 ** (real.max_exponent // 2 - 20)
    up, down = 2.0**real.precision / least, 2.0**-42 / most

    def leaf(x: Element) -> State:
        x = cast(x, dtype.working)
        parts: list[Value] = list(x) if isinstance(x, Complex) else [x]
        size = abs(parts[0])
        for other in map(abs, parts[1:]):
            size = select((other > size) | (other != other), other, size)
        is_large, is_small = size > most, size < least
        scale = select(is_large, size.like(down), select(is_small, size.like(up), 1))
        first, *rest = (part * scale for part in parts)
        square = sum((part * part for part in rest), first * first)
        middling = select(is_large | is_small, 0, square)
        return select(is_large, square, 0), middling, select(is_small, square, 0)

    def finish(state: State) -> list[Element]:
        large, middling, small = state
        usual = middling + small * (1 / up) * (1 / up), small.like(1)
        rest = select(middling == 0, (small, small.like(1 / up)), usual)
        total, unit = select(
            large > 0, (large + middling * down * down, small.like(1 / down)), rest
        )
        return [cast(sqrt(total) * unit, dtype.part)]

    return Reducer.of([source], leaf, lambda a, b: tuple(x + y for x, y in zip(a, b)), finish)
