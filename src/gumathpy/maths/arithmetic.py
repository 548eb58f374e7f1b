"""Addition, multiplication, division and square roots of real numbers, and the casts."""

from __future__ import annotations

from .. import expr
from ..dtypes import ALL, BOOL, COMPLEXES, FLOAT64, FLOATS, INTEGERS
from ..expr import Element, Value, select
from ..typetable import Types, strengthen
from .declare import derivative, function
from .floats import sign_mask

REALS = (*INTEGERS, *FLOATS)


@function([((a,), (b,)) for a in ALL for b in ALL if a is not b], widens=False, on_request=True)
@function(ALL, widens=False)
@derivative(1)
def copy(x: Element) -> Element:
    """A copy of x; with `dtype=`, a cast that rounds once.

    A float to an integer truncates and saturates, and NaN gives 0.
    """
    return x


@function((BOOL, *REALS), identity=0, associative=True, any_order="biu", sums_wide=True)
@derivative((1, 1))
def add(x: Value, y: Value) -> Value:
    """x + y. Integers wrap."""
    return x | y if x.dtype is BOOL else x + y


@function(REALS, instead_of_bool="use logical_xor or the ^ operator")
@derivative((1, -1))
def subtract(x: Value, y: Value) -> Value:
    """x - y. Integers wrap."""
    return x - y


@function((BOOL, *REALS), identity=1, associative=True, any_order="biu", sums_wide=True)
@derivative(lambda f, x, y: (y, x))
def multiply(x: Value, y: Value) -> Value:
    """x * y. Integers wrap."""
    return x & y if x.dtype is BOOL else x * y


def _integers_to_float64(types: Types) -> Types:
    types = strengthen(types)
    return (FLOAT64, FLOAT64) if all(dtype.kind in "biu" for dtype in types) else types


@function(FLOATS, aliases=("true_divide",), promote=_integers_to_float64)
@derivative(lambda f, x, y: (1 / y, x * (1 / y) * -(1 / y)))
def divide(x: Value, y: Value) -> Value:
    """x / y. Integers are divided as float64."""
    return x / y


def _unsigned_to_wider(types: Types) -> Types:
    (dtype,) = strengthen(types)
    if dtype.kind != "u":
        return (dtype,)
    return (next((t for t in INTEGERS if t.kind == "i" and t.bits > dtype.bits), dtype.signed),)


@function(
    REALS,
    instead_of_bool="use logical_not or the ~ operator",
    promote_exactly=_unsigned_to_wider,
    widens=False,
)
@derivative(-1)
def negative(x: Value) -> Value:
    """-x. Integers wrap, but with `casting="exact"` an unsigned type widens."""
    return (x.bits ^ sign_mask(x.dtype)).view(x.dtype) if x.dtype.is_narrow else -x


@function((*REALS, *COMPLEXES), widens=False, instead_of_bool="use copy")
@derivative(1)
def positive(x: Element) -> Element:
    """+x, which is x."""
    return x


@function(REALS, aliases=("conj",), widens=False)
@derivative(1)
def conjugate(x: Value) -> Value:
    """The complex conjugate. A real number is its own."""
    return x


@function((BOOL, *REALS), aliases=("abs",), widens=False)
@derivative(lambda f, x: f.sign(x))
def absolute(x: Value) -> Value:
    """The magnitude, |x|. The least value of a signed integer type is its own."""
    return (x.bits & ~sign_mask(x.dtype)).view(x.dtype) if x.dtype.is_narrow else abs(x)


@function(REALS, instead_of_bool="convert it to an integer type")
@derivative(0)
def sign(x: Value) -> Value:
    """-1, 0 or 1 as x is negative, zero or positive, and x / |x| if complex. NaN gives NaN."""
    # Adding 0 makes either zero +0, as in NumPy, and keeps a NaN.
    return select(x > 0, 1, select(x < 0, -1, x + 0))


@function(REALS)
@derivative(lambda f, x: 2 * x)
def square(x: Value) -> Value:
    """x * x. Integers wrap."""
    return x * x


@function(REALS)
@derivative(lambda f, x: -f.square(1 / x))
def reciprocal(x: Value) -> Value:
    """1 / x. Integers truncate, and give 0 for 0, as they do in `floor_divide`."""
    if x.dtype.is_integer:
        return select(abs(x) == 1, x, 0)
    return 1 / x


@function(FLOATS, ranges=[(0, 100)])
@derivative(lambda f, x: 0.5 / f.sqrt(x))
def sqrt(x: Value) -> Value:
    """The square root."""
    return expr.sqrt(x)
