"""The CPU as a `Device`. Its memory is NumPy's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from ..expr import Program
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Layout
from ..plan.shapes import Shape, Strides, dense_strides


def address(memory: NDArray[Any]) -> int:
    """Where the first element is."""
    return int(memory.__array_interface__["data"][0])


class _Window:
    """Shows NumPy some bytes of another array, which it keeps alive."""

    def __init__(self, base: NDArray[Any], **interface: Any) -> None:
        self.base = base
        self.__array_interface__ = {"version": 3, **interface}


class Cpu:
    """Kernels are imported when first asked for: making and viewing arrays needs no compiler."""

    name = "cpu"

    def allocator(self, dtype: DType, shape: Shape, strides: Strides) -> Callable[[], NDArray[Any]]:
        if strides == dense_strides(shape, dtype.itemsize) and 0 not in shape:
            return partial(np.empty, shape, dtype.numpy)
        return lambda: np.ndarray(shape, dtype.numpy, strides=strides)

    def distance(self, first: NDArray[Any], second: NDArray[Any]) -> int | None:
        return address(second) - address(first) if np.may_share_memory(first, second) else None

    def view(
        self, memory: NDArray[Any], dtype: DType, shape: Shape, strides: Strides, offset: int = 0
    ) -> NDArray[Any]:
        data = (address(memory) + offset, not memory.flags.writeable)
        typestr = f"|V{dtype.itemsize}"
        window = _Window(memory, data=data, shape=shape, strides=strides, typestr=typestr)
        return np.asarray(window).view(dtype.numpy)

    def upload(self, host: NDArray[Any], memory: NDArray[Any]) -> None:
        memory[...] = host

    def download(self, memory: NDArray[Any], host: NDArray[Any]) -> None:
        host[...] = memory

    def elementwise(self, program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
        from .elementwise import elementwise

        return elementwise(program, forms, layout)


CPU = Cpu()
