"""Calls, from a user's function, of what is not the user's."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from types import FunctionType
from typing import Any

import numpy as np

from ...array import Array
from ...dtypes import as_dtype
from ...graph.scopes import thread
from ...plan.nodes import EMPTY
from ..errors import untraceable
from . import recipes
from .builtins import FUNCTIONS
from .operators import is_instance
from .ranges import Counted, traced_range
from .spans import Span
from .subscripts import Subscripted
from .values import as_array, holds_traced, is_nest, is_traced, leaves, type_of

_TO_BE_FILLED = (np.empty, np.zeros, np.empty_like, np.zeros_like)
_UNIFORM = (*_TO_BE_FILLED, np.ones, np.full, np.ones_like, np.full_like)
_OF_ITERABLES = (min, max, all, any, sorted)
_OF_SEQUENCES = (np.stack, np.concatenate, np.hstack, np.vstack, np.column_stack, np.select)
_GENERATORS = ("Generator", "RandomState", "Random")


def as_numpys(x: Any) -> Any:
    """NumPy's own version of a function of `gumathpy.numpy`, or of one of Numba's types."""
    if isinstance(x, FunctionType) and x.__module__ in ("gumathpy.numpy", "gumathpy.numpy.linalg"):
        return getattr(x, "__wrapped__", x)
    if type(x).__module__ == "numba.core.types.scalars" and x.name in np.sctypeDict:
        return np.sctypeDict[x.name]
    return x


def _is_among(function: Any, *functions: Any) -> bool:
    return any(function is each for each in functions)


def call_library(
    function: Any, arguments: Sequence[Any], keywords: dict[str, Any], call: Callable[..., Any]
) -> Any:
    """`call` calls anything."""
    is_among = partial(_is_among, function)
    if is_among(len, sum, *_OF_ITERABLES) and arguments and isinstance(span := arguments[0], Span):
        return (
            span.length
            if function is len
            else span.__array_function__(function, (), arguments, keywords)
        )
    if is_among(*_OF_ITERABLES) and len(arguments) == 1 and isinstance(arguments[0], Iterator):
        arguments = [list(arguments[0])]
    if is_among(map, reduce) and arguments:
        arguments = [partial(call, arguments[0]), *arguments[1:]]
    if is_among(*_OF_ITERABLES) and keywords.get("key"):
        keywords["key"] = partial(call, keywords["key"])
    if getattr(function, "__name__", "") == "prange":  # Numba's
        function = range
    if function is len and arguments and isinstance(items := arguments[0], Counted):
        return call(max, items.length, 0)
    if holds_traced([*arguments, *keywords.values()]):
        return _on_values(function, arguments, keywords, call)
    return _on_constants(function, arguments, keywords)


def _on_constants(function: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """An array that scalar code is about to fill becomes the trace's."""
    trace = thread.graph
    _check_draw(getattr(function, "__self__", None))
    result = function(*arguments, **keywords)
    if _is_generator(result):
        trace.generators.append(result)
    is_large = _is_among(function, *_UNIFORM) and result.size > 1024
    is_ours = type(result) is np.ndarray and result.size and result.dtype.kind in "biufc"
    is_wanted = is_large or _is_among(function, *_TO_BE_FILLED)
    if is_ours and result.ndim and is_wanted and trace.is_scalar_code():
        dtype, first = as_dtype(result.dtype), result.flat[0]
        if _is_among(function, np.empty, np.empty_like):
            return trace.new(EMPTY, (), dtype, result.shape)
        if (result == first).all():
            return trace.literal(first.tobytes(), dtype, result.shape)
    return result


def _on_values(
    function: Any, arguments: Sequence[Any], keywords: dict[str, Any], call: Callable[..., Any]
) -> Any:
    is_among = partial(_is_among, function)
    trace, owner = thread.graph, getattr(function, "__self__", None)
    _check_draw(owner)
    if function is isinstance:
        return is_instance(*arguments)
    if type(owner) is dict and function.__name__ == "get" and holds_traced(arguments[0]):
        return call(recipes.look_up, owner, *(*arguments, None)[:2])
    if isinstance(out := keywords.get("out"), Array) and out._buffer in trace.stored:
        where = keywords.get("where", True) if isinstance(function, np.ufunc) else True
        return _stored(out, call(function, *arguments, **keywords | {"out": None}), where=where)
    if isinstance(function, np.ufunc) and len(arguments) == function.nargs == function.nin + 1:
        return call(function, *arguments[:-1], out=arguments[-1], **keywords)
    if function is np.copyto and getattr(arguments[0], "_buffer", None) in trace.stored:
        _stored(*arguments, **keywords)
        return None
    is_search = is_among(np.where, np.nonzero, np.flatnonzero) and len(arguments) == 1
    if is_search and isinstance(x := arguments[0], Array) and x.ndim == 1:
        found = Subscripted(np.arange(len(x)))[x != 0]
        return found if function is np.flatnonzero else (found,)
    if function is pow and len(arguments) == 3:
        raise untraceable("pow with a modulus", "square and multiply in a while loop")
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
    if type(function) is type(np.sum) and arguments and not is_among(*_OF_SEQUENCES):
        x = arguments[0]  # NumPy does not look inside a list of numbers
        if is_nest(x) and holds_traced(x) and not any(map(np.ndim, leaves(x))):
            arguments = [as_array(x), *arguments[1:]]
    return function(*arguments, **keywords)


def _is_generator(x: Any) -> bool:
    return any(
        kind.__name__ in _GENERATORS and "random" in kind.__module__ for kind in type(x).__mro__
    )


def _check_draw(owner: Any) -> None:
    """A generator that the body has made itself gives constants."""
    if _is_generator(owner) and not any(owner is each for each in thread.graph.generators):
        raise untraceable(
            "a random draw, which would give every element and every call the same number",
            "draw an array outside, and pass it as an argument",
        )


def _stored(out: Array, value: Any, casting: Any = None, where: Any = True) -> Array:
    """Write to an output parameter, whose dtype follows from what it is given."""
    Subscripted(out)[...] = value if where is True else np.where(where, value, out)
    return out


def _array(data: Any, dtype: Any = None, *, copy: bool | None, order: Any = None) -> Array:
    array = as_array(data, None if dtype is None else as_dtype(dtype))
    return array.copy() if copy else array


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return np.broadcast_to(_array(fill_value, dtype, copy=False), shape).copy()
