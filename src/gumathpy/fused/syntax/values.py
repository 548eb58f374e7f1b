"""The types of variables, and how a variable gets one value from two paths."""

from __future__ import annotations

import operator
import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...array import Array, asarray
from ...dtypes import BOOL, WEAK_DEFAULTS, WEAK_INT, DType, as_dtype, common_type
from ...graph.scopes import thread
from ...plan.shapes import Shape
from ...scalars import WEAK_TYPES, packer
from ...ufuncs.registry import built_in
from ..numbers import Number, bounds_of
from ..scalars import PYTHON_TYPES, WEAK_BOOL, Scalar

_WEAK = {kind: dtype for dtype, kind in PYTHON_TYPES.items()}


class Mismatch(TypeError):
    """Its argument says why two values cannot be one variable's."""


class Type(NamedTuple):
    dtype: DType
    """It may be weak."""
    shape: Shape


def is_traced(x: Any) -> bool:
    return isinstance(x, Scalar) or (isinstance(x, Array) and x._buffer.graph is not None)


def is_number(x: Any) -> bool:
    """Whether this is one traced element."""
    return isinstance(x, Scalar) or (is_traced(x) and not x.shape)


def is_nest(x: Any) -> bool:
    return isinstance(x, tuple | list) and not isinstance(x, Type)


def holds_traced(x: Any) -> bool:
    return any(map(is_traced, leaves(x)))


def leaves(x: Any) -> Iterator[Any]:
    if is_nest(x):
        for item in x:
            yield from leaves(item)
    else:
        yield x


def mapped(function: Any, first: Any, *others: Any) -> Any:
    """`function` of the leaves of some nests of tuples and lists, which must be alike."""
    if not any(map(is_nest, (first, *others))):
        return function(first, *others)
    if not all(is_nest(first) and is_nest(x) and len(x) == len(first) for x in others):
        raise Mismatch("holds different numbers of values")
    items = [mapped(function, *each) for each in zip(first, *others)]
    return getattr(first, "_make", type(first))(items)


def is_numeric(x: Any) -> bool:
    is_array = isinstance(x, Array | np.ndarray | np.generic)
    return x.dtype.kind not in "OSUTMm" if is_array else isinstance(x, Scalar) or type(x) in _WEAK


def type_of(x: Any) -> Type:
    if weak := _WEAK.get(x.python_type if isinstance(x, Scalar) else type(x)):
        return Type(weak, ())
    if is_numeric(x):
        return Type(as_dtype(x.dtype), x.shape)
    raise Mismatch(f"is {'None' if x is None else f'a {type(x).__name__}'}")


def promoted(a: Type, b: Type) -> Type:
    """As `np.result_type`. The promotion of Python's numbers is a Python number."""
    if a.shape and b.shape and a.shape != b.shape:
        raise Mismatch(f"has the shapes {a.shape} and {b.shape}")
    types = a.dtype, b.dtype
    if all(dtype in PYTHON_TYPES for dtype in types):
        return Type(max(types, key=lambda dtype: "bifc".index(dtype.kind)), ())
    return Type(common_type(*(BOOL if t is WEAK_BOOL else t for t in types)), a.shape or b.shape)


def held_as(dtype: DType) -> DType:
    return BOOL if dtype is WEAK_BOOL else WEAK_DEFAULTS.get(dtype, dtype)


def as_array(x: Any, dtype: DType | None = None) -> Array:
    """`x` as an array of the trace. A Python number is rounded once."""
    if isinstance(x, Scalar):
        return x._as_array(dtype)
    if type(x) in _WEAK:
        dtype = dtype or held_as(_WEAK[type(x)])
        literal: Array = thread.graph.literal(
            packer(WEAK_TYPES.get(type(x), WEAK_INT), dtype)(x), dtype
        )
        return literal
    if is_nest(x) and holds_traced(x):
        x = [as_array(item, dtype) for item in x]
    array = asarray(x.copy() if isinstance(x, np.ndarray) else x)
    return array.astype(dtype or array._form.dtype, copy=not is_traced(array))


def as_type(x: Any, kind: Type) -> Array:
    array = as_array(x, held_as(kind.dtype))
    return array if array.shape == kind.shape else np.broadcast_to(array, kind.shape)  # type: ignore[return-value]


def presented(array: Array, kind: Type) -> Any:
    return Number(array) if kind.dtype in PYTHON_TYPES else array


def is_same(a: Any, b: Any) -> bool:
    is_plain = type(a) is type(b) and (type(a) in _WEAK or type(a) is str)
    return a is b or (is_plain and pickle.dumps(a) == pickle.dumps(b))


def joined(condition: Array, a: Any, b: Any) -> Any:
    """`a` where `condition` holds, else `b`."""

    def join(a: Any, b: Any) -> Any:
        if is_same(a, b):
            return a
        kind = promoted(type_of(a), type_of(b))
        result = presented(built_in["where"](condition, as_type(a, kind), as_type(b, kind)), kind)
        if (first := bounds_of(a)) and (second := bounds_of(b)):
            result.bounds = min(first[0], second[0]), max(first[1], second[1])
        return result

    return a if a is b else mapped(join, a, b)


def truth(x: Any) -> Array | bool:
    """`bool(x)`, or if only the kernel can tell, that as an array."""
    if not is_traced(x) or (isinstance(x, Array) and x.size != 1):
        return bool(x)
    thread.graph.scalar_steps += 1
    if isinstance(x, Scalar):
        x = (x if x.python_type is bool else operator.ne(x, 0))._as_array()
    array: Array = x.astype(BOOL)
    return array.reshape(()) if array.shape else array
