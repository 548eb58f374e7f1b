"""A tensor's GPU memory, as a CuPy array that notices when the tensor has given it up."""

from __future__ import annotations

from typing import Any

from ..cuda import driver

_ndarray = driver.cupy().ndarray


class Guarded(_ndarray):  # type: ignore[misc, valid-type]
    """`resize_` frees a tensor's memory whoever else uses it, and on a GPU cannot be forbidden."""

    _storage: Any
    _span: tuple[int, int]

    @classmethod
    def of(cls, memory: Any, storage: Any) -> Guarded:
        self: Guarded = cls(memory.shape, memory.dtype, memory.data, memory.strides)
        self._storage, self._span = storage, (storage.data_ptr(), storage.nbytes())
        return self

    @property
    def data(self) -> Any:
        """What every launch and every view asks for."""
        if (self._storage.data_ptr(), self._storage.nbytes()) != self._span:
            raise RuntimeError(
                "this array shared the memory of a tensor that has since been resized, which freed "
                "that memory: wrap the tensor again, or wrap its clone()"
            )
        return super().data

    def view(self) -> Any:
        return _ndarray(self.shape, self.dtype, self.data, self.strides)
