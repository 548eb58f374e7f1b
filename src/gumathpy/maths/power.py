"""Powers of integers and of real floats."""

from __future__ import annotations

import math
from typing import Any

from ..dtypes import FLOAT64, FLOATS, INTEGERS
from ..expr import Value, fma, loop, rare, rint, select
from ..typetable import TypeSignature
from . import slopes
from .declare import derivative, function
from .exponential import is_moderate, scale_to_extremes
from .floats import add_to_exponent, is_finite, is_nan, is_positive_normal, sign_bit
from .precise import exp_pair, log_pair, log_pair_of_any, multiply_pair

_RANGES = [(0, 10), (-10, 10), (0, 150)]


def _refuse_negative_exponent(sig: TypeSignature, position: int, value: Any) -> None:
    dtype = sig.output_types[0]
    if position == 1 and dtype.is_integer and value.real < 0:
        raise ValueError(
            f"power: integers to negative integer powers are not allowed; got {dtype} to the "
            f"power {value}. Use a float exponent, or float_power"
        )


@function(FLOATS, ulp=1, ranges=_RANGES, aliases=("pow",), check_scalar=_refuse_negative_exponent)
@derivative(slopes.of_power)
def power(x: Value, y: Value) -> Value:
    """x**y, with C's special values. `power(x, 2)` is exactly x * x.

    Integers wrap. For them a negative Python scalar as the exponent is a `ValueError`, and a
    negative array element gives the truncated value: 0, unless x is 1 or -1.
    """
    # |x|**y = e**t, with t = y ln |x| held as a pair.
    size = abs(x)
    t = multiply_pair(y, log_pair(size))
    p, k = exp_pair(t)
    result = add_to_exponent(p.total, k)

    # Zeros and negative bases are ordinary data, as in x**3, so they stay on the main path.
    vanishes = (x.bits == 0) & (y > 0)
    parity = select(x < 0, _distance_from_even(y), 0)
    result = select(vanishes, 0, select(parity == 1, -result, result))

    usual = (is_moderate(t.high) & is_positive_normal(size)) | vanishes
    usual &= (parity == 0) | (parity == 1)
    return select(y == 2, x * x, rare(~usual & (y != 2), _unusual_power(x, y), result))


def _distance_from_even(y: Value) -> Value:
    """0 for an even y, 1 for an odd y, between them for a fraction, and NaN if y is not finite."""
    return abs(fma(rint(y * 0.5), -2, y))


def _unusual_power(x: Value, y: Value) -> Value:
    """x**y for any x and y."""
    size = abs(x)
    t = multiply_pair(y, log_pair_of_any(size))
    p, k = exp_pair(t)
    # Where x is 0, infinite or NaN, t is infinite or NaN too.
    limit = y * select(size < 1, -math.inf, size)
    result = scale_to_extremes(p, k, select((size > 0) & is_finite(x), t.high, limit))
    result = select((size == 1) & ~is_nan(y), 1, result)

    parity = _distance_from_even(y)
    result = select(sign_bit(x) & (parity == 1), -result, result)
    not_real = (x < 0) & is_finite(x) & (parity > 0) & (parity < 1)
    return select((x == 1) | (y == 0), 1, select(not_real, math.nan, result))


@function(INTEGERS, name="power", ranges=[(0, 10), (-10, 70)])
def _integer_power(x: Value, y: Value) -> Value:
    def square_and_multiply(state: tuple[Value, Value, Value]) -> tuple[Value, Value, Value]:
        product, base, exponent = state
        return select((exponent & 1) == 1, product * base, product), base * base, exponent >> 1

    start, exponent = x.like(1), y
    if x.dtype.kind == "i":
        # 1 and -1 are their own reciprocals, and every other reciprocal truncates to 0.
        start = select((y < 0) & (abs(x) != 1), 0, start)
        exponent = select(y < 0, y & 1, y)
    product, _, _ = loop(
        lambda state: state[2] != 0,
        square_and_multiply,
        (start, x, exponent),
        limit=x.dtype.precision,
    )
    return product


@function([FLOAT64], ulp=1, ranges=_RANGES)
@derivative(slopes.of_power)
def float_power(x: Value, y: Value) -> Value:
    """x**y, computed in float64 or complex128 whatever the types of x and y."""
    return power(x, y)
