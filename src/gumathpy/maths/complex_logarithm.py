"""Complex logarithms: log z = log(x**2 + y**2) / 2 + i arctan2(y, x).

The real part vanishes on a circle, so x**2 + y**2 - 1 is summed from exact products. Several of
the ordered sums here rest on a wider condition than size: one is exact whenever its first term
is a multiple of the last place of its second.
"""

from __future__ import annotations

import math
from fractions import Fraction

from ..dtypes import COMPLEXES
from ..expr import Complex, Value, fma, rare, select
from .coefficients.exponential import LN_2
from .coefficients.logarithm import LN_10
from .complex_parts import both_finite, is_zero, out_of_range, rough_size, within_range
from .declare import function
from .floats import is_infinite
from .inverse_trigonometric import arctan2
from .logarithm import Reduced, natural_log, reduce_log1p, reduce_log_of_pair
from .paired import Pair, exact_product, exact_sum, ordered_sum
from .polynomials import exact, split

_RANGES = [(-10, 10), (-1.5, 1.5)]


def _reduced_norm(z: Complex) -> tuple[Reduced, Value]:
    """|z|**2, with full relative accuracy in its distance from 1; and the same, rounded."""
    x, y = abs(z.real), abs(z.imag)
    long, short = (exact_product(side, side) for side in select(x < y, (y, x), (x, y)))
    norm, carry = ordered_sum(long.high, short.high)
    errors = ordered_sum(long.low, short.low)
    second, third = ordered_sum(carry, errors.high)
    reduced = reduce_log_of_pair(Pair(norm, second))
    # A third float counts only beside 1, where the first two may cancel it.
    assert reduced.f_low is not None
    f_low = reduced.f_low + select(reduced.minus_k == 0, third + errors.low, 0)
    return reduced._replace(f_low=f_low), norm


def log_norm(z: Complex, doublings: int = 0) -> Pair:
    """log(2**doublings * |z|**2), for any z. The low part is 0 if the high one is not finite."""
    reduced, norm = _reduced_norm(z)
    scaled, k = within_range(z)
    far = _reduced_norm(scaled)[0]
    extreme = natural_log(far._replace(minus_k=far.minus_k + (k + k - doublings).to(norm.dtype)))
    end = select(is_zero(z), -math.inf, rough_size(z))
    end = select(is_infinite(z.real) | is_infinite(z.imag), math.inf, end)
    extreme = select(both_finite(z) & ~is_zero(z), extreme, Pair(end, end.like(0)))
    usual = natural_log(reduced.scaled(doublings) if doublings else reduced)
    return rare(out_of_range(norm), extreme, usual)


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def log(z: Complex) -> Complex:
    return Complex(log_norm(z).total * 0.5, arctan2(z.imag, z.real))


def _log_to_base(z: Complex, log_base: Fraction) -> Complex:
    factor, rest = split(1 / log_base, z.real.dtype)
    high, low = log_norm(z)
    # `rest` is kept from an infinity, which it could turn into NaN.
    low = select(is_infinite(high), 0, fma(low, factor / 2, high * (rest / 2)))
    return Complex(fma(high, factor / 2, low), arctan2(z.imag, z.real) * factor)


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def log2(z: Complex) -> Complex:
    return _log_to_base(z, exact(LN_2))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def log10(z: Complex) -> Complex:
    return _log_to_base(z, exact(LN_10))


@function(COMPLEXES, ulp=4, ranges=_RANGES)
def log1p(z: Complex) -> Complex:
    # |1 + z|**2 - 1 = 2 x + x**2 + y**2 is five floats exactly. On the circle the large ones
    # cancel with no error, and the small ones, summed apart, are the result.
    x, y = z
    x_square, y_square = exact_product(x, x), exact_product(y, y)
    from_x = ordered_sum(x + x, x_square.high)
    large = exact_sum(from_x.high, y_square.high)
    small_from_x = ordered_sum(from_x.low, x_square.low)
    small = exact_sum(small_from_x.high, y_square.low)
    excess, low = ordered_sum(large.high, small.high)
    low += (small_from_x.low + small.low) + large.low
    usual = natural_log(reduce_log1p(excess, low)).total
    # Where the rounding of y**2 underflows, this keeps the sign of a result that does too.
    usual = select((usual == 0) & (x > -1), fma(y, y, x + x), usual)

    # Close to -1 the sum with 1 is exact, and far from it the 1 does not count.
    near_pole = 2.0 ** -(x.dtype.precision // 2 + 4) - 1
    ordinary = (excess > near_pole) & (excess < x.dtype.largest / 4)
    twice_real = rare(~ordinary, log_norm(Complex(1 + x, y)).total, usual)
    return Complex(twice_real * 0.5, arctan2(y, 1 + x))
