"""All the arithmetic of a transform, written once for every device."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from ..dtypes import DType
from ..expr import Complex, Operand, Value, fma, select, trace
from ..plan.butterflies import Stage
from .roots import cos_and_sin


@cache
def butterfly(radix: int, dtype: DType, twiddled: bool) -> Stage:
    """A stage whose radix is a power of two or a prime."""

    def body(*given: Complex) -> Sequence[Complex]:
        x = [given[0], *map(product, given[1:radix], given[radix:])] if twiddled else given
        return _of_prime(x) if radix & (radix - 1) else _of_power_of_two(x)

    return Stage(trace(body, [dtype] * (2 * radix - 1 if twiddled else radix)))


@cache
def mirror(dtype: DType, inverse: bool) -> Stage:
    """The stage that ends a transform of real numbers, or begins its inverse."""

    def swapped_join(a: Complex, b: Complex, root: Complex) -> Sequence[Complex]:
        return [swapped(z) for z in join_halves(swapped(a), swapped(b), root)]

    return Stage(trace(swapped_join if inverse else split_halves, [dtype] * 3), is_mirror=True)


def product(z: Complex, w: Complex) -> Complex:
    return Complex(fma(z.real, w.real, -(z.imag * w.imag)), fma(z.imag, w.real, z.real * w.imag))


def scaled(z: Complex, factor: Operand) -> Complex:
    return Complex(z.real * factor, z.imag * factor)


def swapped(z: Complex) -> Complex:
    """Swapping parts before and after a transform inverts it. Conjugating would make -0."""
    return Complex(z.imag, z.real)


def conjugate(z: Complex) -> Complex:
    return Complex(z.real, -z.imag)


def split_halves(a: Complex, b: Complex, root: Complex) -> tuple[Complex, Complex]:
    """X[k] and X[m - k] of 2 m real numbers, from Z[k] and Z[m - k] of them as m complex ones."""
    zero = a.real.like(0)
    ends = Complex(a.real + a.imag, zero), Complex(a.real - a.imag, zero)
    return _mirrored(a, b, root, -0.5, ends)


def join_halves(a: Complex, b: Complex, root: Complex) -> tuple[Complex, Complex]:
    """The inverse of `split_halves`. X[0] and X[m] are taken to be real."""
    end = Complex(fma(a.real, 0.5, b.real * 0.5), fma(a.real, 0.5, b.real * -0.5))
    return _mirrored(a, b, root, 0.5, (end, end))


def _mirrored(
    a: Complex, b: Complex, root: Complex, half: float, ends: tuple[Complex, Complex]
) -> tuple[Complex, Complex]:
    """b* + d and (a - d)*, where d = (a - b*) (1 - i root) / 2, or that factor's conjugate.

    d is the smaller term, so its errors count for little. At k = 0 the results are `ends`. At
    k = m / 2 they are one element, and must be one value.
    """
    factor = Complex(fma(root.imag, 0.5, 0.5), root.real * half)
    d = product(Complex(a.real - b.real, a.imag + b.imag), factor)
    first = Complex(b.real + d.real, d.imag - b.imag)
    second = Complex(a.real - d.real, d.imag - a.imag)
    return select(root.imag == 0, ends, (first, select(root.real == 0, first, second)))


def _of_power_of_two(x: Sequence[Complex]) -> Sequence[Complex]:
    if len(x) == 1:
        return x
    evens, odds = _of_power_of_two(x[0::2]), _of_power_of_two(x[1::2])
    pairs = [_sum_and_difference(a, b, k, len(x)) for k, (a, b) in enumerate(zip(evens, odds))]
    return [pair[half] for half in (0, 1) for pair in pairs]


def _sum_and_difference(a: Complex, b: Complex, k: int, n: int) -> tuple[Complex, Complex]:
    """a + w b and a - w b, where w = exp(-2 pi i k / n), in six operations at most.

    w is c (1 - i t), with |t| <= 1 after quarter turns (Linzer and Feig).
    """
    while 8 * k > n:
        b, k = Complex(b.imag, -b.real), k - n // 4
    if k == 0:
        return Complex(a.real + b.real, a.imag + b.imag), Complex(a.real - b.real, a.imag - b.imag)
    c, s = cos_and_sin(k, n)
    u, v = fma(b.imag, s / c, b.real), fma(b.real, -s / c, b.imag)
    plus, minus = (Complex(fma(u, factor, a.real), fma(v, factor, a.imag)) for factor in (c, -c))
    return plus, minus


def _of_prime(x: Sequence[Complex]) -> Sequence[Complex]:
    """Outputs p and n - p share their cosine sums, and their sine sums but for the sign."""
    n, (first, *rest) = len(x), x
    pairs = [_sum_and_difference(a, b, 0, 1) for a, b in zip(rest[: n // 2], reversed(rest))]
    sums, differences = zip(*pairs)
    y = [first] * n
    for p in range(n // 2 + 1):
        cosines, sines = zip(*(cos_and_sin(p * q % n, n) for q in range(1, n // 2 + 1)))
        y[p] = Complex(*(a + _dot(parts, cosines) for a, parts in zip(first, zip(*sums))))
        if p:
            odd = Complex(*(_dot(parts, sines) for parts in zip(*differences)))
            y[p], y[n - p] = _sum_and_difference(y[p], odd, 1, 4)
    return y


def _dot(values: Sequence[Value], weights: Sequence[Fraction]) -> Value:
    """Short chains of `fma`, joined in pairs."""
    if len(values) > 4:
        half = len(values) // 2
        return _dot(values[:half], weights[:half]) + _dot(values[half:], weights[half:])
    (_, value, weight), *rest = sorted(
        zip(map(abs, weights), values, weights), key=lambda term: term[0]
    )
    total = value * weight
    for _, value, weight in rest:
        total = fma(value, weight, total)
    return total
