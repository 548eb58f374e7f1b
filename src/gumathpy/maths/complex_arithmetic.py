"""Complex arithmetic and square roots.

Finite operands give the true result, with no spurious overflow or underflow. An infinite or NaN
operand, or a zero divisor, gives what NumPy's formula gives.
"""

from __future__ import annotations

import math

from .. import expr
from ..dtypes import COMPLEXES
from ..expr import Complex, Value, fma, rare, select
from . import arithmetic  # noqa: F401 (it declares the real signatures)
from .complex_parts import (
    MODULUS,
    both_finite,
    is_zero,
    out_of_range,
    rough_size,
    rounded_ratio,
    sum_of_products,
    times,
    unsigned_nan,
    within_range,
)
from .declare import function
from .floats import copy_sign, is_finite, is_infinite, power_of_two
from .paired import Pair
from .roots import hypot


@function(COMPLEXES)
def add(z: Complex, w: Complex) -> Complex:
    return Complex(z.real + w.real, z.imag + w.imag)


@function(COMPLEXES)
def subtract(z: Complex, w: Complex) -> Complex:
    return Complex(z.real - w.real, z.imag - w.imag)


@function(COMPLEXES)
def negative(z: Complex) -> Complex:
    return Complex(-z.real, -z.imag)


@function(COMPLEXES)
def conjugate(z: Complex) -> Complex:
    return Complex(z.real, -z.imag)


def plain_product(z: Complex, w: Complex) -> Complex:
    """The schoolbook product. With no fma it commutes, and z times its conjugate is real."""
    (a, b), (c, d) = z, w
    return Complex(a * c - b * d, a * d + b * c)


