"""`array[key]`, to get and to set."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any, Self

import numpy as np

from ..dtypes import BOOL
from ..forks import fork_lock
from ..graph.scopes import graphs
from ..interop.operands import Wrapper, check_writeable
from ..plan.cache import plans
from ..ufuncs import few, scatter
from ..ufuncs.gather import gather
from ..ufuncs.indices import has_unread_integer, is_advanced
from ..ufuncs.registry import built_in
from .conversion import assign, cast, converted
from .literals import holds_arrays, types_in
from .views import basic_view, indexed, viewed
from .warming import count_call

_COPY = built_in["copy"]


class Indexing(Wrapper):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Self:
        if type(key) is not type(self) and (view := basic_view(self, key)) is not None:
            if view._form.shape:
                return view
            if call := plans.get((_COPY, view._form)):
                element: Self = call.run(view)
                return element
            return _COPY(view)  # type: ignore[no-any-return]
        count_call()
        if graphs and (selection := _masked().selected(self, key)) is not None:
            return selection  # type: ignore[no-any-return]
        if (picked := few.taken(self, key)) is not None:
            return picked  # type: ignore[no-any-return]
        is_plain = type(key) is type(self) and not graphs
        if is_plain and (again := plans.get((gather, self._form, key._form))):
            return again(self, key)  # type: ignore[no-any-return]
        if is_advanced(key) or (has_unread_integer(key) and _takes_one(key, self._form.shape)):
            return gather(self, self._stacked(key))  # type: ignore[no-any-return]
        view = indexed(self, key)
        # NumPy gives a scalar here, which keeps its value when the array changes.
        items = key if isinstance(key, tuple) else (key,)
        is_view = view._form.shape or any(item is ... for item in items)
        if not is_view:
            return cast(view, view._form.dtype)._as_variable(False)
        return cast(view, view._form.dtype) if any(map(_is_array, items)) else view

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is not type(self) and (
            (view := self if key is ... else basic_view(self, key)) is not None
        ):
            assign(view, value)
            return
        count_call()
        if few.assigned(self, key, value) or (graphs and _masked().assigned(self, key, value)):
            return
        if scatter.repeated(None, self, key, value):
            return
        if not is_advanced(key) and not has_unread_integer(key):
            assign(indexed(self, key), value)
            return
        check_writeable("assignment", self)
        form = self._form
        is_mask = isinstance(key, Wrapper) and key._form.dtype is BOOL
        is_mask = is_mask and key._form.shape == form.shape
        if is_mask and isinstance(value, int | float | complex | np.number):
            assign(self, value, where=key)  # this need not wait for a GPU to count
            return
        values = converted(type(self), value, form.dtype, None)
        shape = values._form.shape
        if ones := next((i for i, n in enumerate(shape) if n != 1), len(shape)):
            values = viewed(values, lambda x: x[(0,) * ones + (...,)])
        if is_mask and not values._form.shape:
            assign(self, values, where=key)
        else:
            scatter.assign(self, self._stacked(key), values)

    def _stacked(self, key: Any) -> Any:
        """`key`, with each list of arrays as one array, made where they are."""

        def stacked(item: Any) -> Any:
            is_nested = isinstance(item, list | tuple) and holds_arrays(types_in(item))
            return converted(type(self), item, None, None) if is_nested else item

        return tuple(map(stacked, key)) if isinstance(key, tuple) else stacked(key)


@cache
def _masked() -> Any:
    """It is built on `Array`, and only scopes need it."""
    with fork_lock:
        return import_module("gumathpy.array.masked")


def _takes_one(key: Any, shape: tuple[int, ...]) -> bool:
    """Whether a key with no advanced index gives a scalar, which is a copy."""
    items = key if isinstance(key, tuple) else (key,)
    return len(items) == len(shape) and all(hasattr(item, "__index__") for item in items)


def _is_array(item: Any) -> bool:
    """Whether an index is a 0-d array, which makes a copy, and no scalar, which makes a view."""
    if isinstance(item, Wrapper):
        return not item._is_scalar
    return hasattr(item, "ndim") and not isinstance(item, np.generic)
