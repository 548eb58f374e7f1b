"""Complex powers: z**w = e**(w log z), or repeated multiplication for a small whole w."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..dtypes import COMPLEX128, COMPLEXES
from ..expr import Complex, Value, fma, loop, rare, rint, select
from . import power as _real_signatures  # noqa: F401
from .coefficients.exponential import LN_2
from .complex_arithmetic import divide, plain_product, square
from .complex_exponential import direction, negligible_square, polar
from .complex_logarithm import log_norm
from .complex_parts import both_finite, clamp, is_zero, scale_in_quarters, sum_of_products, times
from .declare import function
from .floats import copy_sign, is_finite, is_infinite, is_nan
from .inverse_trigonometric import arctan2
from .paired import ordered_sum
from .polynomials import exact

_GROWING = "the result's modulus times 1 + abs(w log z)"
_RANGES = [(-3, 3), (-30, 30)]

_WHOLE_LIMIT = 100
"""NumPy multiplies for whole exponents under this size, which decides their special values."""


class _Compensated(NamedTuple):
    """A product as the schoolbook formula rounds it, and its error to first order."""

    plain: Complex
    error: Complex


def _multiply(z: _Compensated, w: _Compensated) -> _Compensated:
    (a, b), (c, d) = z.plain, w.plain
    real, imag = sum_of_products(a, c, -b, d), sum_of_products(a, d, b, c)
    real_error, imag_error = real.low, imag.low
    for (x, y), error in ((z.plain, w.error), (w.plain, z.error)):
        real_error = fma(x, error.real, fma(-y, error.imag, real_error))
        imag_error = fma(x, error.imag, fma(y, error.real, imag_error))
    return _Compensated(Complex(real.high, imag.high), Complex(real_error, imag_error))


def _whole_power(z: Complex, n: Value, log_modulus: Value) -> Complex:
    """z**n by squaring, in NumPy's order but rounded once, for a whole n under the limit."""

    def square_and_multiply(
        state: tuple[_Compensated, _Compensated, Value],
    ) -> tuple[_Compensated, _Compensated, Value]:
        product, base, bits = state
        base = _multiply(base, base)
        return select((bits & 1) == 1, _multiply(product, base), product), base, bits >> 1

    # The powers of a modulus within a factor of sqrt(2) of 1 stay well inside the range.
    dtype = n.dtype
    exponent = select(is_finite(log_modulus), rint(log_modulus * (1 / exact(LN_2))), 0)
    base = Complex(*(scale_in_quarters(part, -exponent.to(dtype.signed)) for part in z))

    # NumPy starts from 1 * z, which moves infinities and zeros' signs, except in a cube.
    zero, one = Complex(n.like(0), n.like(0)), Complex(n.like(1), n.like(0))
    bits = abs(n).to(dtype.signed)
    start = select((bits & 1) == 1, select(n == 3, base, plain_product(one, base)), one)
    (plain, error), _, _ = loop(
        lambda state: state[2] != 0,
        square_and_multiply,
        (_Compensated(start, zero), _Compensated(base, zero), bits >> 1),
        limit=_WHOLE_LIMIT.bit_length(),
    )
    result = Complex(*(select(abs(low) > 0, high + low, high) for high, low in zip(plain, error)))
    result = rare(n < 0, divide(one, result), result)
    k = clamp(exponent * n, -4 * dtype.min_exponent).to(dtype.signed)
    result = Complex(*(scale_in_quarters(part, k) for part in result))
    return select(n == 1, z, result)


def _special_product(w: Complex, log_z: Complex) -> Complex:
    """w log z where the plain product is not finite. As in C, an infinity outranks a NaN."""

    def has_infinity(z: Complex) -> Value:
        return is_infinite(z.real) | is_infinite(z.imag)

    def bearing(z: Complex) -> Complex:
        axes = Complex(*(select(is_infinite(x), copy_sign(1, x), 0) for x in z))
        return select(has_infinity(z), axes, Complex(*(select(is_nan(x), 0, x) for x in z)))

    product = plain_product(w, log_z)
    overflows = has_infinity(times(w, log_z.real)) | has_infinity(times(w, log_z.imag))
    infinite = has_infinity(w) | has_infinity(log_z) | overflows
    lost = is_nan(product.real) & is_nan(product.imag) & infinite
    product = select(lost, times(plain_product(bearing(w), bearing(log_z)), math.inf), product)

    # If it merely overflowed, any finite angle is within the bound.
    dtype = w.real.dtype
    room = 4 * (dtype.max_exponent + 1)
    shrunk = plain_product(times(w, 1 / room), log_z)
    saturated = Complex(*(clamp(part * room, dtype.largest) for part in shrunk))
    return select(both_finite(w) & both_finite(log_z), saturated, product)


@function(COMPLEXES, ulp=4, ulp_of=_GROWING, ranges=_RANGES)
def power(z: Complex, w: Complex) -> Complex:
    a, b = w
    log_modulus, log_low = (part * 0.5 for part in ordered_sum(*log_norm(z)))
    angle = arctan2(z.imag, z.real)

    # w log z = x + i y, in pairs, so that only the logarithm's own error is magnified.
    high, low = sum_of_products(a, log_modulus, -b, angle)
    x, x_low = ordered_sum(high, fma(a, log_low, low))
    y, low = sum_of_products(a, angle, b, log_modulus)
    excess = 0 - fma(b, log_low, low)
    special = _special_product(w, Complex(log_modulus, angle))
    x, y, x_low = rare(~is_finite(x + y), (*special, x.like(0)), (x, y, x_low))
    excess = select(abs(excess) < negligible_square(a.dtype), excess, 0)
    usual = polar(x, y, direction(y, excess), x_low)

    whole = (b == 0) & (abs(a) < _WHOLE_LIMIT) & (rint(a) == a)
    of_zero = select(a > 0, a.like(0), math.nan)
    unusual = _whole_power(z, select(whole, a, 0), log_modulus)
    unusual = select(is_zero(z) & ~is_zero(w), Complex(of_zero, of_zero), unusual)
    squared = (a == 2) & (b == 0)
    return select(squared, square(z), rare((whole | is_zero(z)) & ~squared, unusual, usual))


@function([COMPLEX128], ulp=4, ulp_of=_GROWING, ranges=_RANGES)
def float_power(z: Complex, w: Complex) -> Complex:
    return power(z, w)
