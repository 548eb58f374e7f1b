"""Addition, multiplication, division and square roots of real numbers, and the casts."""

from __future__ import annotations

from .. import expr
from ..dtypes import ALL, BOOL, FLOAT64, FLOATS, INTEGERS
from ..expr import Element, Value
from ..typetable import Types, strengthen
from .declare import function

REALS = (*INTEGERS, *FLOATS)


@function([((a,), (b,)) for a in ALL for b in ALL if a is not b], widens=False, on_request=True)
@function(ALL, widens=False)
def copy(x: Element) -> Element:
    """A copy of x; with `dtype=`, a cast that rounds once.

    A float to an integer truncates and saturates, and NaN gives 0.
    """
    return x


@function((BOOL, *REALS), identity=0, associative=True)
def add(x: Value, y: Value) -> Value:
    """x + y. Integers wrap."""
    return x | y if x.dtype is BOOL else x + y


@function(REALS, instead_of_bool="use logical_xor or the ^ operator")
def subtract(x: Value, y: Value) -> Value:
    """x - y. Integers wrap."""
    return x - y


@function((BOOL, *REALS), identity=1, associative=True)
def multiply(x: Value, y: Value) -> Value:
    """x * y. Integers wrap."""
    return x & y if x.dtype is BOOL else x * y


def _integers_to_float64(types: Types) -> Types:
    types = strengthen(types)
    return (FLOAT64, FLOAT64) if all(dtype.kind in "biu" for dtype in types) else types


@function(FLOATS, aliases=("true_divide",), promote=_integers_to_float64)
def divide(x: Value, y: Value) -> Value:
    """x / y. Integers are divided as float64."""
    return x / y


def _unsigned_to_wider(types: Types) -> Types:
    (dtype,) = strengthen(types)
    if dtype.kind != "u":
        return (dtype,)
    return (next((t for t in INTEGERS if t.kind == "i" and t.bits > dtype.bits), dtype.signed),)


@function(
    REALS, instead_of_bool="use logical_not or the ~ operator", promote_exactly=_unsigned_to_wider
)
def negative(x: Value) -> Value:
    """-x. Integers wrap, but with `casting="exact"` an unsigned type widens."""
    return -x


@function((BOOL, *REALS), aliases=("abs",))
def absolute(x: Value) -> Value:
    """The magnitude, |x|. The least value of a signed integer type is its own."""
    return abs(x)


@function(FLOATS, ranges=[(0, 100)])
def sqrt(x: Value) -> Value:
    """The square root."""
    return expr.sqrt(x)
