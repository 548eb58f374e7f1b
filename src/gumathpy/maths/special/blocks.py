"""Building blocks that the families of special functions share."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from ...dtypes import DType
from ...expr import Operand, Value, constant, fma, loop, select
from ..exponential import reduce_exp
from ..paired import Pair, exact_product, ordered_fma
from ..polynomials import exact, long_polynomial, polynomial, split
from ..precise import divide_pairs, exp_pair, log_pair_of_any, scale_widely

Pieces = Mapping[str, Sequence[Sequence[str]]]
"""For each working type, each piece's start, the origin of its variable, and its coefficients."""

_LONG = 12


def piecewise(x: Value, pieces: Pieces) -> Value:
    """The polynomial of the piece that `x` is in. The first and the last extend outwards."""
    result = None
    for start, origin, *coefficients in pieces[x.dtype.name]:
        evaluate = long_polynomial if len(coefficients) > _LONG else polynomial
        value = evaluate(x - exact(origin) if exact(origin) else x, {x.dtype.name: coefficients})
        result = value if result is None else select(x < exact(start), result, value)
    assert result is not None
    return result


def when(condition: Value, value: Operand, otherwise: Value) -> Value:
    """`select`, for a long `value` that many inputs need and many do not.

    It is a loop of one step, so a vector or a warp skips it if none of its elements needs it.
    Unlike `rare`, it costs a GPU nothing extra when they do.
    """
    state = condition, otherwise
    return loop(lambda s: s[0], lambda s: (s[0], otherwise.like(value)), state, limit=1)[1]


def at_most(x: Value, limit: Operand) -> Value:
    """`x`, or the limit if that is less. NaN stays."""
    return select(x > limit, limit, x)


def at_least(x: Value, limit: Operand) -> Value:
    return select(x < limit, limit, x)


def pair_of(number: Fraction, dtype: DType) -> Pair:
    return Pair(*(constant(part, dtype) for part in split(number, dtype)))


def as_pair(x: Value) -> Pair:
    return Pair(x, x.like(0))


def negated(x: Pair) -> Pair:
    return Pair(-x.high, -x.low)


def quotient_pair(a: Value, b: Value) -> Pair:
    """a / b, to twice the precision."""
    high = a / b
    return Pair(high, fma(-high, b, a) / b)


def log_of_pair(x: Pair) -> Pair:
    """`log_pair` of a positive finite pair."""
    high, low = log_pair_of_any(x.high)
    return Pair(high, low + x.low / x.high)


def inverse_root(x: Value) -> Pair:
    """1 / sqrt(x) for a positive normal x. It costs less than a square root and a division."""
    # A float's bits are nearly linear in its logarithm, so halving them is within 3.5%. Each of
    # Newton's steps doubles the good bits, and the last one takes its remainder exactly.
    dtype = x.dtype
    y = (round((1.5 * dtype.max_exponent - 0.0676) * 2**dtype.fraction_bits) - (x.bits >> 1)).view(
        dtype
    )
    good_bits = 4
    while good_bits <= dtype.precision // 2:
        y, good_bits = y * fma(x * -0.5 * y, y, 1.5), 2 * good_bits
    high, low = exact_product(x * -0.5, y)
    return ordered_fma(y, fma(low, y, fma(high, y, 0.5)), y)


def scaled_sum(x: Pair, leading: Fraction, rest: Value) -> Value:
    """x * (leading + rest), rounded little more than once if `rest` is small."""
    high, low = split(leading, rest.dtype)
    return fma(x.high, high, fma(x.high, rest + low, x.low * high))


class Exponential(NamedTuple):
    """e**t as 2**k * p. It may be far out of range, as long as a factor brings it back."""

    p: Pair
    k: Value

    @classmethod
    def of(cls, t: Value | Pair) -> Exponential:
        """For any `t`. It saturates at about the square of the largest float."""
        high = t.high if isinstance(t, Pair) else t
        limit = math.floor((high.dtype.max_exponent - 2) * math.log(4))
        clamped = at_least(at_most(high, limit), -limit)
        if isinstance(t, Pair):
            return cls(*exp_pair(Pair(clamped, select(clamped == high, t.low, 0))))
        return cls(*reduce_exp(clamped))

    def times(self, factor: Operand) -> Value:
        return scale_widely(fma(self.p.high, factor, self.p.low * factor), self.k)

    def over(self, divisor: Pair) -> Value:
        return scale_widely(divide_pairs(self.p, divisor), self.k)


def continued_fraction(
    first: Value, terms: Callable[[Value], tuple[Value, Value]], active: Value, limit: int
) -> Value:
    """first + a(1) / (b(1) + a(2) / (b(2) + ...)), where `terms(n)` is (a(n), b(n)).

    Steed's method sums the differences between convergents, with one division for each.
    """
    State = tuple[Value, Value, Value, Value]

    def step(state: State) -> State:
        n, ratio, change, total = state
        a, b = terms(n)
        following = 1 / fma(a, ratio, b)
        change *= -a * ratio * following
        return n + 1, following, change, total + change

    def unfinished(state: State) -> Value:
        return active & matters(state[2], state[3])

    a, b = terms(first.like(1))
    ratio = 1 / b
    return loop(
        unfinished, step, (first.like(2), ratio, a * ratio, fma(a, ratio, first)), limit=limit
    )[3]


def matters(term: Value, total: Value) -> Value:
    """Whether `term` reaches the last place of `total`. A NaN does not."""
    return abs(term) > abs(total) * (total.dtype.epsilon / 2)
