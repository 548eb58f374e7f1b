"""Matrix products by the BLAS that NumPy was built with."""

from __future__ import annotations

import contextvars

import numpy as np

from ..dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from ..plan.buffers import View
from ..plan.device import Device, Kernel, Memory, Operand
from ..plan.products import Product

with np.errstate(all="ignore"):
    _quiet = contextvars.copy_context().copy
    """Gives a context in which NumPy warns of nothing, in a tenth of the time of `errstate`."""


class NumPyBlas:
    types = frozenset((FLOAT32, FLOAT64, COMPLEX64, COMPLEX128))
    scales = False  # NumPy always passes alpha = 1 and beta = 0
    overlaps = False

    def __init__(self, device: Device) -> None:
        self._view = device.view

    def multiply_any(self, a: View, b: View, c: View) -> None:
        _quiet().run(np.matmul, self._array(a), self._array(b), c._buffer.memory)

    def _array(self, x: View) -> Memory:
        form, buffer = x._form, x._buffer
        if form is buffer.form and not x._offset:
            return buffer.memory
        return self._view(x, form.dtype, form.shape, form.strides)

    def multiply(self, product: Product) -> Kernel:
        batch = [axis for axis in product.batch if axis.extent > 1]
        stacks = [
            (
                matrix.dtype,
                (*(axis.extent for axis in batch), *matrix.shape),
                (*(axis.strides[position] for axis in batch), *matrix.strides),
            )
            for position, matrix in enumerate((product.a, product.b, product.c))
        ]

        def launch(*operands: Operand) -> None:
            a, b, c = [self._view(x, *stack) for x, stack in zip(operands, stacks)]
            _quiet().run(np.matmul, a, b, c)

        return Kernel(launch, f"BLAS, {product}", lambda: "")
