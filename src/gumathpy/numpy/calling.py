"""The namespace's functions. They put host data on a device, and then call the usual routine.

Data that an `Array` cannot hold, and other libraries' labelled or lazy arrays, are left to NumPy.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial, update_wrapper
from typing import Any

import numpy as np

from ..array import Array, asarray, warming
from ..array.literals import holds_arrays, types_in
from ..array.registry import ROUTINES, TAKES_LIKE, Function, routine_for
from ..backends import chosen_device, default_device_name
from ..creation import is_host_data
from ..dtypes import UnsupportedDType, as_dtype
from ..ufuncs.registry import twins
from . import routines  # noqa: F401 (fills the registry)
from .operands import as_operand, mapped, place_of, placed

Default = Callable[[], str]
"""Gives the device for a call that has no array with a device of its own."""

usual_default: Default = partial(default_device_name, True)

_TAKE_ANY_OPERANDS = {
    *(np.concatenate, np.stack, np.vstack, np.hstack, np.dstack, np.column_stack, np.block),
    *(np.atleast_1d, np.atleast_2d, np.atleast_3d, np.broadcast_arrays, np.meshgrid, np.ix_),
    *(np.lexsort, np.ravel_multi_index, np.select, np.histogramdd, np.linalg.multi_dot, np.einsum),
    *(np.isclose, np.allclose, np.isin, np.array_equal, np.array_equiv, np.apply_along_axis),
    *(np.apply_over_axes, np.result_type, np.can_cast, np.einsum_path),
}
"""Their first argument is not simply an array, and their routines take host data as it is."""

_MAKE_FROM_VALUES = {
    *(np.array, np.asarray, np.asanyarray, np.ascontiguousarray, np.asfortranarray, np.require),
    *(np.asarray_chkfinite, np.from_dlpack, np.full, np.linspace, np.logspace, np.geomspace),
}
"""They take `device=`. Without it, their result is where the values are, if those have a device."""

_PURE: set[Any] = {np.eye, np.identity, np.tri, np.array, np.linspace, np.logspace, np.geomspace}
"""They make arrays from their arguments and the default device alone."""

_TAKE_A_SHAPE: set[Any] = {np.empty, np.zeros, np.ones, np.full, np.arange}
"""So do these. The first argument of `arange` is a shape only if no other number is given."""

_WITH_MORE_KEYWORDS = (np.sort, np.argsort, np.fft.fftfreq, np.fft.rfftfreq)
"""The array API standard gives these a keyword that NumPy may lack."""

_HOST_TYPES = frozenset((int, float, bool, str, type, np.ndarray))
_USUAL = frozenset((Array, int, float, np.float64))


@cache
def function(theirs: Function, module: str, default: Default = usual_default) -> Function:
    """The namespace's version of a NumPy function that has a routine."""
    if theirs in _MAKE_FROM_VALUES:
        slowly = _make_from_values
    elif theirs in TAKES_LIKE:
        slowly = _make
    else:
        slowly = _with_any_operands if theirs in _TAKE_ANY_OPERANDS else _with_first_operand
    dispatches = type(theirs) is type(np.sum) and theirs not in _WITH_MORE_KEYWORDS

    def dispatched(*arguments: Any, **keywords: Any) -> Any:
        if dispatches and arguments and isinstance(arguments[0], Array):
            return theirs(*arguments, **keywords)
        return slowly(theirs, default, arguments, keywords)

    def made(chosen: str | None, /, *arguments: Any, **keywords: Any) -> Any:
        return slowly(theirs, default, arguments, keywords)

    def repeated(*arguments: Any, **keywords: Any) -> Any:
        return warming.pure(made, chosen_device(), *arguments, **keywords)

    def shaped(*arguments: Any, **keywords: Any) -> Any:
        if not counts or (len(arguments) == 1 and keywords.keys() <= {"dtype", "device"}):
            return warming.shaped(made, chosen_device(), *arguments, **keywords)
        return repeated(*arguments, **keywords)

    counts = theirs is np.arange
    ours = shaped if theirs in _TAKE_A_SHAPE else repeated if theirs in _PURE else dispatched
    update_wrapper(ours, theirs, updated=())
    ours.__module__ = module
    if theirs in _WITH_MORE_KEYWORDS:
        vars(ours)["__wrapped__"] = ROUTINES[theirs]  # for `inspect.signature`
    return ours


def _make(theirs: Function, default: Default, arguments: Any, keywords: dict[str, Any]) -> Any:
    like = keywords.pop("like", None)
    if keywords.get("device") is None:
        keywords["device"] = (
            default() if like is None or is_host_data(like) else asarray(like).device
        )
    return routine_for(theirs)(*arguments, **keywords)


def _make_from_values(
    theirs: Function, default: Default, arguments: Any, keywords: dict[str, Any]
) -> Any:
    if keywords.get("device") is None and keywords.get("like") is None:
        given = [*arguments, *keywords.values()]
        if len(given) == 1 and isinstance(x := given[0], Array):
            if theirs in (np.asarray, np.asanyarray) and x._form.shape:
                return x
            keywords["device"] = x.device
        else:
            keywords["device"] = _place(theirs.__name__, given, types_in(given), default)
    return _make(theirs, default, arguments, keywords)


