"""The two elementwise steps of softmax, which are not functions of the table.

Only the ratios of the weights matter, so any factor common to a row is free. Choosing it well
leaves no subtraction that rounds, no subnormal weight and no rare branch.
"""

from __future__ import annotations

from typing import Any

from ..expr import Value, fma, select
from .coefficients.exponential import EXP_TAIL, LN_2
from .declare import derivative
from .exponential import vanishing_point
from .floats import add_to_exponent, rough_reciprocal
from .polynomials import exact, polynomial, split


def _of_weight(f: Any, x: Any, peak: Any) -> Any:
    return f.applied(weight, x, peak), 0  # a row's shares do not depend on the factor


@derivative(_of_weight)
def weight(x: Value, peak: Value) -> Value:
    """e**x, times a factor that depends only on `peak`, the greatest x.

    The result means nothing if the peak is not finite.
    """
    dtype, ln_2 = x.dtype, exact(LN_2)
    # Further than this below the peak, x has a share of 0, and may as well be there.
    depth = vanishing_point(dtype) + 2
    # Every x that counts is within a factor of two of a large peak, so subtracting it is exact.
    shift = select(abs(peak) < 2 * depth, 0, peak)
    top, x = peak - shift, x - shift
    x = select(x < top - depth, top - depth, x)
    # x = k ln 2 + r, rounded as in `round_product`. The addend also moves k in the low bits of the
    # sum, so that the peak's weight is near 2**(2 * precision) and the least one is still normal.
    rounder = 1.5 * 2**dtype.fraction_bits
    addend = fma(top, -1 / ln_2, rounder + 2 * dtype.precision)
    moved = fma(x, 1 / ln_2, addend)
    k = moved - addend
    ln_2_high, ln_2_low = split(ln_2, dtype)
    r = fma(k, -ln_2_low, fma(k, -ln_2_high, x))
    return add_to_exponent(fma(fma(polynomial(r, EXP_TAIL), r, 1), r, 1), moved.signed_bits)


@derivative(lambda f, part, total, peak: (1 / total, -(part / total) / total, 0))
def share(part: Value, total: Value, peak: Value, *, narrow: bool) -> Value:
    """A weight over its row's total, or NaN if the peak is not finite.

    The reciprocal is a pair, so that shares such as 1 and 1/2 are exact. If the result will be
    rounded to 16 bits (`narrow`), one float is enough.
    """
    high = rough_reciprocal(total) + (peak - peak)  # the second term is 0 or NaN
    low = fma(-total, high, 1) * high
    return part * (high + low) if narrow else fma(part, high, part * low)
