"""`x[mask]` in a scope, which need not count the mask if it only goes back through the same one.

`y[mask] = f(x[mask])` is then `y = where(mask, f(x), y)`, which fuses and can be replayed. Until
its length is needed, a selection is computed on all the elements. Anything but elementwise
arithmetic gathers them after all, and repeats that arithmetic on what it has gathered.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..dtypes import BOOL
from ..graph.pending import Graph
from ..graph.scopes import thread
from ..graph.wrapper import Wrapper
from ..plan import costs
from ..plan.shapes import broadcast_shape
from ..ufuncs.gather import gather
from ..ufuncs.registry import built_in, twins
from .array import Array
from .conversion import assign, converted
from .snapshots import Snapshot, Term, are_alike, computed, release
from .views import indexed

_NUMBERS = (int, float, complex, np.number, np.bool_)


@dataclass
class _State:
    graph: Graph
    mask: Snapshot
    spread: Any
    """The elements where they were, with the mask's axes in place of their first; or None."""
    term: Term
    work: int
    """Instructions, for each element of `spread`."""

    def release(self) -> None:
        """Let go of all that the plain calls would not compute."""
        self.spread = None
        release(self.term)


_STATE = vars(Wrapper)["_is_variable"]
"""A class can change only to one with the same slots, and only 0-d arrays have a use for this."""


class Selected(Array):
    """An `Array` whose length is not known. At the first look at it, it becomes a plain one."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name == "dtype" and (state := _spread_state(self)):
            return state.spread.dtype
        if name not in ("__class__", "astype"):
            _resolve(self)
        return object.__getattribute__(self, name)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        is_map = method == "__call__" and ufunc in twins and ufunc.nout == 1 and not ufunc.signature
        if is_map and not keywords and (state := _mapped(ufunc, inputs)):
            return _selected(state)
        return Array.__array_ufunc__(_resolve(self), ufunc, method, *inputs, **keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        is_map = function in (np.where, np.clip) and len(arguments) == 3
        if is_map and not keywords and (state := _mapped(function, arguments)):
            return _selected(state)
        types = {Array if kind is Selected else kind for kind in types}
        return Array.__array_function__(_resolve(self), function, types, arguments, keywords)

    def astype(self, dtype: Any, *arguments: Any, **keywords: Any) -> Any:
        cast = partial(Array.astype, dtype=dtype)
        if not (arguments or keywords) and (state := _mapped(cast, [self])):
            return _selected(state)
        return Array.astype(_resolve(self), dtype, *arguments, **keywords)


def _operator(name: str) -> Callable[..., Any]:
    def method(self: Selected, *others: Any) -> Any:
        if state := _mapped(getattr(Array, name), (self, *others)):
            return _selected(state)
        return getattr(Array, name)(_resolve(self), *others)

    return method


def _in_place(name: str) -> Callable[..., Any]:
    def method(self: Selected, other: Any) -> Any:
        if state := _mapped(lambda x, y: getattr(Array, name)(x.copy(), y), (self, other)):
            _STATE.__set__(self, state)
            return self
        return getattr(Array, name)(_resolve(self), other)

    return method


_BINARY = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
]
for _name in (
    *_BINARY,
    *(f"r{x}" for x in _BINARY),
    *["neg", "pos", "abs", "invert", "lt", "le", "gt", "ge", "eq", "ne"],
):
    setattr(Selected, f"__{_name}__", _operator(f"__{_name}__"))
for _name in _BINARY:
    setattr(Selected, f"__i{_name}__", _in_place(f"__i{_name}__"))


def selected(x: Array, key: Any) -> Array | None:
    """`x[key]`, if `key` is a mask with only integers before it and no array after it."""
    if not (found := _split(x, key)):
        return None
    view, mask = found
    # Where it is not selected an element is 1, for which no function takes a slow path.
    source = Snapshot(view, lambda x: built_in["where"](_beside(mask.values, x), x, True))
    return _selected(_State(thread.graph, mask, source.values, Term(gather, (source, mask)), 0))


def assigned(x: Array, key: Any, value: Any) -> bool:
    """Do `x[key] = value` for such a key, if that can be done without counting the mask."""
    if isinstance(value, _NUMBERS) and type(key) is Array and key.shape == x.shape:
        return False  # the plain call does not count it either
    if x._form.readonly or x._form.overlaps_itself or not (found := _split(x, key)):
        return False
    (view, mask), state = found, _spread_state(value)
    row = view.shape[mask.values.ndim :]
    if state:
        values, shape = state.spread, state.spread.shape[mask.values.ndim :]
        if not are_alike(state.mask.values, mask.values) or len(shape) != len(row):
            return False
    elif isinstance(value, (Array, *_NUMBERS)) and getattr(value, "ndim", 0) <= len(row):
        values = converted(Array, value, x.dtype, None)
        shape = values.shape
    else:
        return False
    if broadcast_shape([shape, row]) != row or values.device not in (x.device, "cpu"):
        return False
    assign(view, values, where=_beside(mask.values, view))
    return True


def _split(x: Array, key: Any) -> tuple[Array, Snapshot] | None:
    """The view to whose first axes the key's mask applies, and that mask."""
    graph, items = thread.graph, list(key) if type(key) is tuple else [key]
    others = [i for i, item in enumerate(items) if not _is_integer(item)]
    if graph is None or graph.is_traced or thread.tape or not others:
        return None
    mask, *rest = (items[i] for i in others)
    if not isinstance(mask, Array) or mask._form.dtype is not BOOL or mask.device != x.device:
        return None
    if not all(item is None or item is ... or type(item) is slice for item in rest):
        return None
    items[others[0] : others[0] + 1] = [slice(None)] * mask.ndim
    with suppress(IndexError):  # the plain call words it
        view = indexed(x, tuple(items))
        if mask.ndim and view.size and view.shape[: mask.ndim] == mask.shape:
            snapshot = Snapshot(mask)
            return (view, snapshot) if snapshot.values._buffer.graph else None
    return None