def _with_first_operand(
    theirs: Function, default: Default, arguments: Any, keywords: dict[str, Any]
) -> Any:
    given = [*arguments, *keywords.values()]
    types, name = types_in(given), None if arguments else _first_parameter(theirs)
    if any(map(_is_not_ours, types)) or not (arguments or name in keywords):
        return theirs(*arguments, **keywords)
    first = keywords[name] if name else arguments[0]
    of_numbers = np.isscalar(first) and not holds_arrays(types)
    place = _place(theirs.__name__, given, types, default, keywords.get("out"))
    try:
        first = as_operand(first).to_device("cpu" if of_numbers else place)
    except UnsupportedDType:
        return placed(theirs(*arguments, **keywords), place)
    if name:
        result = routine_for(theirs)(**keywords | {name: first})
    else:
        result = routine_for(theirs)(first, *arguments[1:], **keywords)
    return _from_host(result, place, of_numbers=True) if of_numbers else result


def _with_any_operands(
    theirs: Function, default: Default, arguments: Any, keywords: dict[str, Any]
) -> Any:
    if arguments and type(x := arguments[0]) in (list, tuple) and x and isinstance(x[0], Array):
        return theirs(*arguments, **keywords)
    given = [*arguments, *keywords.values()]
    if any(map(_is_not_ours, types := types_in(given))):
        return theirs(*arguments, **keywords)
    result = routine_for(theirs)(*arguments, **keywords)
    if holds_arrays(types) or keywords.get("out") is not None:
        return result
    return _from_host(result, default(), of_numbers=all(map(np.isscalar, given)))


def _from_host(result: Any, place: str, *, of_numbers: bool) -> Any:
    """`result` on `place`. A number that was computed from numbers is NumPy's scalar."""

    def moved(x: Any) -> Any:
        if not isinstance(x, Array):
            return x
        return x.to_numpy()[()] if of_numbers and not x.ndim else x.to_device(place)

    return mapped(moved, result)


@cache
def _first_parameter(theirs: Function) -> str:
    return next(iter(inspect.signature(theirs).parameters))


@cache
def _is_not_ours(kind: type) -> bool:
    """Whether this is a type, such as a DataFrame, which holds more than an `Array` can."""
    if issubclass(kind, np.ndarray):
        return kind not in (np.ndarray, np.memmap)
    has_protocol = hasattr(kind, "__array_ufunc__") and not holds_arrays({kind})
    return has_protocol or kind is np.poly1d


def _place(
    name: str, given: Sequence[Any], types: set[type], default: Default, out: Any = None
) -> str:
    """Where a call runs: with its arrays or its `out`, or else on the default device."""
    if holds_arrays(types):
        return place_of(name, given)
    if out is None and types <= _HOST_TYPES:
        return default()
    lent = [x for x in given if not is_host_data(x) and not isinstance(x, type)]
    if lent or isinstance(out, np.ndarray):
        return place_of(name, list(map(asarray, lent)))
    return default()


class UfuncOnDevice:
    """One of NumPy's ufuncs, whose lists and NumPy operands go to the default device.

    A call on scalars alone gives a NumPy scalar.
    """

    def __init__(self, theirs: np.ufunc, default: Default) -> None:
        self._theirs, self._ours, self._default = theirs, twins[theirs], default
        self.__name__ = self.__qualname__ = theirs.__name__
        self.__module__, self.__doc__ = "gumathpy.numpy", theirs.__doc__
        self.__wrapped__ = theirs

    def __repr__(self) -> str:
        return repr(self._theirs)

    def __reduce__(self) -> str:
        return self.__name__

    def __getattr__(self, name: str) -> Any:
        if name in ("reduce", "accumulate", "reduceat", "outer", "at"):
            return partial(self._run, name)
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._ours, name)

    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        if not keywords and _USUAL.issuperset(map(type, operands)):
            return self._ours(*operands)
        if operands and (isinstance(operands[0], Array) or isinstance(operands[-1], Array)):
            return self._theirs(*operands, **keywords)
        return self._run("__call__", *operands, **keywords)

    def _run(self, method: str, /, *operands: Any, **keywords: Any) -> Any:
        given = [*operands, *keywords.values()]
        types, count = types_in(given), self._theirs.nin if method == "__call__" else 1
        if any(map(_is_not_ours, types)) or any(isinstance(x, Array) for x in operands[:count]):
            return getattr(self._theirs, method)(*operands, **keywords)
        out = list({"__call__": operands[count:], "at": operands[:1]}.get(method, ()))
        out += keywords["out"] if type(keywords.get("out")) is tuple else [keywords.get("out")]
        target = next((x for x in out if x is not None), None)
        place = _place(self.__name__, given, types, self._default, target)
        try:
            inputs = [_operand(x, place) for x in operands[:count]]
        except UnsupportedDType:
            return placed(getattr(self._theirs, method)(*operands, **keywords), place)
        return getattr(self._ours, method)(*inputs, *operands[count:], **keywords)


def _operand(x: Any, place: str) -> Any:
    """An array on `place`, unless `x` is a single number, which a kernel takes as it is."""
    if isinstance(x, np.generic):
        as_dtype(x.dtype)
    return x if isinstance(x, int | float | complex | np.generic) else asarray(x, device=place)
