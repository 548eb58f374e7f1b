"""Reads the generated constants, and evaluates the generated polynomials."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

from ..dtypes import DType
from ..encoding import rounded
from ..expr import Value, fma

PerType = Mapping[str, Sequence[str]]
"""Hexadecimal floats for each working type, by its name."""


def numbers(table: PerType, dtype: DType) -> list[float]:
    return [float.fromhex(text) for text in table[dtype.name]]


@cache
def exact(text: str) -> Fraction:
    """The value of a hexadecimal constant of any length."""
    digits, exponent = text.split("p")
    whole, _, fraction = digits.partition(".")
    return int(whole + fraction, 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction))


def split(constant: Fraction, dtype: DType, count: int = 2) -> list[float]:
    """`count` floats whose sum is `constant`, each the nearest to what the others left."""
    parts = []
    for _ in range(count):
        parts.append(rounded(constant, dtype))
        constant -= Fraction(parts[-1])
    return parts


def polynomial(x: Value, coefficients: PerType) -> Value:
    """c[0] + c[1] * x + c[2] * x**2 + ..., by Horner's rule."""
    return _horner(x, numbers(coefficients, x.dtype))


def long_polynomial(x: Value, coefficients: PerType) -> Value:
    """`polynomial`, with the odd and the even terms in two chains that a CPU can overlap.

    It costs only x * x more. c[0] joins last, so there is one rounding of full size, as in
    Horner's rule.
    """
    constant, *rest = numbers(coefficients, x.dtype)
    odd, even = _horner(x * x, rest[0::2]), _horner(x * x, rest[1::2])
    return fma(fma(even, x, odd), x, constant)


def _horner(x: Value, coefficients: Sequence[float]) -> Value:
    *rest, leading = coefficients
    total = x.like(leading)
    for coefficient in reversed(rest):
        total = fma(total, x, coefficient)
    return total
