"""The array class."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ..backends import get_device
from ..dtypes import Casting, UnsupportedDType, requested_dtype
from ..interop.operands import Wrapper
from ..plan.shapes import dense_strides
from ..plan.views import phantom
from ..ufuncs.keywords import read_order
from . import reductions, statistics
from .conversion import A, assign, cast, check_cast, converted, moved
from .exchange import Exchange
from .host import HostConversions
from .indexing import Indexing
from .methods import EverydayMethods
from .operators import Operators
from .pickling import reduced
from .protocols import NumPyProtocols
from .rounding import ElementwiseMethods
from .standard import Recognisable
from .views import restrided, viewed


class Array(
    Indexing,
    Operators,
    ElementwiseMethods,
    EverydayMethods,
    NumPyProtocols,
    HostConversions,
    Exchange,
    Recognisable,
):
    """An array on the CPU or a GPU, on which NumPy's ufuncs run gumathpy's kernels.

    Make one with `gumathpy.asarray`. Where NumPy would give a scalar, it gives a 0-d `Array`.
    """

    __slots__ = ()
    __module__ = "gumathpy"

    sum, prod = reductions.sum, reductions.prod
    min, max, ptp = reductions.min, reductions.max, statistics.ptp
    any, all, count_nonzero = reductions.any, reductions.all, statistics.count_nonzero
    mean, var, std = statistics.mean, statistics.var, statistics.std
    argmin, argmax = statistics.argmin, statistics.argmax
    cumsum, cumprod = reductions.cumsum, reductions.cumprod

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise TypeError("make an Array with gumathpy.asarray")

    @property
    def device(self) -> str:
        """Where the memory is: "cpu" or "cuda:N"."""
        return self._form.device

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._form.dtype.numpy

    @property
    def shape(self) -> tuple[int, ...]:
        return self._form.shape

    @property
    def strides(self) -> tuple[int, ...]:
        return self._form.strides

    @property
    def ndim(self) -> int:
        return len(self._form.shape)

    @property
    def size(self) -> int:
        return self._form.size

    @property
    def itemsize(self) -> int:
        return self._form.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    def unwrap(self) -> Any:
        """The NumPy or CuPy array that holds the memory."""
        return self._memory

    def to_device(self, device: str, *, stream: None = None) -> Self:
        """The array on `device`: itself, or a copy with its axes in the same order in memory."""
        return moved(self, get_device(device))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return reduced(self, protocol)

    def __copy__(self) -> Self:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy("K")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'Array'")
        value = self.item()
        return hash(value) if value == value else id(self)

    def __trunc__(self) -> int:
        return int(self)

    def __round__(self, ndigits: int | None = None) -> Any:
        if self.shape:
            raise TypeError(f"round() takes a 0-d array; got shape {self.shape}: use np.round")
        return round(self.item()) if ndigits is None else self.round(ndigits)

    def fill(self, value: Any) -> None:
        """Set every element to `value`."""
        if type(value) in (int, float):
            self[...] = value
            return
        if np.ndim(value):
            raise ValueError(f"fill takes one value; got an array of shape {np.shape(value)}")
        assign(self, value)

    def copy(self, order: str = "C") -> Self:
        return cast(self, self._form.dtype, order if order == "C" else read_order(order, "C"))

    def astype(
        self,
        dtype: Any,
        order: str = "K",
        casting: Casting = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Self:
        """The values as `dtype`, rounded once. A float to an integer saturates; NaN gives 0.

        As text, dates or objects, the values of a CPU array come in a NumPy array.
        """
        try:
            form, target, order = self._form, requested_dtype(dtype), read_order(order)
        except UnsupportedDType:
            return np.asarray(self).astype(dtype, order, casting)  # type: ignore[call-overload,no-any-return]
        check_cast(form.dtype, target, casting)
        in_order = order == "K" or any(map(form.is_contiguous, "CF" if order == "A" else order))
        if not copy and target is form.dtype and in_order:
            return self
        return cast(self, target, order)

    @property
    def T(self) -> Self:
        return restrided(self, self._form.shape[::-1], self._form.strides[::-1])

    def transpose(self, *axes: Any) -> Self:
        return viewed(self, lambda x: x.transpose(*axes))

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Self:
        """A view with a new shape where the strides allow one, and otherwise a copy."""
        if order == "C" and not copy and (view := _reshaped(self, shape)) is not None:
            return view
        order = self._index_order(order)
        repeated = self._form.laid_out(self.shape, (0,) * self.ndim)  # which NumPy need not copy
        result = phantom(repeated).reshape(*shape, order=order).shape
        if not copy:
            try:
                return viewed(self, lambda x: x.reshape(result, order=order, copy=False))
            except ValueError:
                if copy is False:
                    raise
        return self.copy(order).reshape(result, order=order, copy=False)

    def ravel(self, order: str = "C") -> Self:
        """The elements as a contiguous vector: a view if they are contiguous already."""
        if order == "C" and self._form.is_c_order:
            return restrided(self, (self._form.size,), (self._form.dtype.itemsize,))
        source = self.transpose(self._form.axis_order) if order == "K" else self
        order = source._index_order("C" if order == "K" else order)
        return source.astype(self.dtype, order, copy=False).reshape(-1, order=order)

    def flatten(self, order: str = "C") -> Self:
        """A copy of the elements, as a vector."""
        order = self._index_order(order)
        return self.copy(order).ravel(order)

    def tobytes(self, order: str = "C") -> bytes:
        """The elements' bytes, on the host."""
        return self.ravel("C" if order == "K" else order).to_numpy().tobytes()

    @property
    def real(self) -> Self:
        return restrided(self, self.shape, self.strides, dtype=self._form.dtype.part)

    @real.setter
    def real(self, value: Any) -> None:
        assign(self.real, value)

    @property
    def imag(self) -> Self:
        part = self._form.dtype.part
        if part is self._form.dtype:
            zero = converted(type(self), 0, part, self.device)
            return restrided(zero, self.shape, (0,) * self.ndim, readonly=True)
        return restrided(self, self.shape, self.strides, part.itemsize, dtype=part)

    @imag.setter
    def imag(self, value: Any) -> None:
        if self._form.dtype.kind != "c":
            raise TypeError(f"an array of {self._form.dtype} has no imaginary part to set")
        assign(self.imag, value)

    def _index_order(self, order: str) -> Any:
        order = read_order(order, "C")
        if order == "A":
            return (
                "F" if self._form.is_contiguous("F") and not self._form.is_contiguous("C") else "C"
            )
        return order


Wrapper._public = Array


def _reshaped(array: A, shape: tuple[Any, ...]) -> A | None:
    """`reshape`, for the usual arguments, and an array in C order or its own shape; else None."""
    form, extents = array._form, shape[0] if len(shape) == 1 and type(shape[0]) is tuple else shape
    if not 0 < len(extents) <= 32 or set(map(type, extents)) != {int}:
        return None
    if (size := math.prod(extents)) < 0 and extents.count(-1) == 1:
        extents = tuple(form.size // -size if n == -1 else n for n in extents)
        size = math.prod(extents)
    if size != form.size or min(extents) < 1:
        return None
    if extents == form.shape:
        return restrided(array, extents, form.strides)
    strides = dense_strides(extents, form.itemsize)
    return restrided(array, extents, strides) if form.is_c_order else None


def asarray(data: Any, dtype: Any = None, device: str | None = None) -> Array:
    """`gumathpy.asarray` for an operand: host data stays there, whatever the default device."""
    if type(data) is Array and dtype is device is None:
        return data
    return converted(Array, data, dtype, device)
