"""Truth values: the logical operators, the classes of numbers, and choosing by a condition."""

from __future__ import annotations

from ..dtypes import ALL, BOOL, WEAK_DEFAULTS, common_type
from ..expr import Complex, Element, Value, cast_real, constant, select
from ..typetable import Types
from .declare import derivative, function
from .floats import is_finite, is_infinite, is_nan


def truth(x: Element) -> Value:
    """Whether `x` is not zero. NaN is true."""
    return truth(x.real) | truth(x.imag) if isinstance(x, Complex) else cast_real(x, BOOL)


def _mixed_to_bool(types: Types) -> Types:
    """Inputs of different types are tested as they are: a common type could round one to zero."""
    alike = len(set(types)) == 1 and types[0] not in WEAK_DEFAULTS
    return types if alike else (BOOL,) * len(types)


@function(ALL, result=BOOL, promote=_mixed_to_bool, identity=True, associative=True, any_order="b")
def logical_and(x: Element, y: Element) -> Value:
    """Whether neither x nor y is zero."""
    return truth(x) & truth(y)


@function(ALL, result=BOOL, promote=_mixed_to_bool, identity=False, associative=True, any_order="b")
def logical_or(x: Element, y: Element) -> Value:
    """Whether x or y is not zero."""
    return truth(x) | truth(y)


@function(ALL, result=BOOL, promote=_mixed_to_bool, identity=False, associative=True, any_order="b")
def logical_xor(x: Element, y: Element) -> Value:
    """Whether exactly one of x and y is zero."""
    return truth(x) ^ truth(y)


@function(ALL, result=BOOL)
def logical_not(x: Element) -> Value:
    """Whether x is zero."""
    return ~truth(x)


@function(ALL, result=BOOL)
def isnan(x: Element) -> Value:
    """Whether x, or either part of it, is NaN."""
    if isinstance(x, Complex):
        return is_nan(x.real) | is_nan(x.imag)
    return is_nan(x) if x.dtype.kind == "f" else constant(False, BOOL)


@function(ALL, result=BOOL)
def isinf(x: Element) -> Value:
    """Whether x, or either part of it, is infinite."""
    if isinstance(x, Complex):
        return is_infinite(x.real) | is_infinite(x.imag)
    return is_infinite(x) if x.dtype.kind == "f" else constant(False, BOOL)


@function(ALL, result=BOOL)
def isfinite(x: Element) -> Value:
    """Whether x has no part that is infinite or NaN."""
    if isinstance(x, Complex):
        return is_finite(x.real) & is_finite(x.imag)
    return is_finite(x) if x.dtype.kind == "f" else constant(True, BOOL)


def _condition_and_choices(types: Types) -> Types:
    common = common_type(*types[1:])
    return BOOL, common, common


@function([((BOOL, t, t), (t,)) for t in ALL], widens=False, promote=_condition_and_choices)
@derivative(lambda f, condition, x, y: (0, condition.astype(bool), f.logical_not(condition)))
def where(condition: Value, x: Element, y: Element) -> Element:
    """x where the condition is not zero, and y elsewhere, bit for bit."""
    return select(condition, (x,), (y,))[0]
