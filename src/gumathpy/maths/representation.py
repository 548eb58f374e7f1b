"""Functions of how a float is stored: its sign, its exponent and its neighbours."""

from __future__ import annotations

import math

from ..dtypes import BOOL, FLOAT16, FLOATS, INT32, INT64, WEAK_DEFAULTS, WEAK_INT
from ..expr import Value, rare, select
from ..typetable import Types
from .declare import derivative, function
from .extrema import clip
from .floats import copy_sign, is_finite, is_nan, power_of_two, sign_bit, sign_mask


@function(FLOATS, widens=False)
@derivative(lambda f, x: f.sign(x))
def fabs(x: Value) -> Value:
    """|x|, as a float."""
    return (x.bits & ~sign_mask(x.dtype)).view(x.dtype)


@function(FLOATS, widens=False)
@derivative(lambda f, x, y: (f.sign(x) * f.copysign(1, y), 0))
def copysign(x: Value, y: Value) -> Value:
    """|x| with the sign of y. The sign of a computed NaN depends on the device."""
    return copy_sign(x, y)


@function(FLOATS, result=BOOL, widens=False)
def signbit(x: Value) -> Value:
    """Whether the sign is set, as it is in -0. The sign of a computed NaN depends on the device."""
    return sign_bit(x)


@function(FLOATS)
@derivative(lambda f, x, at_zero: (0, x == 0))
def heaviside(x: Value, at_zero: Value) -> Value:
    """The step function: 0 for x < 0, `at_zero` for x = 0, and 1 for x > 0."""
    return select(x == 0, at_zero, select(x > 0, 1, select(x < 0, 0, x)))


def _has_exponent(x: Value) -> Value:
    return is_finite(x) & (abs(x) > 0)


def normalised(x: Value) -> tuple[Value, Value]:
    """(m, e) with x = m * 2**e and 1/2 <= |m| < 1, for finite x other than 0. e is as wide as x."""
    dtype = x.dtype
    subnormal = abs(x) < dtype.smallest_normal
    bits = select(subnormal, x * 2**dtype.precision, x).bits
    field = bits & x.like(math.inf).bits
    bias = select(subnormal, bits.like(-dtype.min_exponent + dtype.precision), -dtype.min_exponent)
    exponent = (field >> dtype.fraction_bits) - bias
    return ((bits ^ field) | x.like(0.5).bits).view(dtype), exponent.signed_bits


@function([((t,), (t, INT32)) for t in FLOATS])
@derivative(lambda f, x: (f.ldexp(f.ones_like(x), -f.frexp(x)[1]), 0))
def frexp(x: Value) -> tuple[Value, Value]:
    """(m, e) with x = m * 2**e and 1/2 <= |m| < 1. Zeros, infinities and NaN give (x, 0)."""
    return select(_has_exponent(x), normalised(x), (x, x.signed_bits.like(0)))


@function(FLOATS)
@derivative(0)
def logb(x: Value) -> Value:
    """The exponent, floor(log2(|x|)), as a float. It is exact for subnormals, and 0 gives -inf."""
    _, exponent = normalised(x)
    others = select(x == 0, -math.inf, abs(x))
    return select(_has_exponent(x), (exponent.to(INT32) - 1).to(x.dtype), others)


def _promote_apart(types: Types) -> Types:
    """An exponent is not promoted to the type of the float that it scales."""
    x, n = types
    if x is WEAK_INT and n.kind in "iu" and n is not WEAK_INT:
        return FLOAT16, n  # NumPy's choice: the narrowest signature that takes a Python int
    return WEAK_DEFAULTS.get(x, x), INT32 if n is WEAK_INT else n


@function(
    [((t, n), (t,)) for t in FLOATS for n in (INT32, INT64)],
    ranges=[(-10, 10), (-300, 300)],
    promote=_promote_apart,
)
@derivative(lambda f, x, n: (f.ldexp(f.ones_like(x), n), 0))
def ldexp(x: Value, n: Value) -> Value:
    """x * 2**n, rounded once."""
    dtype = x.dtype
    low, high = dtype.min_exponent, dtype.max_exponent
    usual = x * power_of_two(n.to(dtype.signed), dtype)

    # 2**n is out of range. With x = m * 2**e, 2**(e + n) is applied to m in two halves: the first
    # product is exact. Past these limits the result is 0 or infinite for every x.
    m, e = normalised(x)
    k = e + clip(n, n.like(4 * low), n.like(4 * high)).to(dtype.signed)
    k = clip(k, k.like(2 * (low + 1)), k.like(2 * high))
    far = m * power_of_two(k >> 1, dtype) * power_of_two(k - (k >> 1), dtype)
    return rare((n - low).bits > high - low, select(_has_exponent(x), far, x), usual)


@function(FLOATS, widens=False)
@derivative((1, 0))
def nextafter(x: Value, y: Value) -> Value:
    """The float next to x in the direction of y; y, if they are equal."""
    a, b = x.to(x.dtype.working), y.to(y.dtype.working)
    # Floats of one sign are ordered in size as their bits are.
    inwards = (a < b) == sign_bit(x)
    stepped = select(inwards, x.bits - 1, x.bits + 1)
    stepped = select(a == 0, (y.bits & sign_mask(y.dtype)) | 1, stepped)
    return select((a < b) | (b < a), stepped.view(x.dtype), select(is_nan(a), x, y))


@function(FLOATS, widens=False)
@derivative(0)
def spacing(x: Value) -> Value:
    """The step from x to the next float away from zero; positive for either zero.

    As in NumPy, float16 steps towards +inf instead. Infinities give NaN.
    """
    wide = x.to(x.dtype.working)
    start = select(wide == 0, 0, x.bits)
    following = select(wide < 0, start - 1, start + 1) if x.dtype is FLOAT16 else start + 1
    return select(is_finite(wide), following.view(x.dtype).to(wide.dtype) - wide, math.nan)
