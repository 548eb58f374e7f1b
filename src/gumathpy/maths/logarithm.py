"""Logarithms.

Each reduces its argument to 2**k * (1 + f), with -1/4 <= f <= 1/2, and shares one polynomial in f.
It is long in float64, but cheaper than the division or the table that would shorten it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from ..dtypes import FLOATS
from ..encoding import encode
from ..expr import Value, fma, rare, select
from .coefficients.exponential import LN_2
from .coefficients.logarithm import LN_10, LOG_TAIL
from .declare import derivative, function
from .floats import is_positive_normal
from .paired import Pair, exact_product, ordered_fma, ordered_sum
from .polynomials import exact, long_polynomial, split


class Reduced(NamedTuple):
    """The number 2**k * (1 + f + f_low), where `f_low` is within the last place of f."""

    minus_k: Value
    f: Value
    f_low: Value | None = None

    def scaled(self, exponent: int) -> Reduced:
        """This number times 2**exponent."""
        return self._replace(minus_k=self.minus_k - exponent)


def _exponent(x: Value) -> tuple[Value, Value]:
    """For the k that puts a normal x / 2**k in (3/4, 3/2]: -k, and what 2**k adds to the bits."""
    dtype = x.dtype
    one = encode(1, dtype)
    # Adding half a binade carries into the exponent above 3/2.
    biased = (x.bits + (one - encode(3 / 4, dtype) - 1)) >> dtype.fraction_bits
    # In the low bits of 2**fraction_bits an integer counts in units, so it needs no conversion.
    units = 2**dtype.fraction_bits
    minus_k = (units + dtype.max_exponent) - (biased | encode(units, dtype)).view(dtype)
    return minus_k, (biased << dtype.fraction_bits) - one


def _unscaled(x: Value, step: Value) -> Value:
    return (x.bits - step).view(x.dtype)


def reduce_log(x: Value) -> Reduced:
    """A positive normal `x`, exactly."""
    minus_k, step = _exponent(x)
    return Reduced(minus_k, _unscaled(x, step) - 1)


def reduce_log_of_pair(x: Pair) -> Reduced:
    """A positive pair, where x.high and 1 / x.high are normal. x.low may be a few ULPs of it."""
    minus_k, step = _exponent(x.high)
    scale = _unscaled(x.high.like(1), step)
    return Reduced(minus_k, *ordered_sum(fma(x.high, scale, -1), x.low * scale))


def reduce_log1p(x: Value, low: Value | None = None) -> Reduced:
    """1 + x + low, for a finite x > -1. With `low`, 1 / (1 + x) must be normal."""
    # f = x / 2**k - (1 - 2**-k) is exact, which is why the interval ends at 3/2. The exceptions
    # are harmless: x so large that the 1 is lost, and the one float just above -1/4.
    minus_k, step = _exponent(1 + x)
    # 2**-k itself is subnormal for the largest x.
    quadruple = _unscaled(x.like(4), step)
    f = _unscaled(x, step) - fma(quadruple, -1 / 4, 1)
    if low is None:
        return Reduced(minus_k, f)
    return Reduced(minus_k, *ordered_sum(f, low * _unscaled(x.like(1), step)))


def _slope(f: Value) -> Value:
    """w, with log(1 + f) = f + f * w."""
    return fma(f * f, long_polynomial(f, LOG_TAIL), f * -0.5)


def _from_low(x: Reduced, f_low: Value) -> Value:
    """What `f_low` adds to the logarithm. 1 + 2 w is within 7% of 1 / (1 + f)."""
    return fma(f_low + f_low, _slope(x.f), f_low)


def natural_log(x: Reduced) -> Pair:
    """The logarithm of `x`. The low part may be a third of the whole."""
    # k ln 2 + f is kept exactly. The rest is summed negated, so that f = -0 gives -0 in both parts.
    ln_2_high, ln_2_low = split(exact(LN_2), x.f.dtype)
    high = fma(x.minus_k, -ln_2_high, x.f)
    excess = fma(x.minus_k, ln_2_low, fma(x.minus_k, ln_2_high, high) - x.f)
    if x.f_low is not None:
        excess -= _from_low(x, x.f_low)
    return Pair(high, -fma(-x.f, _slope(x.f), excess))


def _scaled_log(x: Reduced, factor: Fraction, whole: Value) -> Pair:
    """whole + factor * log(1 + f), where `whole` is k times about factor * ln 2."""
    factor_high, factor_low = split(factor, x.f.dtype)
    fraction, rest = ordered_fma(x.f, _slope(x.f), x.f)
    if x.f_low is not None:
        rest += _from_low(x, x.f_low)
    product, product_low = exact_product(fraction, factor_high)
    high, low = ordered_sum(whole, product)
    low += fma(fraction, factor_low, product_low)
    return Pair(high, fma(rest, factor_high, low))


def binary_log(x: Reduced) -> Pair:
    """The logarithm of `x` to base 2."""
    return _scaled_log(x, 1 / exact(LN_2), -x.minus_k)


def _decimal_log(x: Reduced) -> Pair:
    dtype = x.f.dtype
    # log10(2) is cut short enough for its product with any k to be exact.
    per_binade = exact(LN_2) / exact(LN_10)
    grid = 2 ** (dtype.precision - dtype.max_exponent.bit_length())
    short = Fraction(round(per_binade * grid), grid)
    high, low = _scaled_log(x, 1 / exact(LN_10), x.minus_k * -short)
    return Pair(high, fma(x.minus_k, short - per_binade, low))


def _at_the_ends(x: Value) -> Value:
    """Any logarithm of zero, a negative number, infinity or NaN."""
    return select(x == 0, -math.inf, select(x < 0, math.nan, x))


def _logarithm(x: Value, of: Callable[[Reduced], Pair]) -> Value:
    precision = x.dtype.precision
    subnormal = (x > 0) & (x < x.dtype.smallest_normal)
    lifted = of(reduce_log(x * 2**precision).scaled(-precision)).total
    unusual = select(subnormal, lifted, _at_the_ends(x))
    return rare(~is_positive_normal(x), unusual, of(reduce_log(x)).total)


_POSITIVE = [(0, 100), (0.5, 2)]


@function(FLOATS, ulp=1, ranges=_POSITIVE)
@derivative(lambda f, x: 1 / x)
def log(x: Value) -> Value:
    """The natural logarithm."""
    return _logarithm(x, natural_log)


@function(FLOATS, ulp=1, ranges=_POSITIVE)
@derivative(lambda f, x: math.log2(math.e) / x)
def log2(x: Value) -> Value:
    """The logarithm to base 2."""
    return _logarithm(x, binary_log)


@function(FLOATS, ulp=1, ranges=_POSITIVE)
@derivative(lambda f, x: math.log10(math.e) / x)
def log10(x: Value) -> Value:
    """The logarithm to base 10."""
    return _logarithm(x, _decimal_log)


@function(FLOATS, ulp=1, ranges=[(-1, 10), (-0.5, 1)])
@derivative(lambda f, x: 1 / (1 + x))
def log1p(x: Value) -> Value:
    """log(1 + x), accurate for small x too."""
    usual = natural_log(reduce_log1p(x)).total
    return rare(~is_positive_normal(1 + x), _at_the_ends(1 + x), usual)
