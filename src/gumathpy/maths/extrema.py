"""The greater and the lesser of two numbers.

-0 counts as below +0, which makes the order total: apart from which NaN comes out, the result of
a reduction does not depend on how its elements are grouped or arranged.
"""

from __future__ import annotations

from typing import TypeVar

from ..dtypes import ALL, BOOL
from ..expr import Complex, Value, greater_of, lesser_of, select
from . import slopes
from .comparison import equal, less
from .declare import derivative, function
from .logic import isnan

Number = TypeVar("Number", Value, Complex)

_greater = function(ALL, associative=True, any_order="biuf", keeps="greater")
_lesser = function(ALL, associative=True, any_order="biuf", keeps="lesser")


def _below(x: Complex, y: Complex) -> Value:
    """x < y, with a tie broken by the signs of zeros: of the real parts first."""
    # Equal floats differ in their bits only as -0 and +0, and -0 is the least signed integer.
    x_bits, y_bits = (Complex(z.real.signed_bits, z.imag.signed_bits) for z in (x, y))
    return select(equal(x, y), less(x_bits, y_bits), less(x, y))


@_greater
@derivative(lambda f, x, y: [slopes.share(f, x, ~loses, x == y) for loses in (x < y, y < x)])
def maximum(x: Number, y: Number) -> Number:
    """The greater of x and y, or NaN if either is. -0 is below +0."""
    if isinstance(x, Complex):
        return select(~isnan(x) & (isnan(y) | _below(x, y)), y, x)
    if x.dtype.kind != "f":
        return x | y if x.dtype is BOOL else select(x < y, y, x)
    return greater_of(x, y)


@_lesser
@derivative(lambda f, x, y: [slopes.share(f, x, ~loses, x == y) for loses in (x > y, y > x)])
def minimum(x: Number, y: Number) -> Number:
    """The lesser of x and y, or NaN if either is. -0 is below +0."""
    if isinstance(x, Complex):
        return select(~isnan(x) & (isnan(y) | _below(y, x)), y, x)
    if x.dtype.kind != "f":
        return x & y if x.dtype is BOOL else select(y < x, y, x)
    return lesser_of(x, y)


@_greater
@derivative(
    lambda f, x, y: [slopes.share(f, x, (a > b) | (b != b), x == y) for a, b in ((x, y), (y, x))]
)
def fmax(x: Number, y: Number) -> Number:
    """The greater of x and y. If only one is NaN, the other. -0 is below +0."""
    if isinstance(x, Complex):
        return select(~isnan(y) & (isnan(x) | _below(x, y)), y, x)
    if x.dtype.kind != "f":
        return maximum(x, y)
    return select(x == y, (x.bits & y.bits).view(x.dtype), select((x < y) | isnan(x), y, x))


@_lesser
@derivative(
    lambda f, x, y: [slopes.share(f, x, (a < b) | (b != b), x == y) for a, b in ((x, y), (y, x))]
)
def fmin(x: Number, y: Number) -> Number:
    """The lesser of x and y. If only one is NaN, the other. -0 is below +0."""
    if isinstance(x, Complex):
        return select(~isnan(y) & (isnan(x) | _below(y, x)), y, x)
    if x.dtype.kind != "f":
        return minimum(x, y)
    return select(x == y, (x.bits | y.bits).view(x.dtype), select((y < x) | isnan(x), y, x))


@function(ALL)
@derivative(
    lambda f, x, low, high: (
        (low <= x) & (x <= high),
        (x < low) & (low <= high),
        f.maximum(x, low) > high,
    )
)
def clip(x: Number, low: Number, high: Number) -> Number:
    """minimum(maximum(x, low), high). `high` wins over a greater `low`, and a NaN over both."""
    return minimum(maximum(x, low), high)
