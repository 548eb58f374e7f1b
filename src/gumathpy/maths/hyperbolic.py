"""Hyperbolic functions and their inverses."""

from __future__ import annotations

import math

from ..dtypes import FLOATS
from ..expr import Value, fma, rare, select, sqrt
from .coefficients.exponential import LN_2
from .coefficients.hyperbolic import COSH_TAIL, COTH_TAIL, SINH_TAIL
from .declare import derivative, function
from .exponential import in_binades, is_moderate, reduce_exp, scale_to_extremes
from .floats import (
    clear_last_bits,
    copy_sign,
    guess_reciprocal,
    is_finite,
    power_of_two,
    rough_reciprocal,
    round_product,
)
from .logarithm import natural_log, reduce_log, reduce_log1p, reduce_log_of_pair
from .paired import Pair, exact_product, ordered_fma, ordered_sum
from .polynomials import exact, polynomial, split

_RANGES = [(-10, 10), (-1.5, 1.5), (-90, 90), (-711, 711)]


def _sinh_or_cosh(size: Value, *, odd: bool) -> Value:
    # size = k ln 2 + s, with s = r + c and |r| <= ln(2) / 2. For f = sinh or cosh,
    # f(size) = value * cosh s + slope * sinh s, where f and f' at k ln 2 are (2**k -+ 2**-k) / 2.
    dtype = size.dtype
    reduced = in_binades(size)
    r, s = reduced.r, reduced.plus_c(reduced.r)
    large, small = power_of_two(reduced.k - 1, dtype), power_of_two(-1 - reduced.k, dtype)
    # A small term that the sum cannot hold is left out of both, and joins later as lost * e**-r.
    even_part = large + small
    kept = even_part - large
    odd_part = large - kept
    value, slope = (odd_part, even_part) if odd else (even_part, odd_part)
    lost = kept - small if odd else small - kept

    high, low = ordered_fma(slope, r, value)
    low = fma(slope, reduced.whole * reduced.ln_2_excess, fma(lost, 1 - r, low))
    z = s * s
    curve = fma(value, polynomial(z, COSH_TAIL), slope * s * polynomial(z, SINH_TAIL))

    p, k = reduce_exp(size)
    return rare(~is_moderate(size), scale_to_extremes(p, k - 1, size), high + fma(z, curve, low))


@function(FLOATS, ulp=1, ranges=_RANGES)
@derivative(lambda f, x: f.cosh(x))
def sinh(x: Value) -> Value:
    """The hyperbolic sine."""
    return copy_sign(_sinh_or_cosh(abs(x), odd=True), x)


@function(FLOATS, ulp=1, ranges=_RANGES)
@derivative(lambda f, x: f.sinh(x))
def cosh(x: Value) -> Value:
    """The hyperbolic cosine."""
    return _sinh_or_cosh(abs(x), odd=False)


@function(FLOATS, ulp=1, ranges=[(-5, 5), (-1, 1), (-20, 20)])
@derivative(lambda f, x: f.square(1 / f.cosh(x)))
def tanh(x: Value) -> Value:
    """The hyperbolic tangent."""
    # |x| = k ln(2) / 2 + r, with |r| <= ln(2) / 4. Then tanh(k ln(2) / 2) = a / b, where a and b
    # are 1 -+ 2**-k, and tanh r = r / (1 + c), where c = r coth r - 1 is a very short polynomial.
    # By the addition formula, tanh |x| = (a (1 + c) + b r) / (b (1 + c) + a r).
    dtype = x.dtype
    step = exact(LN_2) / 2
    step_high, step_low = split(step, dtype)
    saturated = (dtype.precision + 2) * math.log(2) / 2
    size = select(abs(x) > saturated, saturated, abs(x))
    minus_k, exponent = round_product(size, -1 / step)
    r = fma(minus_k, step_high, size)
    c = r * r * polynomial(r * r, COTH_TAIL)
    # Once b has to round, a follows it, which keeps their ratio.
    b = 1 + power_of_two(exponent, dtype)
    a = fma(power_of_two(exponent, dtype), -2, b)

    # A rough quotient q leaves the remainder u (1 + c) + v r, with u = a - q b and v = b - q a.
    # Both are exact once q's last bits are cleared.
    inverse = rough_reciprocal(fma(a, r, fma(b, c, b)))
    q = clear_last_bits(fma(b, r, fma(a, c, a)) * inverse, 6)
    u, v = fma(-q, b, a), fma(-q, a, b)
    remainder = fma(u, c, fma(v, r, u))
    if abs(step_low) > dtype.epsilon / 64:  # float32 happens to hold ln 2 well enough
        remainder = fma(v, minus_k * step_low, remainder)
    return copy_sign(fma(remainder, inverse, q), x)


