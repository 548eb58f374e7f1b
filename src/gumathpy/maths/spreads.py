"""Sums of squares about a mean: what each element adds, and the total from those sums."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ..dtypes import FLOAT64, DType
from ..expr import Complex, Element, Value, cast, cast_real, dtype_of, select


class Squares(NamedTuple):
    terms: Callable[[Any, Any], list[Value]]
    """From an element and the mean, which has the type to compute in."""
    total: Callable[..., tuple[Value, Any]]
    """From the count and each term's sum: a float64, and the unit whose square it is in."""


def _gaps(x: Element, mean: Any) -> list[Value]:
    x = cast(x, dtype_of(mean))
    if isinstance(x, Complex):
        return [x.real - mean.real, x.imag - mean.imag]
    return [x - mean]


def _squares(gaps: list[Value]) -> Value:
    return sum((gap * gap for gap in gaps[1:]), gaps[0] * gaps[0])


plain = Squares(
    lambda x, mean: [_squares(_gaps(x, mean))], lambda count, total: (cast_real(total, FLOAT64), 1)
)


def _scales(dtype: DType) -> tuple[float, float, float, float]:
    """The sizes that count as small and as large, each with a factor that makes squares normal."""
    root_of_least = 2.0 ** (dtype.min_exponent // 2)
    small, large = root_of_least * 2 ** (dtype.precision // 2 + 4), 2.0**-40 / root_of_least
    return small, 2**dtype.fraction_bits / root_of_least, large, root_of_least / large


def _rescaled_terms(x: Element, mean: Element) -> list[Value]:
    """Beside the squares, their scaled forms, for a sum that underflows and one that overflows.

    In the first case every gap is small. In the second, those that are not large do not count.
    """
    gaps = _gaps(x, mean)
    small, up, large, down = _scales(gaps[0].dtype)
    raised = [select(size < small, size, small) * up for size in map(abs, gaps)]
    lowered = [select(size > large, size, large) * down for size in map(abs, gaps)]
    return [_squares(gaps), _squares(raised), _squares(lowered)]


def _rescaled_total(count: Value, total: Value, raised: Value, lowered: Value) -> tuple[Value, Any]:
    small, up, _, down = _scales(total.dtype)
    is_small, overflows = total < small * small, total > total.dtype.largest
    total = cast_real(select(is_small, raised, select(overflows, lowered, total)), FLOAT64)
    return total, select(is_small, total.like(1 / up), select(overflows, total.like(1 / down), 1))


rescaled = Squares(_rescaled_terms, _rescaled_total)


def _long_terms(x: Value, mean: Value) -> list[Value]:
    """A gap keeps the bits that float64 lacks. Where the mean lacks them too, the gaps' own sum
    tells by how much."""
    low = select(abs(cast_real(x, FLOAT64)) < 2.0**53, 0, x & 2047)
    gap = (cast_real(x - low, FLOAT64) - mean) + cast_real(low, FLOAT64)
    return [gap * gap, select(abs(mean) < 2.0**40, 0, gap)]


def _long_total(count: Value, total: Value, drift: Value) -> tuple[Value, Any]:
    total = select(drift == 0, total, total - drift * drift / count)
    return select(total < 0, 0, total), 1


of_long_integers = Squares(_long_terms, _long_total)
