"""An array that a mask has selected in a scope, and that the mask has yet to be counted for.

Until its length is needed, it is computed on all the elements. Anything but elementwise arithmetic
gathers them after all, and repeats that arithmetic on what it has gathered.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..graph.pending import ELSEWHERE, Graph
from ..graph.scopes import recording_into, thread
from ..graph.wrapper import Wrapper
from ..plan import costs
from ..ufuncs.registry import twins
from .array import Array
from .snapshots import Snapshot, Term, are_alike, computed, release

NUMBERS = (int, float, complex, np.number, np.bool_)


@dataclass
class State:
    graph: Graph
    mask: Snapshot
    spread: Any
    """The elements where they were, with the mask's axes in place of their first; or None."""
    term: Term
    work: int = 0
    """Instructions, for each element of `spread`."""
    axis: int | None = None
    """If the elements are the mask's own positions: along which of its axes."""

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
        if name == "dtype" and (state := spread_state(self)):
            return state.spread.dtype
        if name == "__class__":
            return Array
        if name != "astype":
            _resolve(self)
        return object.__getattribute__(self, name)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        is_map = method == "__call__" and ufunc in twins and ufunc.nout == 1 and not ufunc.signature
        if is_map and not keywords and (state := _mapped(ufunc, inputs)):
            return new_selection(state)
        return Array.__array_ufunc__(_resolve(self), ufunc, method, *inputs, **keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        is_map = function in (np.where, np.clip) and len(arguments) == 3
        if is_map and not keywords and (state := _mapped(function, arguments)):
            return new_selection(state)
        types = {Array if kind is Selected else kind for kind in types}
        return Array.__array_function__(_resolve(self), function, types, arguments, keywords)

    def astype(self, dtype: Any, *arguments: Any, **keywords: Any) -> Any:
        cast = partial(Array.astype, dtype=dtype)
        if not (arguments or keywords) and (state := _mapped(cast, [self])):
            return new_selection(state)
        return Array.astype(_resolve(self), dtype, *arguments, **keywords)


def _operator(name: str) -> Callable[..., Any]:
    def method(self: Selected, *others: Any) -> Any:
        if state := _mapped(getattr(Array, name), (self, *others)):
            return new_selection(state)
        return getattr(Array, name)(_resolve(self), *others)

    return method


def _in_place(name: str) -> Callable[..., Any]:
    def method(self: Selected, other: Any) -> Any:
        if state := _mapped(lambda x, y: getattr(Array, name)(x.copy(), y), (self, other)):
            _STATE.__set__(self, state)
            return self
        return getattr(Array, name)(_resolve(self), other)

    return method


_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift")
for _name in (*_BINARY, "and", "or", "xor"):
    setattr(Selected, f"__{_name}__", _operator(f"__{_name}__"))
    setattr(Selected, f"__r{_name}__", _operator(f"__r{_name}__"))
    setattr(Selected, f"__i{_name}__", _in_place(f"__i{_name}__"))
for _name in ("neg", "pos", "abs", "invert", "lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Selected, f"__{_name}__", _operator(f"__{_name}__"))


def _state_of(x: Any) -> State | None:
    with suppress(AttributeError):
        return _STATE.__get__(x) if type(x) is Selected else None
    return None


def spread_state(x: Any) -> State | None:
    """That of a selection with which this thread may go on computing."""
    state = _state_of(x)
    is_ours = state and state.graph is thread.graph and not thread.tape
    return state if state and is_ours and state.spread is not None else None


def new_selection(state: State) -> Array:
    x, graph = object.__new__(Selected), state.graph
    _STATE.__set__(x, state)
    with graph.lock:
        graph.unsized = graph.unsized or WeakValueDictionary()
        graph.unsized[id(x)] = x
    return x


def _mapped(function: Callable[..., Any], operands: Sequence[Any]) -> State | None:
    """An elementwise call, if its operands are selected alike, or are the same for every row."""
    states = {i: state for i, x in enumerate(operands) if (state := spread_state(x))}
    if not states:
        return None
    first = next(iter(states.values()))
    graph, mask, ndim = first.graph, first.mask, first.spread.ndim
    spread, terms = list(operands), list(operands)
    for i, x in enumerate(operands):
        if state := states.get(i):
            is_alike = are_alike(state.mask.values, mask.values)
            if not is_alike or state.spread.ndim != ndim:
                return None
            spread[i], terms[i] = state.spread, state.term
        elif _is_row(x, ndim - mask.values.ndim):
            spread[i] = terms[i] = x.copy()
        elif not isinstance(x, NUMBERS):
            return None
    try:
        result = function(*spread)
    except (TypeError, ValueError):  # the plain call words it
        return None
    with graph.lock:
        if type(result) is not Array or result._buffer.graph is not graph:
            return None
        work = costs.instructions(graph.nodes[result._buffer.value])
    work += 1 + sum(state.work for state in states.values())
    is_cheap = work <= costs.MOST_IF_SPARSE or (work <= costs.MOST_UNMASKED and not mask.is_sparse)
    sizes = [costs.LONGEST_SPREAD * mask.values.size, *(x.spread.size for x in states.values())]
    is_worth_it = is_cheap and result.size <= max(sizes)
    return State(graph, mask, result, Term(function, terms), work) if is_worth_it else None


def _is_row(x: Any, ndim: int) -> bool:
    """Whether an operand is the same for every row, and its copy lays the result out as it does."""
    if type(x) not in (Array, np.ndarray) or x.ndim > ndim:
        return False
    return bool(x.flags.c_contiguous or x.size in x.shape)


def _resolve(x: Selected) -> Array:
    """Gather all the selections of its graph, so that none of them is computed on every element.

    Another thread or a trace gathers only this one, since the scope may be using the rest.
    """
    if graph := getattr(_state_of(x), "graph", None):
        with graph.lock:
            if thread.graph is graph:
                waiting = list(graph.unsized.values())
                for y in waiting:
                    _STATE.__get__(y).release()
                _gather(waiting)
            elif _state_of(x):
                graph.refuse(ELSEWHERE)
                with recording_into(None):
                    _gather([x])
    x.__class__ = Array  # type: ignore[assignment]
    return x


def _gather(selections: Sequence[Any]) -> None:
    results: dict[int, Any] = {}
    for x in selections:
        state = _STATE.__get__(x)
        array = computed(state.term, results)
        x._buffer, x._offset, x._form = array._buffer, array._offset, array._form
        x.__class__ = Array
        del x._is_variable, state.graph.unsized[id(x)]
