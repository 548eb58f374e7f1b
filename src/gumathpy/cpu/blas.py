"""Matrix products by the BLAS that NumPy was built with."""

from __future__ import annotations

import numpy as np

from ..dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from ..plan.device import Device, Kernel, Operand
from ..plan.products import Product


class NumPyBlas:
    types = frozenset((FLOAT32, FLOAT64, COMPLEX64, COMPLEX128))
    scales = False  # NumPy always passes alpha = 1 and beta = 0
    overlaps = False

    def __init__(self, device: Device) -> None:
        self._view = device.view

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

        @np.errstate(all="ignore")
        def launch(*operands: Operand) -> None:
            a, b, c = (self._view(x, *stack) for x, stack in zip(operands, stacks))
            np.matmul(a, b, out=c)

        return Kernel(launch, f"BLAS, {product}", lambda: "")
