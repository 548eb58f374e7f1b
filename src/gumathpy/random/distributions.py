"""The distributions, as traced functions from random words to values.

These define the streams: a change to any bit of a result breaks every stored seed.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ..dtypes import FLOAT32, FLOAT64, UINT32, UINT64, DType
from ..expr import Value, cast_real, fma, loop, multiply_high, quotient, rare, select, sqrt
from ..maths.coefficients.exponential import LN_2
from ..maths.coefficients.logarithm import LOG_TAIL
from ..maths.coefficients.trigonometric import COS_TAIL, SIN_TAIL
from ..maths.floats import clear_last_bits, flip_sign, sign_mask
from ..maths.logarithm import reduce_log
from ..maths.polynomials import exact, polynomial
from .philox import MOST_RETRIES, Words


class Draw(Protocol):
    def __call__(self, retry: Value | None = None) -> Words:
        """One word for each of the values that are made together."""


class Law(NamedTuple):
    """A distribution."""

    body: Callable[..., tuple[Value, ...]]
    """Takes a `Draw`, the result's type and the parameters, and gives a value for each word."""
    together: int = 1
    """How many neighbouring values are made from each other's words."""
    word: DType | None = None
    """By default, as wide as the float that the result is computed in."""

    def word_for(self, dtype: DType) -> DType:
        return self.word or dtype.working.unsigned


def _fraction(word: Value, dtype: DType) -> Value:
    """The top bits of `word` as a multiple of 2**-precision in [0, 1). Nothing rounds."""
    return (word >> (dtype.bits - dtype.precision)).to(dtype) * 2.0**-dtype.precision


def _minus_log(word: Value, dtype: DType) -> Value:
    """-log u, where u = (word + 1/2) / 2**bits, rounded. All the bits count towards the tail."""
    unit = 2.0**-dtype.bits
    # u is normal and at most 1, so there is no special case, and k ln 2 need not be kept exactly.
    minus_k, f, _ = reduce_log(fma(word.to(dtype), unit, unit / 2))
    return fma(minus_k, exact(LN_2), fma(f * f, fma(-f, polynomial(f, LOG_TAIL), 0.5), -f))


def _root(x: Value) -> Value:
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


def _direction(word: Value, dtype: DType) -> tuple[Value, Value]:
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


def _box_muller(draw: Draw, dtype: DType) -> tuple[Value, ...]:
    first, second = draw()
    radius = _root(2 * _minus_log(first, dtype))
    return tuple(radius * part for part in _direction(second, dtype))


def _random(draw: Draw, dtype: DType) -> tuple[Value]:
    # 16-bit types round down, so that P(u < p) = p for each of their values p, and u < 1.
    u = _fraction(draw()[0], dtype.working)
    if dtype.is_narrow:
        u = clear_last_bits(u, FLOAT32.precision - dtype.precision)
    return (u.to(dtype),)


def _uniform(draw: Draw, dtype: DType, low: Value, high: Value) -> tuple[Value]:
    working = dtype.working
    low, high = cast_real(low, working), cast_real(high, working)
    # Half of the range cannot overflow.
    y = fma(2 * _fraction(draw()[0], working), high * 0.5 - low * 0.5, low).to(dtype)
    # What has rounded up to `high` goes to the float below. That below +0 is also below -0.
    wide = y.to(working)
    below = select(wide > 0, y.bits - 1, (y.bits | sign_mask(dtype)) + 1).view(dtype)
    return (select((wide >= high) & (low < high), below, y),)


def _standard_normal(draw: Draw, dtype: DType) -> tuple[Value, ...]:
    return tuple(z.to(dtype) for z in _box_muller(draw, dtype.working))


def _normal(draw: Draw, dtype: DType, loc: Value, scale: Value) -> tuple[Value, ...]:
    loc, scale = cast_real(loc, dtype.working), cast_real(scale, dtype.working)
    return tuple(fma(z, scale, loc).to(dtype) for z in _box_muller(draw, dtype.working))


def _exponential(draw: Draw, dtype: DType, scale: Value) -> tuple[Value]:
    return ((_minus_log(draw()[0], dtype.working) * cast_real(scale, dtype.working)).to(dtype),)


def _bernoulli(draw: Draw, dtype: DType, p: Value) -> tuple[Value]:
    (word,) = draw()
    p = p if p.dtype is FLOAT64 else cast_real(p, FLOAT32)
    return (cast_real((word < (p * 2**32).to(UINT32)) | (p == 1), dtype),)


def _integers(draw: Draw, dtype: DType, low: Value, high: Value, endpoint: Value) -> tuple[Value]:
    # Lemire's method: take the high half of word * count. Each result comes from equally many
    # words once those with a low half under 2**64 mod count are rejected.
    low = cast_real(low, UINT64)
    count = cast_real(high, UINT64) - low + endpoint  # 0 stands for 2**64
    (word,) = draw()
    surplus = -count - quotient(-count, count) * count
    accepted, _ = loop(
        lambda state: state[0] * count < surplus,
        lambda state: (draw(state[1])[0], state[1] + 1),
        (word, word.like(1)),
        limit=MOST_RETRIES,
    )
    # The surplus is less than count, and is 0 for a power of two: the division is seldom needed.
    word = rare((word * count < count) & ((count & (count - 1)) != 0), accepted, word)
    return (cast_real(low + select(count == 0, word, multiply_high(word, count)), dtype),)


RANDOM = Law(_random)
UNIFORM = Law(_uniform)
STANDARD_NORMAL = Law(_standard_normal, together=2)
NORMAL = Law(_normal, together=2)
EXPONENTIAL = Law(_exponential)
BERNOULLI = Law(_bernoulli, word=UINT32)
INTEGERS = Law(_integers, word=UINT64)
WORDS = Law(lambda draw, dtype: draw(), word=UINT64)
