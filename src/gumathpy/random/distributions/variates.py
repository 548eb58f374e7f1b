"""The uniform, exponential and normal values that the distributions are built on."""

from __future__ import annotations

import math

from ...dtypes import FLOAT64, DType
from ...expr import Value, fma, select, sqrt
from ...maths.coefficients.exponential import LN_2
from ...maths.coefficients.logarithm import LOG_TAIL
from ...maths.coefficients.trigonometric import COS_TAIL, SIN_TAIL
from ...maths.floats import flip_sign, sign_mask
from ...maths.logarithm import reduce_log
from ...maths.polynomials import exact, polynomial
from .base import Draw


def fraction(word: Value, dtype: DType) -> Value:
    """The top bits of `word` as a multiple of 2**-precision in [0, 1). Nothing rounds."""
    return (word >> (dtype.bits - dtype.precision)).to(dtype) * 2.0**-dtype.precision


def minus_log(word: Value, dtype: DType) -> Value:
    """-log u, where u = (word + 1/2) / 2**bits, rounded. All the bits count towards the tail."""
    unit = 2.0**-dtype.bits
    # u is normal and at most 1, so there is no special case, and k ln 2 need not be kept exactly.
    minus_k, f, _ = reduce_log(fma(word.to(dtype), unit, unit / 2))
    return fma(minus_k, exact(LN_2), fma(f * f, fma(-f, polynomial(f, LOG_TAIL), 0.5), -f))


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