@function(COMPLEXES, ulp=4, ulp_of=MODULUS)
def multiply(z: Complex, w: Complex) -> Complex:
    product = plain_product(z, w)

    # One of the four products may overflow although the part that it goes into does not.
    (a, b), (c, d) = (times(x, 2.0 ** -(z.real.dtype.max_exponent // 2 + 3)) for x in (z, w))
    growth = 2.0 ** (z.real.dtype.max_exponent // 2 + 3)
    shrunk = sum_of_products(a, c, -b, d), sum_of_products(a, d, b, c)
    finite = both_finite(z) & both_finite(w)
    mended = (
        select(finite & ~is_finite(part), (high + low) * growth * growth, part)
        for part, (high, low) in zip(product, shrunk)
    )
    return rare(~is_finite(product.real + product.imag), Complex(*mended), product)


@function(COMPLEXES, ulp=4, ulp_of=MODULUS)
def square(z: Complex) -> Complex:
    return multiply(z, z)


def _normalised(w: Complex) -> tuple[Complex, Pair, Value]:
    """(w s, |w s|**2, s), where s is the signed power of two that takes w's larger part to [1, 2).

    A subnormal part falls short of 1. s is 0 for the top binade, and infinite beyond it.
    """
    c, d = w
    dtype = c.dtype
    larger = select(abs(c) >= abs(d), c, d)
    sign_and_exponent = larger.signed_bits & -(1 << dtype.fraction_bits)
    scale = ((2 * dtype.max_exponent << dtype.fraction_bits) - sign_and_exponent).view(dtype)
    c, d = times(w, scale)
    return Complex(c, d), sum_of_products(c, c, d, d), scale


def _quotient(z: Complex, w: Complex) -> Complex:
    """z conj(w) / |w|**2, in pairs, so that a quotient that can be exact is."""
    (a, b), ((c, d), norm, scale) = z, _normalised(w)
    real, imag = sum_of_products(a, c, b, d), sum_of_products(b, c, -a, d)
    return times(Complex(rounded_ratio(real, norm), rounded_ratio(imag, norm)), scale)


def _headroom(z: Complex) -> Value:
    """A power of two that moves z away from the ends of the range."""
    dtype, size = z.real.dtype, rough_size(z)
    lift = select(size < dtype.smallest_normal / dtype.epsilon, size.like(dtype.epsilon**-2), 1)
    return select(size > dtype.largest / 16, 1 / 16, lift)


def _smith_quotient(z: Complex, w: Complex) -> Complex:
    """Smith's formula, step for step as NumPy rounds it: this defines the special values."""
    (a, b), (c, d) = z, w
    wide = abs(c) >= abs(d)
    larger, smaller = select(wide, (c, d), (d, c))
    ratio = smaller / larger
    sums = select(wide, (a + b * ratio, b - a * ratio), (a * ratio + b, b * ratio - a))
    quotient = times(Complex(*sums), 1 / (larger + smaller * ratio))
    return select(is_zero(w), times(z, math.inf), quotient)


@function(COMPLEXES, ulp=4, ulp_of=MODULUS)
def divide(z: Complex, w: Complex) -> Complex:
    dtype, size = z.real.dtype, rough_size(z)
    quotient = _quotient(z, w)

    z_room, w_room = _headroom(z), _headroom(w)
    extreme = times(_quotient(times(z, z_room), times(w, w_room)), w_room / z_room)
    special = ~(both_finite(z) & both_finite(w)) | is_zero(w)
    tiny = (size < dtype.smallest_normal / dtype.epsilon) & (size > 0)
    unusual = tiny | ~is_finite(quotient.real + quotient.imag)
    return rare(unusual, select(special, _smith_quotient(z, w), extreme), quotient)


def _inverse(w: Complex) -> Complex:
    (c, d), norm, scale = _normalised(w)
    real, imag = (rounded_ratio(Pair(part, part.like(0)), norm) for part in (c, -d))
    return times(Complex(real, imag), scale)


@function(COMPLEXES, ulp=4, ulp_of=MODULUS)
def reciprocal(z: Complex) -> Complex:
    inverse, room = _inverse(z), _headroom(z)
    extreme = times(_inverse(times(z, room)), room)
    # One infinite part gives zeros. Two give NaN, as a zero does.
    zeros = Complex(copy_sign(0, z.real), copy_sign(0, -z.imag))
    x, y = z
    one_infinite = (is_infinite(x) & is_finite(y)) | (is_finite(x) & is_infinite(y))
    unusual = ~is_finite(inverse.real + inverse.imag)
    return rare(unusual, select(one_infinite, zeros, extreme), inverse)


def _norm(z: Complex) -> Value:
    return fma(z.real, z.real, z.imag * z.imag)


@function(COMPLEXES, ulp=1, on_request=True)
@function([((dtype,), (dtype.part,)) for dtype in COMPLEXES], ulp=1)
def absolute(z: Complex) -> Value:
    return hypot(z.real, z.imag)


@function(COMPLEXES, ulp=4)
def sign(z: Complex) -> Complex:
    def over_modulus(z: Complex, w: Complex) -> Complex:
        modulus = expr.sqrt(_norm(w))
        return Complex(z.real / modulus, z.imag / modulus)

    x, y = z
    zero = x.like(0)
    # A large z is scaled down only after the division, which spares the bits of a tiny part.
    scaled, k = within_range(z)
    large = times(over_modulus(z, scaled), power_of_two(k, x.dtype))
    small = select(is_zero(z), Complex(zero, zero), over_modulus(scaled, scaled))
    extreme = select(k < 0, large, small)
    # As in NumPy, a lone infinite part gives its own direction, even beside a NaN.
    along_axis = select(
        is_infinite(x), Complex(copy_sign(1, x), zero), Complex(zero, copy_sign(1, y))
    )
    extreme = select(is_infinite(x) ^ is_infinite(y), along_axis, extreme)
    return rare(out_of_range(_norm(z)), extreme, over_modulus(z, z))


@function(COMPLEXES, ulp=4)
def sqrt(z: Complex) -> Complex:
    # The root's larger part is sqrt((|z| + |x|) / 2), and its parts multiply to y / 2.
    def larger_part(z: Complex) -> Value:
        return expr.sqrt((expr.sqrt(_norm(z)) + abs(z.real)) * 0.5)

    def arrange(larger: Value, smaller: Value, y: Value) -> Complex:
        real, imag = select(x < 0, (smaller, larger), (larger, smaller))
        return Complex(real, copy_sign(imag, y))

    x, y = z
    larger = larger_part(z)
    root = arrange(larger, abs(y) / (larger + larger), y)

    scaled, k = within_range(z)
    larger = larger_part(scaled) * power_of_two(-(k >> 1), x.dtype)
    larger = select(is_infinite(x) | is_infinite(y), math.inf, larger)
    smaller = select(is_zero(z) | is_infinite(y), abs(y), abs(y) / (larger + larger))
    return rare(out_of_range(_norm(z)), arrange(larger, smaller, unsigned_nan(y)), root)
