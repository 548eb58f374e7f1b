"""The elementwise steps around the passes of a transform."""

from __future__ import annotations

from collections.abc import Sequence

from ..expr import Complex, Element, Value
from .butterflies import conjugate, product, scaled, split_halves, swapped


def same(x: Element) -> list[Element]:
    return [x]


def real_part(z: Complex) -> list[Value]:
    return [z.real]


def packed(real: Value, imag: Value) -> list[Complex]:
    return [Complex(real, imag)]


def unpacked(z: Complex) -> list[Value]:
    return list(z)


def with_conjugate(z: Complex) -> list[Complex]:
    return [z, conjugate(z)]


def conjugate_twice(z: Complex) -> list[Complex]:
    return [conjugate(z)] * 2


def mean(z: Complex, w: Complex) -> list[Complex]:
    return [scaled(_total([z, w]), 0.5)]


def split(a: Complex, b: Complex, root: Complex, scale: Value) -> list[Complex]:
    return [scaled(z, scale) for z in split_halves(a, b, root)]


def times(z: Complex, w: Complex) -> list[Complex]:
    return [product(z, w)]


def swapped_times(z: Complex, w: Complex) -> list[Complex]:
    return [product(swapped(z), w)]


def scaled_times(z: Complex, w: Complex, scale: Value) -> list[Complex]:
    return [scaled(product(z, w), scale)]


def scaled_times_swapped(z: Complex, w: Complex, scale: Value) -> list[Complex]:
    return [swapped(scaled(product(z, w), scale))]


def times_conjugate(z: Complex, w: Complex) -> list[Complex]:
    return [product(z, conjugate(w))]


def dot(*factors: Complex) -> list[Complex]:
    """The sum of the products of neighbours."""
    return [_total(list(map(product, factors[0::2], factors[1::2])))]


def plus_dot(z: Complex, *factors: Complex) -> list[Complex]:
    return [_total([z, *dot(*factors)])]


def _total(terms: Sequence[Complex]) -> Complex:
    """By a tree of pairs."""
    if len(terms) == 1:
        return terms[0]
    z, w = _total(terms[: len(terms) // 2]), _total(terms[len(terms) // 2 :])
    return Complex(z.real + w.real, z.imag + w.imag)
