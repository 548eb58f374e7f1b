"""Other libraries' arrays among a function's arguments: wrapped going in, unwrapped coming out."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..backends import HOST
from ..interop import pytorch
from ..interop.autograd import requires_grad
from ..interop.operands import is_cupy, is_lender
from ..nests import leaves, mapped
from ..plan.buffers import Buffer

_OURS_OR_NUMBERS = frozenset((Array, float, int, bool, str, type(None), type(np)))


class Arguments:
    """`arguments` and `keywords` are those given, with `Array`s for the `foreign` ones."""

    requires_grad = False
    """Whether a tensor that requires a gradient is among them. It is left as it is."""

    def __init__(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._given = self.arguments, self.keywords = arguments, keywords
        self.foreign: dict[int, tuple[Any, Array]] = {}
        """By its id: each array of another library, and ours on its memory."""
        self._copies: list[tuple[Any, Any, Any]] = []
        if keywords or not _OURS_OR_NUMBERS.issuperset(map(type, arguments)):
            self.arguments, self.keywords = self._wrapped(self._given)

    def call(self, function: Callable[..., Any], *, wraps: bool = True) -> Any:
        if not wraps:
            return function(*self._given[0], **self._given[1])
        try:
            return function(*self.arguments, **self.keywords)
        finally:
            for original, copy, before in self._copies:
                if list(map(id, leaves(copy))) != list(map(id, leaves(before))):
                    original.clear()
                    fill = original.update if isinstance(original, dict) else original.extend
                    fill(self.returned(copy))

    def holds(self, container: Any) -> bool:
        """Whether a list or a dict is an argument, or in one."""
        pending: list[Any] = [self.arguments, self.keywords]
        for x in pending:
            if x is container:
                return True
            pending += (
                x.values() if isinstance(x, dict) else x if isinstance(x, list | tuple) else ()
            )
        return False

    @property
    def has_tensors(self) -> bool:
        return any(pytorch.is_tensor(theirs) for theirs, _ in self.foreign.values())

    def note_writes(self, buffers: Sequence[Buffer]) -> None:
        for theirs, ours in self.foreign.values():
            if pytorch.is_tensor(theirs) and ours._buffer in buffers:
                pytorch.note_write(theirs)

    def returned(self, result: Any) -> Any:
        """`result`, with each `Array` as the kind of array that came in."""
        if not self.foreign:
            return result
        given = leaves(self._given)
        convert = _kind_of([x for x in given if isinstance(x, Array) or id(x) in self.foreign])
        known = {id(ours): theirs for theirs, ours in self.foreign.values()}

        def unwrapped(x: Any) -> Any:
            if isinstance(x, Array) and id(x) not in known:
                known[id(x)] = convert(x)
            return known.get(id(x), x)

        return mapped(unwrapped, result)

    def _wrapped(self, x: Any) -> Any:
        if isinstance(x, list | tuple | dict):
            items = list(x.values() if isinstance(x, dict) else x)
            new = list(map(self._wrapped, items))
            if all(a is b for a, b in zip(items, new)):
                return x
            if isinstance(x, tuple):
                return getattr(type(x), "_make", type(x))(new)
            copy: Any = x.copy()
            for name, item in zip(list(x) if isinstance(x, dict) else range(len(x)), new):
                copy[name] = item
            self._copies.append((x, copy, copy.copy()))
            return copy
        if id(x) not in self.foreign and _can_wrap(x):
            try:
                self.foreign[id(x)] = x, asarray(x)
            except TypeError:  # a dtype that we lack, or a tensor that requires a gradient
                self.requires_grad |= requires_grad(x)
                return x
        return self.foreign[id(x)][1] if id(x) in self.foreign else x


def _can_wrap(x: Any) -> bool:
    if isinstance(x, np.ndarray):
        return type(x) is np.ndarray and x.dtype.isnative
    return not isinstance(x, type) and (is_cupy(x) or is_lender(x))


def _kind_of(arrays: Sequence[Any]) -> Callable[[Array], Any]:
    """As for a ufunc: ours wins, then PyTorch's; a library that we do not know gets ours."""
    if any(isinstance(x, Array) or (is_lender(x) and not pytorch.is_tensor(x)) for x in arrays):
        return lambda x: x
    if any(map(pytorch.is_tensor, arrays)):
        return sys.modules["torch"].from_dlpack  # type: ignore[no-any-return]
    on_gpu = any(map(is_cupy, arrays))

    def unwrap(x: Array) -> Any:
        if x.device != HOST.name:
            return x.unwrap() if on_gpu else x
        return x.unwrap()[()] if x._is_scalar else x.unwrap()

    return unwrap