def _square_is_finite(x: Value) -> Value:
    return x < 2.0 ** (x.dtype.max_exponent // 2)


def _log_of_double(x: Value) -> Value:
    """log 2x, which both arcsinh and arccosh round to for a large x."""
    return select(is_finite(x), natural_log(reduce_log(x).scaled(1)).total, x)


@function(FLOATS, ulp=1, ranges=[(-10, 10), (-1, 1)], aliases=("asinh",))
@derivative(lambda f, x: 1 / f.hypot(x, 1))
def arcsinh(x: Value) -> Value:
    """The inverse hyperbolic sine."""
    # log(|x| + sqrt(x**2 + 1)), with the sum as a pair. The root's low part is a Newton step, whose
    # reciprocal has to be good only near 1, where the result is small.
    size = abs(x)
    square, square_low = ordered_fma(size, size, 1)
    root = sqrt(square)
    shortfall = fma(-root, root, square) + square_low
    high, low = ordered_sum(root, size)
    low = fma(shortfall, guess_reciprocal(root + root, exact_at_one=True), low)
    usual = natural_log(reduce_log_of_pair(Pair(high, low))).total
    usual = select(size < math.sqrt(x.dtype.epsilon) / 2, size, usual)
    return copy_sign(rare(~_square_is_finite(size), _log_of_double(size), usual), x)


@function(FLOATS, ulp=1, ranges=[(1, 100), (1, 1.5)], aliases=("acosh",))
@derivative(lambda f, x: 1 / (f.sqrt(x - 1) * f.sqrt(x + 1)))
def arccosh(x: Value) -> Value:
    """The inverse hyperbolic cosine."""
    # log(x + sqrt(x**2 - 1)), with the sum as a pair. The root's low part is a Newton step.
    square, square_low = exact_product(x, x)
    root = sqrt(fma(x, x, -1))
    shortfall = fma(-root, root, square - 1) + square_low
    high, low = ordered_sum(x, root)
    low = fma(shortfall, guess_reciprocal(root + root), low)
    usual = natural_log(reduce_log_of_pair(Pair(high, low))).total
    unusual = select(x < 1, math.nan, _log_of_double(x))
    return rare(~((x >= 1) & _square_is_finite(x)), unusual, usual)


@function(FLOATS, ulp=1, ranges=[(-1, 1)], aliases=("atanh",))
@derivative(lambda f, x: 1 / ((1 - x) * (1 + x)))
def arctanh(x: Value) -> Value:
    """The inverse hyperbolic tangent."""
    # log(1 + q) / 2, with q = 2 |x| / (1 - |x|) as a rough quotient and its correction.
    size = abs(x)
    gap, gap_low = ordered_sum(1, -size)
    inverse = rough_reciprocal(gap)
    q = (size + size) * inverse
    remainder = fma(-q, gap_low, fma(-q, gap, size + size))
    usual = natural_log(reduce_log1p(q, remainder * inverse)).total * copy_sign(0.5, x)
    return rare(~(size < 1), select(size == 1, x * math.inf, math.nan), usual)
