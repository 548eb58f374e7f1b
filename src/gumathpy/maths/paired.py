"""Pairs of floats, which carry about twice the precision (Dekker 1971; Knuth's two-sum).

The transformations here are exact unless something overflows or a product's error underflows.
"""

from __future__ import annotations

from typing import NamedTuple

from ..expr import Operand, Value, fma


class Pair(NamedTuple):
    """The unevaluated sum high + low."""

    high: Value
    low: Value

    @property
    def total(self) -> Value:
        """The sum, rounded."""
        return self.high + self.low


def ordered_sum(large: Operand, small: Value) -> Pair:
    """large + small, exactly, where `large` is 0 or its exponent is at least `small`'s."""
    high = large + small
    return Pair(high, (large - high) + small)


def exact_sum(a: Value, b: Operand) -> Pair:
    """a + b, exactly."""
    high = a + b
    from_b = high - a
    return Pair(high, (a - (high - from_b)) + (b - from_b))


def exact_product(a: Value, b: Operand) -> Pair:
    """a * b, exactly."""
    high = a * b
    return Pair(high, fma(a, b, -high))


def ordered_fma(a: Value, b: Operand, large: Operand) -> Pair:
    """a * b + large, to twice the precision, where `large` minus the rounded sum is exact.

    That holds if `large` is 0, or within a factor of two of the sum.
    """
    high = fma(a, b, large)
    return Pair(high, fma(a, b, large - high))
