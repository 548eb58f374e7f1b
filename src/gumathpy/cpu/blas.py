"""Matrix products by the BLAS that NumPy was built with."""

from __future__ import annotations

import contextvars
import ctypes
from collections.abc import Callable

import numpy as np

from ..dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from ..plan.buffers import View
from ..plan.device import Device, Kernel, Memory, Operand
from ..plan.products import Matrix, Product

with np.errstate(all="ignore"):
    _quiet = contextvars.copy_context().copy
    """Gives a context in which NumPy warns of nothing, in a tenth of the time of `errstate`."""

_ADDRESSES = memoryview((ctypes.c_char * 2**60).from_address(1))
"""All memory. A view of it takes a fifth of the time of one made through `__array_interface__`."""


class NumPyBlas:
    types = frozenset((FLOAT32, FLOAT64, COMPLEX64, COMPLEX128))
    scales = False  # NumPy always passes alpha = 1 and beta = 0
    overlaps = False
    nests = True

    def __init__(self, device: Device) -> None:
        self._view = device.view

    def multiply_any(self, a: Operand, b: Operand, c: Memory) -> None:
        if type(a) is not np.ndarray:
            a, b = self._array(a), self._array(b)
        _quiet().run(np.matmul, a, b, c)

    def _array(self, x: View) -> Memory:
        form, buffer = x._form, x._buffer
        if form is buffer.form and not x._offset:
            return buffer.memory
        return self._view(x, form.dtype, form.shape, form.strides)

    def multiply(self, product: Product) -> Kernel:
        batch = [axis for axis in product.batch if axis.extent > 1]

        def viewer(position: int, matrix: Matrix) -> Callable[[Operand], Memory]:
            dtype, shape = matrix.dtype, (*(axis.extent for axis in batch), *matrix.shape)
            strides = (*(axis.strides[position] for axis in batch), *matrix.strides)

            def view(x: Operand) -> Memory:
                if type(x) is int and x:
                    return np.ndarray(shape, dtype.numpy, _ADDRESSES, x - 1, strides)
                return self._view(x, dtype, shape, strides)

            return view

        a, b, c = map(viewer, range(3), (product.a, product.b, product.c))

        def launch(x: Operand, y: Operand, z: Operand) -> None:
            _quiet().run(np.matmul, a(x), b(y), c(z))

        return Kernel(launch, f"BLAS, {product}", lambda: "")
