"""What leaves an array for the host, waiting for the GPU: NumPy arrays, numbers and text."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends import HOST
from ..dtypes import as_dtype
from ..float_mode import default_mode
from ..graph.scopes import as_step, graphs
from ..interop.operands import Wrapper
from .conversion import cast, moved
from .views import indexed, restrided

BRANCH, NUMBER = "it branches on a value", "it reads a value as a Python number"
LISTED = "it reads values as a list"


class HostConversions(Wrapper):
    __slots__ = ()

    def to_numpy(self) -> NDArray[Any]:
        """The values as a NumPy array: a copy from a GPU, the same memory on the CPU."""
        host: NDArray[Any] = moved(self, HOST)._memory
        return host

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self._form.device != HOST.name:
            raise TypeError(
                f"the array is on {self._form.device}, and never moves to the host unasked: "
                "call to_numpy()"
            )
        if dtype is None and not copy:
            return self._memory  # type: ignore[no-any-return]
        if dtype is None or np.dtype(dtype) == self._form.dtype.numpy or copy is False:
            return np.array(self.to_numpy(), dtype, copy=copy)
        try:
            target = as_dtype(dtype)
        except TypeError:  # such as object or str
            return self._readable().astype(dtype)
        return np.asarray(cast(self, target)._memory, dtype)

    def item(self, *index: Any) -> Any:
        """One element as a Python number: the only one, or that at a flat or a full index."""
        form = self._form
        if len(index) == 1 and isinstance(index[0], tuple):
            index = index[0]
        if not index and form.size == 1:
            return _number(self._readable(NUMBER))
        if not index:
            raise ValueError(f"only an array of one element is a Python number; got {form.size}")
        if len(index) == 1:
            flat = operator.index(index[0])
            if not -form.size <= flat < form.size:
                raise IndexError(f"index {flat} is out of bounds for size {form.size}")
            index = np.unravel_index(flat % form.size, form.shape)
        elif len(index) != len(form.shape):
            raise ValueError(f"item takes 1 or {len(form.shape)} indices; got {len(index)}")
        return _number(indexed(self, index)._readable(NUMBER))

    def tolist(self) -> Any:
        values = self._readable(LISTED)
        with default_mode():  # which widening a subnormal float32 needs
            return values.tolist()

    def tofile(self, file: Any, sep: str = "", format: str = "%s") -> None:
        """Write the elements to a file in C order: as bytes, or with `sep` as text."""
        (self._readable() if sep else self.to_numpy()).tofile(file, sep, format)

    def __bool__(self) -> bool:
        if self._form.size != 1:
            raise ValueError(
                f"the truth value of an array of {self._form.size} elements is ambiguous; "
                "use any() or all()"
            )
        return bool(self._readable(BRANCH))

    def __float__(self) -> float:
        return float(self._scalar())

    def __int__(self) -> int:
        if graphs:  # a whole number has no gradient to lose
            return int(as_step(int, HostConversions._scalar, self))
        return int(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        if self._form.shape or not self._form.dtype.is_integer:
            raise TypeError("only a 0-d array of integers can be an index")
        return int(self.item())

    def __format__(self, specification: str) -> str:
        if self._has_no_values():
            return repr(self)
        if not self._form.shape:
            return format(self._readable()[()], specification)
        return format(self._scalar(), specification) if specification else str(self)

    def __str__(self) -> str:
        if self._has_no_values():
            return repr(self)
        return self._text(separator=" ") if self._form.shape else str(self._readable()[()])

    def __repr__(self) -> str:
        if self._has_no_values():
            return f"<traced {self._form.dtype}>"
        form, prefix = self._form, f"{type(self).__name__}("
        shape = f"shape={form.shape}, " if form.size == 0 or self._is_long() else ""
        values = self._text(separator=", ", prefix=prefix)
        return f"{prefix}{values}, {shape}dtype={form.dtype}, device={form.device!r})"

    def _has_no_values(self) -> bool:
        return (graph := self._buffer.graph) is not None and graph.is_traced

    def _scalar(self) -> Any:
        if self._form.size != 1:
            raise TypeError(f"only an array of one element is a number; got {self._form.size}")
        return self.item()

    def _readable(self, purpose: str = "it reads a value") -> NDArray[Any]:
        """On the host, in a dtype that NumPy itself can print and convert."""
        dtype, buffer = self._form.dtype, self._buffer
        is_whole = self._form is buffer.form and not (graphs or self._offset or dtype.is_narrow)
        if is_whole and type(buffer.memory) is np.ndarray:
            return buffer.memory
        foreign = dtype.name in ("bfloat16", "complex32")
        array = moved(cast(self, dtype.working) if foreign else self, HOST)
        values: NDArray[Any] = array._contents(purpose)
        return values

    def _is_long(self) -> bool:
        return bool(self._form.size > np.get_printoptions()["threshold"])

    def _text(self, **options: Any) -> str:
        if not self._is_long():
            return np.array2string(self._readable(), **options)
        # Fetch only the corners, which a view reaches by splitting each long axis in two ends.
        edge = np.get_printoptions()["edgeitems"] + 1
        shape: list[int] = []
        strides: list[int] = []
        for extent, stride in zip(self._form.shape, self._form.strides):
            shape += [2, edge] if extent > 2 * edge else [extent]
            strides += [(extent - edge) * stride, stride] if extent > 2 * edge else [stride]
        corners = restrided(self, tuple(shape), tuple(strides))._readable()
        shown = corners.reshape([min(extent, 2 * edge) for extent in self._form.shape])
        return np.array2string(shown, threshold=0, **options)


def _number(values: NDArray[Any]) -> Any:
    """`values.item()`, even if the caller's mode takes a subnormal float32 for 0."""
    number = values.item()
    kind = values.dtype.char
    if (kind == "f" and not number) or kind == "F":
        with default_mode():
            return values.item()
    return number
