"""Calls, from a user's function, of what is not the user's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...array import Array
from ...dtypes import as_dtype
from ...graph.scopes import thread
from ...plan.nodes import EMPTY
from ..errors import untraceable
from .builtins import FUNCTIONS
from .ranges import traced_range
from .spans import Span
from .values import as_array, holds_traced, is_traced, type_of

_TO_BE_FILLED = (np.empty, np.zeros, np.empty_like, np.zeros_like)
_UNIFORM = (*_TO_BE_FILLED, np.ones, np.full, np.ones_like, np.full_like)
_OF_ITERABLES = (min, max, all, any)


def call_library(function: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    def is_among(*functions: Any) -> bool:
        return any(function is each for each in functions)

    trace = thread.graph
    if is_among(len, sum, *_OF_ITERABLES) and arguments and isinstance(span := arguments[0], Span):
        return (
            span.length
            if function is len
            else span.__array_function__(function, (), arguments, keywords)
        )
    if is_among(*_OF_ITERABLES) and len(arguments) == 1 and isinstance(arguments[0], Iterator):
        arguments = [list(arguments[0])]
    if getattr(function, "__name__", "") == "prange":  # Numba's
        function = range
    if not holds_traced([*arguments, *keywords.values()]):
        result = function(*arguments, **keywords)
        is_large = is_among(*_UNIFORM) and result.size > 1024
        is_ours = type(result) is np.ndarray and result.size and result.dtype.kind in "biufc"
        if (
            is_ours
            and result.ndim
            and (is_large or is_among(*_TO_BE_FILLED))
            and trace.wants_own_array()
        ):
            dtype, first = as_dtype(result.dtype), result.flat[0]
            if is_among(np.empty, np.empty_like):
                return trace.new(EMPTY, (), dtype, result.shape)
            if (result == first).all():
                return trace.literal(first.tobytes(), dtype, result.shape)
        return result
    if function is range:
        return traced_range(*arguments)
    if is_among(*FUNCTIONS):
        trace.scalar_steps += 1
        return FUNCTIONS[function](*arguments, **keywords)
    is_cast = isinstance(function, type) and issubclass(function, np.generic)
    if is_cast and is_traced(x := arguments[0]) and not type_of(x).shape:
        trace.scalar_steps += 1
        return as_array(x, as_dtype(function)).copy()
    if is_among(np.array, np.asarray):
        return _array(*arguments, **{"copy": function is np.array} | keywords)
    if function is np.take:  # NumPy looks only at its first argument
        return function(as_array(arguments[0]), *arguments[1:], **keywords)
    if is_among(np.ones, *_TO_BE_FILLED[:2], np.arange, np.full) and holds_traced(arguments[:1]):
        raise untraceable("an array whose size is a value", "a size must be a constant")
    if function is np.full:
        return _full(*arguments, **keywords)
    return function(*arguments, **keywords)


def _array(data: Any, dtype: Any = None, *, copy: bool | None, order: Any = None) -> Array:
    array = as_array(data, None if dtype is None else as_dtype(dtype))
    return array.copy() if copy else array


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return np.broadcast_to(_array(fill_value, dtype, copy=False), shape).copy()
