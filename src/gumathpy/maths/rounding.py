"""Rounding to whole numbers. Every result is exact, and a zero keeps the sign of x."""

from __future__ import annotations

from .. import expr
from ..dtypes import BOOL, COMPLEXES, FLOATS, INTEGERS
from ..expr import Complex, Element, Value, select
from .declare import derivative, function
from .floats import copy_sign, is_infinite

_directed = function((BOOL, *INTEGERS, *FLOATS))


@_directed
@derivative(0)
def floor(x: Value) -> Value:
    """The whole number at or below x."""
    return expr.floor(x) if x.dtype.kind == "f" else x


@_directed
@derivative(0)
def ceil(x: Value) -> Value:
    """The whole number at or above x."""
    return -expr.floor(-x) if x.dtype.kind == "f" else x


@_directed
@derivative(0)
def trunc(x: Value) -> Value:
    """x without its fraction."""
    return expr.trunc(x) if x.dtype.kind == "f" else x


@function((*FLOATS, *COMPLEXES), aliases=("nearbyint",))
@derivative(0)
def rint(x: Element) -> Element:
    """The nearest whole number, in each part. Halves go to the even one."""
    if isinstance(x, Complex):
        return Complex(expr.rint(x.real), expr.rint(x.imag))
    return expr.rint(x)


@function(FLOATS, name="round")
@derivative(0)
def round_half_away(x: Value) -> Value:
    """The nearest whole number. Halves go away from zero, as in C: 2.5 gives 3.

    This is not `np.round`. That, `Array.round`, `rint` and `nearbyint` send halves to the even
    number: 2.5 gives 2.
    """
    # Adding the float just under 1/2 still rounds a half up to the next whole number. Adding 1/2
    # would do so for the float just under 1/2 as well, and for odd numbers with no fraction bits.
    return expr.trunc(x + copy_sign(0.5 - x.dtype.epsilon / 4, x))


@function([((t,), (t, t)) for t in FLOATS])
@derivative((1, 0))
def modf(x: Value) -> tuple[Value, Value]:
    """The fraction and the whole part of x, each with the sign of x."""
    whole = expr.trunc(x)
    return copy_sign(select(is_infinite(x), 0, x - whole), x), whole
