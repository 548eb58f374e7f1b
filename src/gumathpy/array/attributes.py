"""The objects behind `array.flags` and `array.flat`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from ..backends import HOST
from ..interop.operands import Wrapper


class Flags:
    """How an array lies in memory, and whether it may be written to."""

    __slots__ = ("_array",)

    _KEYS: ClassVar = {"C": "C_CONTIGUOUS", "F": "F_CONTIGUOUS", "W": "WRITEABLE", "A": "ALIGNED"}

    def __init__(self, array: Wrapper) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array._form.is_contiguous("C")

    contiguous = c_contiguous

    @property
    def f_contiguous(self) -> bool:
        return self._array._form.is_contiguous("F")

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def aligned(self) -> bool:
        """Whether each element is where its device's own library expects it."""
        form = self._array._form
        buffer, on_host = self._array._buffer, form.device == HOST.name
        start = self._array._offset + (
            HOST.address(buffer.memory) if on_host and buffer.shared else 0
        )
        start, unit = (
            (start, form.dtype.part.itemsize)
            if on_host
            else (form.misalignment, form.dtype.itemsize)
        )
        steps = form.strides_for(len(form.shape))
        return not form.size or all(offset % unit == 0 for offset in (start, *steps))

    @property
    def writeable(self) -> bool:
        return not self._array._form.readonly

    @writeable.setter
    def writeable(self, value: bool) -> None:
        array = self._array
        memory = array._buffer.memory
        if value and isinstance(memory, np.ndarray):
            memory.flags.writeable = True  # NumPy refuses, if the memory's owner is read-only
        array._form = array._form.held_by(type(array), not value)

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, self._name(key)))

    def __setitem__(self, key: str, value: bool) -> None:
        setattr(self, self._name(key), value)

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in self._KEYS.values())

    def _name(self, key: str) -> str:
        key = self._KEYS.get(key, key)
        if key not in (*self._KEYS.values(), "CONTIGUOUS", "FORC"):
            raise KeyError(f"an Array has no flag {key!r}")
        return key.lower()


class Flat:
    """An array's elements in C order, to iterate over, get and set."""

    __slots__ = ("_position", "base")

    def __init__(self, array: Any) -> None:
        self.base, self._position = array, 0

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self._position == len(self):
            raise StopIteration
        self._position += 1
        return self[self._position - 1]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.base.ravel(), dtype, copy=copy)

    def __eq__(self, other: object) -> Any:
        return self.base.ravel() == other

    def __ne__(self, other: object) -> Any:
        return self.base.ravel() != other

    def __lt__(self, other: Any) -> Any:
        return self.base.ravel() < other

    def __le__(self, other: Any) -> Any:
        return self.base.ravel() <= other

    def __gt__(self, other: Any) -> Any:
        return self.base.ravel() > other

    def __ge__(self, other: Any) -> Any:
        return self.base.ravel() >= other

    def copy(self) -> Any:
        return self.base.flatten()

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int and -len(self) <= key < len(self):
            return self.base[np.unravel_index(key % len(self), self.base.shape)]
        return np.take(self.base, self._positions(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        np.put(self.base, self._positions(key), value)

    def _positions(self, key: Any) -> Any:
        if key is ... or isinstance(key, slice):
            steps = (slice(None) if key is ... else key).indices(len(self))
            return np.arange(*steps, like=self.base)
        key = key if hasattr(key, "dtype") else np.asarray(key)
        if key.dtype != np.bool_:
            return key
        if key.shape != (len(self),):
            raise IndexError(f"a mask of shape {key.shape} does not match {len(self)} elements")
        return np.flatnonzero(key)
