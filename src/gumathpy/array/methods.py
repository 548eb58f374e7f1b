"""`ndarray`'s methods that rearrange, pick and order. Most are NumPy's function of their name."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..dtypes import UINT8, requested_dtype
from ..interop.operands import Wrapper, check_writeable
from .attributes import Flags, Flat
from .conversion import assign, cast
from .views import restrided, viewed


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return function(self, *arguments, **keywords)

    method.__name__ = method.__qualname__ = function.__name__
    method.__doc__ = f"`np.{function.__name__}` of this array."
    return method


class EverydayMethods(Wrapper):
    __slots__ = ()

    argpartition = _method(np.argpartition)
    argsort = _method(np.argsort)
    choose = _method(np.choose)
    diagonal = _method(np.diagonal)
    nonzero = _method(np.nonzero)
    repeat = _method(np.repeat)
    searchsorted = _method(np.searchsorted)
    take = _method(np.take)
    trace = _method(np.trace)

    @property
    def flags(self) -> Flags:
        return Flags(self)

    def setflags(self, write: bool | None = None) -> None:
        if write is not None:
            self.flags.writeable = write

    @property
    def flat(self) -> Flat:
        return Flat(self)

    @flat.setter
    def flat(self, value: Any) -> None:
        Flat(self)[...] = value

    @property
    def mT(self) -> Self:
        return viewed(self, lambda x: x.mT)

    def squeeze(self, axis: Any = None) -> Self:
        return viewed(self, lambda x: x.squeeze(axis))

    def swapaxes(self, axis1: int, axis2: int) -> Self:
        return viewed(self, lambda x: x.swapaxes(axis1, axis2))

    def view(self, dtype: Any = None) -> Self:
        """The same memory as `dtype`. Another item size changes the length of the last axis."""
        form = self._form
        new = form.dtype if dtype is None else requested_dtype(dtype)
        shape, strides = form.shape, form.strides
        if new.itemsize != form.dtype.itemsize:
            refusal = f"{form.dtype} cannot be viewed as {new}"
            if not shape or (form.size and shape[-1] > 1 and strides[-1] != form.dtype.itemsize):
                raise ValueError(f"{refusal} without a contiguous last axis")
            length, spare = divmod(shape[-1] * form.dtype.itemsize, new.itemsize)
            if spare:
                raise ValueError(f"{refusal}: the last axis, of {shape[-1]}, does not divide")
            shape, strides = (*shape[:-1], length), (*strides[:-1], new.itemsize)
        return restrided(self, shape, strides, dtype=new)

    def byteswap(self, inplace: bool = False) -> Self:
        """The elements with their bytes reversed, in each part. `inplace` changes this array."""
        if inplace:
            check_writeable("byteswap", self)
            if self._is_scalar:
                raise ValueError("byteswap cannot change a scalar in place")
        result = self if inplace else cast(self, self._form.dtype, "A")
        form, size = result.squeeze()._form, self._form.dtype.part.itemsize
        shape, strides = (*form.shape, len(form.dtype.parts), size), (*form.strides, size, 1)
        raw = restrided(result, shape, strides, dtype=UINT8)
        assign(raw, viewed(raw, lambda x: x[..., ::-1]))
        return result

    def compress(self, condition: Any, axis: Any = None, out: Any = None) -> Any:
        """`np.compress(condition, self)`."""
        return np.compress(condition, self, axis, out)  # type: ignore[call-overload]

    def put(self: Any, indices: Any, values: Any, mode: Any = "raise") -> None:
        """`np.put` into this array."""
        np.put(self, indices, values, mode)

    def sort(self: Any, axis: int = -1, *arguments: Any, **keywords: Any) -> None:
        """Sort in place."""
        check_writeable("sort", self)
        assign(self, np.sort(self, operator.index(axis), *arguments, **keywords))

    def partition(self: Any, kth: Any, axis: int = -1, *arguments: Any, **keywords: Any) -> None:
        """Partition in place."""
        check_writeable("partition", self)
        assign(self, np.partition(self, kth, operator.index(axis), *arguments, **keywords))
