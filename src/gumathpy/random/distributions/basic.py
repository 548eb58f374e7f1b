"""Uniform, normal and exponential floats, and uniform integers."""

from __future__ import annotations

from ...dtypes import FLOAT32, FLOAT64, UINT32, UINT64, DType
from ...expr import Value, cast_real, fma, loop, multiply_high, quotient, rare, select
from ...maths.floats import clear_last_bits, sign_mask
from ..philox import MOST_RETRIES
from .base import Distribution, Draw
from .variates import box_muller, fraction, minus_log


def _random(draw: Draw, dtype: DType) -> tuple[Value]:
    # 16-bit types round down, so that P(u < p) = p for each of their values p, and u < 1.
    u = fraction(draw()[0], dtype.working)
    if dtype.is_narrow:
        u = clear_last_bits(u, FLOAT32.precision - dtype.precision)
    return (u.to(dtype),)


def _uniform(draw: Draw, dtype: DType, low: Value, high: Value) -> tuple[Value]:
    working = dtype.working
    low, high = cast_real(low, working), cast_real(high, working)
    # Half of the range cannot overflow.
    y = fma(2 * fraction(draw()[0], working), high * 0.5 - low * 0.5, low).to(dtype)
    # What has rounded up to `high` goes to the float below. That below +0 is also below -0.
    wide = y.to(working)
    below = select(wide > 0, y.bits - 1, (y.bits | sign_mask(dtype)) + 1).view(dtype)
    return (select((wide >= high) & (low < high), below, y),)


def _standard_normal(draw: Draw, dtype: DType) -> tuple[Value, ...]:
    return tuple(z.to(dtype) for z in box_muller(draw, dtype.working))


def _normal(draw: Draw, dtype: DType, loc: Value, scale: Value) -> tuple[Value, ...]:
    loc, scale = cast_real(loc, dtype.working), cast_real(scale, dtype.working)
    return tuple(fma(z, scale, loc).to(dtype) for z in box_muller(draw, dtype.working))


def _exponential(draw: Draw, dtype: DType, scale: Value) -> tuple[Value]:
    return ((minus_log(draw()[0], dtype.working) * cast_real(scale, dtype.working)).to(dtype),)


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


RANDOM = Distribution(_random)
UNIFORM = Distribution(_uniform)
STANDARD_NORMAL = Distribution(_standard_normal, together=2)
NORMAL = Distribution(_normal, together=2)
EXPONENTIAL = Distribution(_exponential)
BERNOULLI = Distribution(_bernoulli, word=UINT32)
INTEGERS = Distribution(_integers, word=UINT64)
WORDS = Distribution(lambda draw, dtype: draw(), word=UINT64)
