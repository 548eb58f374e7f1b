"""Matrix products by cuBLAS."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable
from ctypes import addressof, c_double, c_float
from functools import lru_cache
from typing import Any

from ..dtypes import BFLOAT16, COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64, as_dtype
from ..errors import DeviceError
from ..plan.device import Kernel, Memory
from ..plan.layout import Axis
from ..plan.products import MOST_ELEMENTS, Matrix, Product, as_matrix
from . import driver
from .graphs import outside_graphs
from .runner import address

# Values of the enumerations in library_types.h and cublas_api.h.
_DATA_TYPES = {FLOAT32: 0, FLOAT64: 1, FLOAT16: 2, COMPLEX64: 4, COMPLEX128: 5, BFLOAT16: 14}
_COMPUTE_32F, _COMPUTE_64F = 68, 70
_DEFAULT_ALGORITHM = -1
_SCALARS_ON_HOST = 0
_FULL_PRECISION = 16
"""The default mode, which has no TF32, with no partial sum rounded to a 16-bit output's type."""


def library() -> Any:
    """CuPy's bindings, which put each call on the current stream."""
    try:
        return importlib.import_module("cupy_backends.cuda.libs").cublas
    except ImportError as error:
        raise DeviceError(
            f"matrix products on a GPU need cuBLAS, which did not load ({error}); {driver.INSTALL}"
        ) from None


def current_handle() -> int:
    """CuPy's handle for this thread and the current GPU."""
    return int(driver.cupy().cuda.device.get_cublas_handle())


class Cublas:
    scales = True
    overlaps = False
    nests = False

    def __init__(self, architecture: int, here: Callable[[Any], Any]) -> None:
        """`here` makes a function run with the GPU as the current one."""
        self.types = frozenset(t for t in _DATA_TYPES if t is not BFLOAT16 or architecture >= 80)
        self._here = here
        self._launch_for = lru_cache(maxsize=256)(self._launch_for)  # type: ignore[method-assign]

    def multiply_any(self, a: Any, b: Any, c: Memory) -> None:
        self._launch_for(c.dtype, a.shape, a.strides, b.shape, b.strides)(a, b, c)

    def _launch_for(self, kind: Any, *geometry: tuple[int, ...]) -> Callable[..., object]:
        """From each factor's shape and strides. The first vector is a row, the second a column."""
        dtype, (a, a_steps, b, b_steps) = as_dtype(kind), geometry
        first = as_matrix(dtype, (1, *a)[-2:], (0, *a_steps)[-2:])
        second = as_matrix(dtype, (*b, 1)[:2], (*b_steps, 0)[:2])
        assert first
        assert second
        result = Matrix(dtype, (first.shape[0], second.shape[1]), True, second.shape[1])
        return self.multiply(Product(first, second, result, ())).launch

    def multiply(self, product: Product) -> Kernel:
        cublas = library()
        # cuBLAS writes by columns. To fill c by rows it is asked for c.T = b.T @ a.T.
        flipped = product.c.by_rows
        order = (1, 0, 2) if flipped else (0, 1, 2)
        matrices = [(product.a, product.b, product.c)[position] for position in order]
        transposes = [int(matrix.by_rows != flipped) for matrix in matrices[:2]]
        m, n = product.c.shape[:: -1 if flipped else 1]
        sizes = (*transposes, m, n, product.a.shape[1])

        # One call takes the longest loop, and Python takes any others.
        loops = [*product.batch, Axis(1, (0, 0, 0))]
        inner = max((x for x in loops if x.extent <= MOST_ELEMENTS), key=lambda x: x.extent)
        loops.remove(inner)
        offsets = [
            [sum(i * axis.strides[position] for i, axis in zip(index, loops)) for position in order]
            for index in itertools.product(*(range(axis.extent) for axis in loops))
        ]
        batched = inner.extent > 1
        gemm = cublas.gemmStridedBatchedEx if batched else cublas.gemmEx
        first, second, third = (
            (_DATA_TYPES[x.dtype], x.leading, *[inner.strides[i] // x.dtype.itemsize] * batched)
            for i, x in zip(order, matrices)
        )
        double = product.c.dtype.part is FLOAT64
        last = (*[inner.extent] * batched, _COMPUTE_64F if double else _COMPUTE_32F)
        pair = (c_double if double else c_float) * 2  # of which a real product reads the first

        def launch(a: Memory, b: Memory, c: Memory, alpha: complex = 1, beta: complex = 0) -> None:
            outside_graphs(call, *map(address, (b, a, c) if flipped else (a, b, c)), alpha, beta)

        def call(x: int, y: int, z: int, alpha: complex, beta: complex) -> None:
            scale, keep = pair(alpha.real, alpha.imag), pair(beta.real, beta.imag)
            handle = current_handle()
            math_mode, pointer_mode = cublas.getMathMode(handle), cublas.getPointerMode(handle)
            try:
                cublas.setMathMode(handle, _FULL_PRECISION)
                cublas.setPointerMode(handle, _SCALARS_ON_HOST)
                for i, j, k in offsets:
                    factors = (addressof(scale), x + i, *first, y + j, *second)
                    result = (addressof(keep), z + k, *third)
                    gemm(handle, *sizes, *factors, *result, *last, _DEFAULT_ALGORITHM)
            finally:
                cublas.setMathMode(handle, math_mode)
                cublas.setPointerMode(handle, pointer_mode)

        return Kernel(self._here(launch), f"cuBLAS, {product}", lambda: "")
