"""Whole quotients and their remainders, and the greatest common divisor.

For floats, fma(-q, y, x) is exact when q is a whole number within 1 of x / y. Rounding x / y can
carry it onto the next whole number but never past it, so that serves while |x / y| < 2**precision.
Greater quotients take a rare branch.
"""

from __future__ import annotations

import math

from ..dtypes import FLOATS, INTEGERS, UINT32, UINT64
from ..expr import Value, count_ones, floor, fma, loop, quotient, rare, select, trunc
from .declare import derivative, function
from .extrema import maximum, minimum
from .floats import copy_sign, flip_sign, is_finite
from .representation import normalised

_REALS = (*INTEGERS, *FLOATS)


def _is_huge(ratio: Value) -> Value:
    """Whether whole numbers of this size need not be floats. NaN is not."""
    return abs(ratio) >= 1 << ratio.dtype.precision


def _residue(x: Value, y: Value, q: Value) -> Value:
    """x - q * y, rounded once. With q = 0 it is x, even if y is infinite."""
    return select(q == 0, x, fma(-q, y, x))


def _truncated_remainder(x: Value, y: Value) -> Value:
    """The remainder with the sign of x, if x / y is not huge."""
    size, modulus = abs(x), abs(y)
    rest = _residue(size, modulus, trunc(abs(x / y)))
    return copy_sign(select(rest < 0, rest + modulus, rest), x)


def _floored(x: Value, y: Value) -> tuple[Value, Value]:
    """floor(x / y) and the remainder with the sign of y, if x / y is not huge."""
    q = floor(x / y)
    rest = _residue(x, y, q)
    overshot = flip_sign(rest, y) < 0
    return select(overshot, (q - 1, copy_sign(rest + y, y)), (q, copy_sign(rest, y)))


def _reduced(x: Value, y: Value) -> Value:
    """x less a multiple of y, exactly: it has the sign of x, and its ratio to y is not huge.

    It is x itself where there is no remainder, because x is infinite or y is 0.
    """
    dtype = x.dtype
    significand, _ = normalised(y)

    def unfinished(rest: Value) -> Value:
        return _is_huge(rest / y) & is_finite(rest) & (y != 0)

    def step(rest: Value) -> Value:
        # y times the power of two that leaves a quotient of precision - 1 or precision bits.
        binade = (rest.bits & rest.like(math.inf).bits).view(dtype)
        return _truncated_remainder(rest, significand * (2 * dtype.epsilon) * binade)

    widest_gap = dtype.max_exponent - dtype.min_exponent + dtype.precision
    return loop(unfinished, step, x, limit=widest_gap // dtype.fraction_bits + 1)


def _huge_floor(x: Value, y: Value) -> Value:
    """floor(x / y), rounded once, if x / y is huge."""
    # floor(x / y) = q + floor(rest / y). The second term counts only if it lands the sum on a
    # midpoint between floats, and x / y is never within 1 of one when that term is huge too.
    q = x / y
    rest = fma(-q, y, x)
    correction, _ = _floored(rest, y)
    finite = select(_is_huge(rest / y), q, q + correction)
    return select(is_finite(q), finite, select(is_finite(x) | (y == 0), q, math.nan))


def _integer_divmod(x: Value, y: Value) -> tuple[Value, Value]:
    if x.dtype.kind == "u":
        q = quotient(x, y)
    else:
        # With both signs changed, y is positive. The floor for a negative x is then ~(~x // y).
        flip = y >> (x.dtype.bits - 1)
        flipped = x ^ flip
        is_negative = flipped < select(y == 0, x.dtype.min, flip)  # -x < 0 is ~x < -1
        sign = select(is_negative, x.like(-1), 0)
        q = quotient(((flipped - flip) ^ sign).bits, abs(y).bits).view(x.dtype) ^ sign
    return q, select(y == 0, 0, x - q * y)


@function(_REALS)
@derivative((0, 0))
def floor_divide(x: Value, y: Value) -> Value:
    """x // y: the floor of the exact quotient, rounded once.

    An integer divided by 0 gives 0, and the least value divided by -1 wraps.
    """
    if x.dtype.is_integer:
        return _integer_divmod(x, y)[0]
    return rare(_is_huge(x / y), _huge_floor(x, y), _floored(x, y)[0])


@function(_REALS, aliases=("mod",))
@derivative(lambda f, x, y: (1, -(x // y)))
def remainder(x: Value, y: Value) -> Value:
    """x % y, as in Python: what `floor_divide` leaves, with the sign of y.

    Dividing by 0 leaves 0 for integers and NaN for floats.
    """
    if x.dtype.is_integer:
        return _integer_divmod(x, y)[1]
    return rare(_is_huge(x / y), _floored(_reduced(x, y), y)[1], _floored(x, y)[1])


@function([((t, t), (t, t)) for t in _REALS], name="divmod")
@derivative(lambda f, x, y: ((0, 0), (1, -(x // y))))
def quotient_and_remainder(x: Value, y: Value) -> tuple[Value, Value]:
    """(x // y, x % y): `floor_divide` and `remainder` in one pass."""
    if x.dtype.is_integer:
        return _integer_divmod(x, y)
    huge = _huge_floor(x, y), _floored(_reduced(x, y), y)[1]
    return rare(_is_huge(x / y), huge, _floored(x, y))


@function(_REALS)
@derivative(lambda f, x, y: (1, f.rint((f.fmod(x, y) - x) / y)))
def fmod(x: Value, y: Value) -> Value:
    """C's remainder, x - trunc(x / y) * y: exact, and with the sign of x.

    Dividing by 0 leaves 0 for integers and NaN for floats.
    """
    if x.dtype.is_integer:
        return select(y == 0, 0, x - quotient(x, y) * y)
    huge = _truncated_remainder(_reduced(x, y), y)
    return rare(_is_huge(x / y), huge, _truncated_remainder(x, y))


def _magnitude(x: Value) -> Value:
    """|x|, unsigned, and wide enough for vector units to shift lane by lane."""
    return abs(x).bits.to(UINT64 if x.dtype.bits == 64 else UINT32)


def _trailing_zeros(x: Value) -> Value:
    return count_ones(~x & (x - 1))


def _odd_part(x: Value) -> Value:
    return x >> _trailing_zeros(x)


def _binary_gcd(a: Value, b: Value) -> Value:
    """Stein's algorithm. Each step takes at least one bit from the greater of two odd numbers."""

    def step(pair: tuple[Value, Value]) -> tuple[Value, Value]:
        lesser = minimum(*pair)
        return _odd_part(maximum(*pair) - lesser), lesser

    # gcd(0, b) = gcd(b, b).
    start = _odd_part(select(a == 0, b, a)), _odd_part(select(b == 0, a, b))
    odd, _ = loop(lambda pair: pair[0] != pair[1], step, start, limit=2 * a.dtype.bits)
    return odd << _trailing_zeros(a | b)


@function(INTEGERS, identity=0, associative=True, instead_of_bool="use logical_or")
def gcd(x: Value, y: Value) -> Value:
    """The greatest common divisor of |x| and |y|; 0 if both are 0. It wraps if it does not fit."""
    return _binary_gcd(_magnitude(x), _magnitude(y)).to(x.dtype)


@function(INTEGERS, instead_of_bool="use logical_and")
def lcm(x: Value, y: Value) -> Value:
    """The least common multiple of |x| and |y|; 0 if either is 0. It wraps if it does not fit."""
    a, b = _magnitude(x), _magnitude(y)
    return (quotient(a, _binary_gcd(a, b)) * b).to(x.dtype)
