"""Functions of an array's type or memory, not of its values."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import implements
from ..backends import get_device
from ..dtypes import Casting, DType, as_dtype, can_cast, check_casting, common_type
from ..plan.views import host_array
from ..scalars import WEAK_TYPES
from .operands import inexact, type_of


def _type(x: Any) -> DType:
    """Of a value, an array or a dtype. Python's numbers are weak."""
    if weak := WEAK_TYPES.get(type(x)):
        return weak
    if type(x) is bool:
        return as_dtype(bool)
    return as_dtype(x if isinstance(x, type) else getattr(x, "dtype", x))


@implements(np.result_type)
def result_type(*operands: Any) -> np.dtype[Any]:
    try:
        return common_type(*map(_type, operands)).numpy
    except TypeError:  # such as object, which is NumPy's to promote
        return np.result_type(*(x.dtype if isinstance(x, Array) else x for x in operands))


@implements(np.can_cast)
def can_be_cast(from_: Any, to: Any, casting: Casting = "safe") -> bool:
    check_casting(casting)
    if type(from_) in WEAK_TYPES:
        raise TypeError("can_cast takes an array or a dtype, not a Python number")
    try:
        return can_cast(_type(from_), as_dtype(to), casting)
    except TypeError:
        source = from_.dtype if isinstance(from_, Array) else from_
        return bool(np.can_cast(source, to, casting))  # type: ignore[arg-type]


@implements(np.common_type)
def common_float(*arrays: Any) -> Any:
    types = map(_type, arrays)
    return common_type(*map(inexact, types)).numpy.type


@implements(np.iscomplexobj)
def iscomplexobj(x: Array) -> bool:
    return type_of(x).kind == "c"


@implements(np.isrealobj)
def isrealobj(x: Array) -> bool:
    return type_of(x).kind != "c"


@implements(np.may_share_memory)
def may_share_memory(a: Any, b: Any, /, max_work: Any = None) -> bool:
    a, b = asarray(a), asarray(b)
    if a.device != b.device or not a.size or not b.size:
        return False
    if (distance := _distance(a, b)) is None:
        return False
    (low, high), (other_low, other_high) = a._form.span, b._form.span
    return bool(low < other_high + distance and other_low + distance < high)


@implements(np.shares_memory)
def shares_memory(a: Any, b: Any, /, max_work: Any = -1) -> bool:
    if not may_share_memory(a, b):
        return False
    a, b = asarray(a), asarray(b)
    distance = _distance(a, b) or 0
    return bool(np.shares_memory(_addresses(a, 0), _addresses(b, distance), max_work))


def _distance(a: Array, b: Array) -> int | None:
    """Bytes from one array's first element to another's; None if they cannot meet."""
    if a._buffer is b._buffer:
        return b._offset - a._offset
    if not (a._buffer.shared and b._buffer.shared):
        return None
    return get_device(a.device).address(b) - get_device(a.device).address(a)


def _addresses(array: Array, offset: int) -> Any:
    """Where an array's elements are, for NumPy to reason about. There is no memory behind it."""
    return host_array(2**46 + offset, type_of(array), array.shape, array.strides, True, None)


@implements(np.einsum_path)
def einsum_path(*operands: Any, **keywords: Any) -> Any:
    shapes = (np.broadcast_to(0.0, x.shape) if isinstance(x, Array) else x for x in operands)
    return np.einsum_path(*shapes, **keywords)