def _is_integer(item: Any) -> bool:
    return type(item) is int or isinstance(item, np.integer)


def _beside(mask: Array, x: Array) -> Array:
    return indexed(mask, (..., *[None] * (x.ndim - mask.ndim)))


def _state_of(x: Any) -> _State | None:
    with suppress(AttributeError):
        return _STATE.__get__(x) if type(x) is Selected else None
    return None


def _spread_state(x: Any) -> _State | None:
    """That of a selection with which this thread may go on computing."""
    state = _state_of(x)
    is_ours = state and state.graph is thread.graph and not thread.tape
    return state if state and is_ours and state.spread is not None else None


def _selected(state: _State) -> Array:
    x, graph = object.__new__(Selected), state.graph
    _STATE.__set__(x, state)
    graph.unsized = graph.unsized or WeakValueDictionary()
    graph.unsized[id(x)] = x
    return x


def _mapped(function: Callable[..., Any], operands: Sequence[Any]) -> _State | None:
    """An elementwise call, if its operands are selected alike, or are the same for every row."""
    states = {i: state for i, x in enumerate(operands) if (state := _spread_state(x))}
    if not states:
        return None
    first = next(iter(states.values()))
    graph, mask, ndim = first.graph, first.mask, first.spread.ndim
    spread, terms = list(operands), list(operands)
    for i, x in enumerate(operands):
        if state := states.get(i):
            is_alike = state.mask is mask or are_alike(state.mask.values, mask.values)
            if not is_alike or state.spread.ndim != ndim:
                return None
            spread[i], terms[i] = state.spread, state.term
        elif type(x) in (Array, np.ndarray) and x.ndim <= ndim - mask.values.ndim:
            spread[i] = terms[i] = x.copy()
        elif not isinstance(x, _NUMBERS):
            return None
    with suppress(TypeError, ValueError):  # the plain call words it
        result = function(*spread)
        if type(result) is Array and result._buffer.graph is graph:
            work = costs.instructions(graph.nodes[result._buffer.value])
            work += 1 + sum(state.work for state in states.values())
            if work <= costs.MOST_UNMASKED:
                return _State(graph, mask, result, Term(function, terms), work)
    return None


def _resolve(x: Selected) -> Array:
    """Gather all the selections of its graph, so that none of them is computed on every element."""
    if graph := getattr(_state_of(x), "graph", None):
        with graph.lock:
            waiting = list(graph.unsized.values())
            for y in waiting:
                _STATE.__get__(y).release()
            results: dict[int, Any] = {}
            for y in waiting:
                array = computed(_STATE.__get__(y).term, results)
                y._buffer, y._offset, y._form = array._buffer, array._offset, array._form
                y.__class__ = Array
                del y._is_variable, graph.unsized[id(y)]
    x.__class__ = Array  # type: ignore[assignment]
    return x
