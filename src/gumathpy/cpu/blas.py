"""Matrix products by the BLAS that NumPy was built with."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from ..plan.device import Device, Kernel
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
        def launch(*memories: NDArray[Any]) -> None:
            a, b, c = (
                x if (x.shape, x.strides) == stack[1:] else self._view(x, *stack)
                for x, stack in zip(memories, stacks)
            )
            np.matmul(a, b, out=c)

        return Kernel(launch, f"BLAS, {product}", lambda: "")
