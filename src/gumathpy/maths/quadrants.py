"""Reduces any angle by a multiple of pi / 2, for the trigonometric functions.

A float comes no nearer than 2**-30 (float32) or 2**-61 (float64) to such a multiple. Both
methods here keep that many bits, then a whole significand, then a few more.
"""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ..dtypes import DType
from ..expr import Value, fma, lookup, multiply_high, rare, select
from .coefficients.trigonometric import PI, TWO_OVER_PI
from .floats import flip_sign, round_product
from .paired import Pair, exact_product, ordered_sum
from .polynomials import exact, split


class Reduced(NamedTuple):
    """The angle quadrant * pi / 2 + r - excess, with |r| at most 1.007 * pi / 4.

    `excess` is about r's rounding error. It is subtracted because -0 - 0 keeps a zero's sign,
    which -0 + 0 does not. Only the low two bits of the signed integer `quadrant` count.
    """

    quadrant: Value
    r: Value
    excess: Value


def reduce_angle(x: Value) -> Reduced:
    """`x` as a quadrant and a remainder. The remainder of an infinity or a NaN is NaN."""
    limit = 2 ** (3 * x.dtype.fraction_bits // 4)
    return rare(abs(x) >= limit, _reduce_huge(x), _reduce_moderate(x))


def _reduce_moderate(x: Value) -> Reduced:
    """Cody and Waite's method, with pi / 2 in three floats."""
    half_pi = exact(PI) / 2
    first, second, third = split(half_pi, x.dtype, 3)
    whole, quadrant = round_product(x, 1 / half_pi)
    rough = fma(whole, -first, x)  # exact
    # The product is rounded by itself, which makes r - rough exact however much cancels. Adding 0
    # turns a product of -0 into +0.
    r = rough - fma(whole, second, 0)
    return Reduced(quadrant, r, fma(whole, third, fma(whole, second, r - rough)))


def _reduce_huge(x: Value) -> Reduced:
    """Payne and Hanek's method, for |x| >= 1, in integers as wide as `x`."""
    dtype = x.dtype
    upper, lower = _quarter_turns(abs(x))
    point = dtype.bits - 2
    quadrant = (upper + (1 << (point - 1))) >> point
    fraction = _as_pair((upper - (quadrant << point)).signed_bits, lower, dtype)

    high, low = split(exact(PI) / 2 ** (1 + point + dtype.bits), dtype)
    product = exact_product(fraction.high, high)
    r = ordered_sum(product.high, fma(fraction.low, high, fma(fraction.high, low, product.low)))
    quadrant = select(x < 0, -quadrant, quadrant).signed_bits
    return Reduced(quadrant, flip_sign(r.high, x) + (x - x), flip_sign(-r.low, x))


def _quarter_turns(size: Value) -> tuple[Value, Value]:
    """size * 2 / pi modulo 4, in two words of fixed point with two bits before the point."""
    dtype = size.dtype
    exponent = (size.bits >> dtype.fraction_bits) - dtype.max_exponent
    unit = 1 << dtype.fraction_bits
    significand = (size.bits & (unit - 1)) | unit

    # Earlier bits of 2 / pi add only whole turns, and later ones add too little to matter.
    index = exponent >> (dtype.bits.bit_length() - 1)
    words = [lookup(_two_over_pi(dtype), index + i, dtype.unsigned) for i in range(4)]
    # Shift counts are taken modulo the width.
    first, second, third = (
        (word << exponent) | (following >> 1 >> ~exponent) for word, following in pairwise(words)
    )
    partial = significand * second
    lower = partial + multiply_high(significand, third)
    upper = significand * first + multiply_high(significand, second)
    return select(lower < partial, upper + 1, upper), lower


@cache
def _two_over_pi(dtype: DType) -> list[int]:
    """2 / pi in words, after enough zeros that an exponent is the number of bits to skip."""
    width = dtype.bits
    count = dtype.max_exponent // width + 4
    digits = int(exact(TWO_OVER_PI) * 2 ** (count * width - dtype.fraction_bits - 2))
    return [(digits >> (i * width)) % 2**width for i in reversed(range(count))]


def _as_pair(upper: Value, lower: Value, dtype: DType) -> Pair:
    """A signed integer of two words as a pair of floats. Each third of it converts exactly."""
    width = dtype.bits
    third = 2 * width // 3
    mask = (1 << third) - 1
    middle = ((upper.bits << (width - third)) | (lower >> third)) & mask
    leading = ordered_sum(
        (upper >> (2 * third - width)).to(dtype) * 2 ** (2 * third),
        middle.signed_bits.to(dtype) * 2**third,
    )
    return ordered_sum(leading.high, leading.low + (lower & mask).signed_bits.to(dtype))
