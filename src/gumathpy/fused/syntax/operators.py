"""The operators that mean one thing for Python's numbers and another for arrays."""

from __future__ import annotations

import operator
from functools import reduce
from typing import Any

from ...array import Array
from ...graph.scopes import thread
from ..numbers import Number
from ..scalars import Scalar
from .values import holds_traced, is_nest, is_number, is_traced, joined, truth, type_of


def _is_bool(x: Any) -> bool:
    return type(x) is bool or (is_number(x) and type_of(x).dtype.kind == "b")


def as_bool(x: Any) -> Any:
    """`bool(x)`."""
    return Number(test) if isinstance(test := truth(x), Array) else test


def negation(x: Any) -> Any:
    return Number(~test) if isinstance(test := truth(x), Array) else not test


def chosen(test: Any, a: Any, b: Any) -> Any:
    """`a if test else b`, of two values that have been computed."""
    return joined(test, a, b) if isinstance(test := truth(test), Array) else a if test else b


def arithmetic(name: str, *operands: Any, of_comparisons: bool = False) -> Any:
    """`+` or `-`. Scalar code counts with bools, which NumPy would `or` or refuse to subtract."""
    trace = thread.graph
    are_bools = all(map(_is_bool, operands)) and any(isinstance(x, Array) for x in operands)
    if are_bools and (
        trace.is_scalar_code() if name == "add" else of_comparisons or trace.scalar_steps
    ):
        operands = tuple(map(as_bool, operands))
    return getattr(operator, name)(*operands)


def compared(name: str, a: Any, b: Any) -> Any:
    """The outcome of the comparison that `operator` calls `name`, or of `in` or `not in`."""
    if name in ("is_not", "not_in"):
        return negation(compared({"is_not": "is_", "not_in": "in"}[name], a, b))
    if name == "in":
        return _contains(b, a)
    if name == "is_" and _is_bool(a) and _is_bool(b) and is_traced(a) != is_traced(b):
        return as_bool(a == b)
    if name != "is_" and is_nest(a) and isinstance(b, type(a)) and holds_traced([a, b]):
        return _lexicographic(name, a, b)
    return getattr(operator, name)(a, b)


def _lexicographic(name: str, a: Any, b: Any) -> Any:
    outcome = getattr(operator, name)(len(a), len(b))
    for x, y in reversed(list(zip(a, b))):
        outcome = chosen(compared("eq", x, y), outcome, as_bool(compared(name, x, y)))
    return outcome


def _contains(items: Any, x: Any) -> Any:
    if not holds_traced([x, items]):
        return x in items
    if hasattr(items, "__array_function__"):
        return (items == x).any()
    return reduce(operator.or_, (as_bool(compared("eq", x, item)) for item in items), False)


def is_instance(x: Any, classes: Any) -> bool:
    """In scalar code an element is also NumPy's scalar of its dtype, and Python's number."""
    if isinstance(x, classes) or not is_number(x):
        return isinstance(x, classes)
    if isinstance(x, Scalar):
        return isinstance(x.python_type(), classes)
    scalar = x.dtype.type()
    fits = isinstance(scalar, classes) or isinstance(scalar.item(), classes)
    return fits and thread.graph.is_scalar_code()
