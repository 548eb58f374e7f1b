"""`a[key]`, where the key may hold values: a view at an offset that the kernel works out."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...array import Array
from ...array.views import indexed
from ...dtypes import BOOL, INT64
from ...graph.scopes import thread
from ..errors import untraceable
from ..numbers import Number, bounds_of
from ..scalars import PYTHON_TYPES, Scalar
from ..serial.nodes import Offset
from . import recipes, span_recipes
from .spans import Span, run
from .values import as_array, holds_traced, is_numeric, is_traced, leaves, type_of


class Subscripted:
    """Stands for the `a` of `a[key]`."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def __getitem__(self, key: Any) -> Any:
        x, trace = self._target, thread.graph
        if isinstance(x, Span):
            return x[key]
        if is_traced(x) and not trace.is_elementwise:
            if type(key) is int and key == 0 and not type_of(x).shape:  # as Numba passes scalars
                return x
            trace.scalar_steps += _is_element(x, key)
        if type(x) is dict and holds_traced(key):
            return run(recipes.look_up, x, key)
        if _is_mask(x, key):
            return run(span_recipes.compressed, as_array(x).ravel(), key.ravel())
        if isinstance(key, Span) and np.ndim(x) == 1 and key.dtype.kind in "iu":
            sources = [(x := as_array(x))._buffer, *key._sources]
            return Span(key.length, key.most, lambda k: Subscripted(x)[key.item(k)], sources)
        if not _has_values(key):
            return (as_array(x) if isinstance(x, np.ndarray) and holds_traced(key) else x)[key]
        if isinstance(x, list | tuple):
            if not all(map(is_numeric, leaves(x))):
                raise untraceable("a value as the index of a list of objects", "choose with if")
            is_weak = all(type_of(leaf).dtype in PYTHON_TYPES for leaf in leaves(x))
            found = Subscripted(as_array(x))[key]
            return Number(found) if is_weak and not found.shape else found
        if not isinstance(x, Array | np.ndarray):
            raise untraceable(
                f"a value as the key of a {type(x).__name__}", "use a list or an array"
            )
        if _is_span(x := as_array(x), key):
            return _span(x, key)
        view = _view(x, key)
        return view if view.shape else view.copy()._as_variable(False)

    def __setitem__(self, key: Any, value: Any) -> None:
        x, trace = self._target, thread.graph
        if isinstance(x, np.ndarray) and (trace.is_conditional or holds_traced([value, key])):
            raise untraceable("a write to a captured array", "write to a copy, and return it")
        if not isinstance(x, Array):
            if _has_values(key) and not isinstance(x, Span):
                raise untraceable(f"a value as the index of a {type(x).__name__}", "use an array")
            x[key] = value
            return
        trace.scalar_steps += not trace.is_elementwise and _is_element(x, key)
        if (types := trace.stored.get(x._buffer)) is not None:
            example = np.zeros((), value.dtype) if isinstance(value, Span) else value
            types += [type_of(leaf).dtype for leaf in leaves(example)]
        if isinstance(value, Scalar):
            value = as_array(value, None if value.python_type is float else x._form.dtype)
        if _is_mask(x, key) and isinstance(value, Span) and x.ndim == 1:
            run(span_recipes.expand, x, key.copy(), value)
            return
        if _is_index_vector(key):
            values = np.broadcast_to(as_array(value, x._form.dtype), (len(key), *x.shape[1:]))
            run(recipes.scatter, x, as_array(key).copy(), values.copy())
            return
        if _is_span(x, key):
            x, key = _span(x, key), ...
        elif _has_values(key):
            x, key = _view(x, key), ...
        x[key] = value

    def __delitem__(self, key: Any) -> None:
        del self._target[key]


def _items(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _is_index(item: Any) -> bool:
    return is_traced(item) and not type_of(item).shape and type_of(item).dtype is not BOOL


def _is_mask(x: Any, key: Any) -> bool:
    if not (isinstance(x, Array | np.ndarray) and isinstance(key, Array) and is_traced(key)):
        return False
    return key._form.dtype is BOOL and key.shape == x.shape != ()


def _is_index_vector(key: Any) -> bool:
    if not isinstance(key, list | np.ndarray | Array):
        return False
    indices = as_array(key)
    return indices.ndim == 1 and indices._form.dtype.is_integer


def _is_window(item: Any) -> bool:
    return isinstance(item, slice) and holds_traced([item.start, item.stop, item.step])


def _has_values(key: Any) -> bool:
    return any(_is_index(item) or _is_window(item) for item in _items(key))


def _is_element(x: Any, key: Any) -> bool:
    return isinstance(x, Array) and any(isinstance(item, int) for item in _items(key))


def _view(x: Array, key: Any) -> Array:
    trace, items, axis = thread.graph, _items(key), 0
    taken = sum(item is not None and item is not ... for item in items)
    if taken > x.ndim:
        raise IndexError(f"too many indices for an array of {x.ndim} dimension(s)")
    if any(np.ndim(item) for item in items if not isinstance(item, Scalar | slice)):
        raise untraceable("an index array beside an index that is a value", "index in two steps")
    trace.scalar_steps += 1
    trace.is_serial = True
    plain, terms = [], []
    for item in items:
        index = None
        if _is_index(item):
            index, item = _checked(item, x.shape[axis], axis), 0
        elif _is_window(item):
            length = _length(item)
            index, item = _checked(item.start, x.shape[axis], axis, length), slice(length)
        if index is not None:
            terms.append((index._buffer.value, x.strides[axis]))
        plain.append(item)
        axis += x.ndim - taken if item is ... else item is not None
    view = indexed(x, tuple(plain))
    return Array._at(view._buffer, view._offset + Offset(0, tuple(terms)), view._form)  # type: ignore[arg-type]


def _length(window: slice) -> int | None:
    """That of a slice such as `i : i + 3`, if it is a constant."""
    start, stop = (x.origin if isinstance(x, Number) else None for x in (window.start, window.stop))
    if window.step is not None or not start or not stop or start[0] is not stop[0]:
        return None
    return max(stop[1] - start[1], 0)


def _is_span(x: Array, key: Any) -> bool:
    """Whether a slice's length is a value, or is known to be cut short at times."""
    for item in filter(_is_window, _items(key)):
        if (length := _length(item)) is None:
            return True
        bounds = bounds_of(item.start)
        if bounds and x.ndim == 1 and (bounds[0] < 0 or bounds[1] + length > len(x)):
            return True
    return False


def _span(x: Array, key: Any) -> Span:
    window, *others = filter(_is_window, _items(key))
    vector = Subscripted(x)[tuple(slice(None) if item is window else item for item in _items(key))]
    if others or vector.ndim != 1:
        raise untraceable("a slice of several axes whose length is a value", "loop over its rows")
    thread.graph.scalar_steps += 1
    return Span.of(vector, window, Subscripted)


def _checked(index: Any, size: int, axis: int, window: int | None = None) -> Array:
    dtype, bounds = type_of(index).dtype, bounds_of(index)
    if dtype.kind not in "biu":
        raise IndexError(f"an index must be an integer; got {dtype}")
    place = as_array(index, INT64 if isinstance(index, Scalar) else None)
    if bounds and bounds[0] >= 0 and bounds[1] + (1 if window is None else window) <= size:
        return place
    checked: Array = thread.graph.in_range(place, size, axis, window)
    return checked
