"""The uniform, exponential and normal values that the distributions are built on."""

from __future__ import annotations

import math

from ...dtypes import FLOAT64, DType
from ...expr import Value, fma, select, sqrt
from ...maths.coefficients.trigonometric import COS_TAIL, SIN_TAIL
from ...maths.floats import flip_sign, sign_mask
from ...maths.logarithm import Reduced, reduce_log, reduce_log1p
from ...maths.polynomials import polynomial
from ..philox import Words, joined
from .base import Draw
from .elementary import negated_log


def fraction(word: Value, dtype: DType) -> Value:
    """The top bits of `word` as a multiple of 2**-precision in [0, 1). Nothing rounds."""
    return (word >> (dtype.bits - dtype.precision)).to(dtype) * 2.0**-dtype.precision


def midpoint(word: Value, dtype: DType) -> Value:
    """(word + 1/2) / 2**bits, rounded. It may be 1, but not 0."""
    unit = 2.0**-word.dtype.bits
    return fma(word.to(dtype), unit, unit / 2)


def minus_log(word: Value, dtype: DType) -> Value:
    """-log u, where u = (word + 1/2) / 2**bits, rounded. All the bits count towards the tail."""
    return negated_log(reduce_log(midpoint(word, dtype)))


def folded(word: Value, dtype: DType) -> tuple[Value, Value]:
    """Whether u is above 1/2, and its distance from the nearer of 0 and 1."""
    upper = word.signed_bits < 0
    return upper, midpoint(select(upper, ~word, word), dtype)


def exponential(word: Value, dtype: DType) -> Value:
    """`minus_log`, but as fine near 0 as in the tail. It is never 0."""
    upper, v = folded(word, dtype)
    return negated_log(Reduced(*select(upper, reduce_log1p(-v)[:2], reduce_log(v)[:2])))


def root(x: Value) -> Value:
    """The square root of 0 or of a normal number. The primitive branches, on a GPU."""
    if x.dtype is FLOAT64:
        return sqrt(x)
    # Halving and negating the bits, less 0.0676 of a binade, gives y = 1 / sqrt(x) within 3.5%.
    # With e = 1 - x y**2, three terms of (1 - e)**-0.5 give 13 bits, and a Newton step the rest.
    y = (round((1.5 * x.dtype.max_exponent - 0.0676) * 2**23) - (x.bits >> 1)).view(x.dtype)
    e = fma(-(x * y), y, 1)
    y *= fma(fma(e, 3 / 16, 1 / 4), e, 1 / 2)
    root = (x + x) * y
    return fma(fma(-root, root, x), y, root)


def direction(word: Value, dtype: DType) -> tuple[Value, Value]:
    """The cosine and sine of word / 2**bits turns."""
    # The nearest quarter turn comes off in integers, exactly, and leaves |r| <= pi / 4.
    quarter = sign_mask(dtype) >> 1
    quadrant = word + quarter // 2
    r = (word << 2).signed_bits.to(dtype) * (math.pi / 2 * 2.0**-dtype.bits)
    z = r * r
    sine = fma(-r * z, polynomial(z, SIN_TAIL), r)
    cosine = fma(z, fma(z, polynomial(z, COS_TAIL), -0.5), 1)
    x, y = select((quadrant & quarter) == 0, (cosine, sine), (sine, cosine))
    return flip_sign(x, quadrant + quarter), flip_sign(y, quadrant)


def box_muller(draw: Draw, dtype: DType) -> tuple[Value, ...]:
    first, second = draw()
    radius = root(2 * minus_log(first, dtype))
    return tuple(radius * part for part in direction(second, dtype))


def halves(block: Words, dtype: DType) -> Words:
    """A word as wide as `dtype` from each half of a block."""
    return joined(block) if dtype is FLOAT64 else block[::2]


def normal_and_uniform(block: Words, dtype: DType) -> tuple[Value, Value]:
    """One of each from a block. The angle and the uniform value have 32 bits."""
    angle = block[2] | 1  # never on an axis
    cosine, _ = direction(angle.to(dtype.unsigned) << (dtype.bits - 32), dtype)
    radius = root(2 * minus_log(halves(block, dtype)[0], dtype))
    return radius * cosine, midpoint(block[3], dtype)
