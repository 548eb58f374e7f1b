"""Gives a `Blas`, the vendor's or ours, operands that it can take, through our own casts.

Operands here are stacks of matrices, all with the same number of axes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..dtypes import DType
from ..fused import ufunc
from ..graph.transfers import Conversion
from ..interop.operands import new_form
from ..plan.device import Kernel, Memory
from ..plan.form import IMMEDIATE, Form
from ..plan.products import Product, blas_for, suits_blas, takes_many_calls
from ..ufuncs.elementwise import Options
from ..ufuncs.gufunc import Binding
from ..ufuncs.registry import built_in
from ..ufuncs.ufunc import Ufunc


@ufunc
def _scaled(product: Any, alpha: Any) -> Any:
    return alpha * product


@ufunc
def _blended(product: Any, alpha: Any, beta: Any, old: Any) -> Any:
    return alpha * product + beta * old.astype(np.result_type(product, old))


def product_kernel(binding: Binding, a: Form, b: Form, c: Form, *, conjugates: bool) -> Kernel:
    """c = a @ b, rounded to the row's type and then cast to c's."""
    (dtype,) = binding.sig.output_types
    multiplier = _Multiplier(binding, a, b, conjugates=conjugates)
    if c.dtype is dtype and multiplier.can_write(c):
        return multiplier.kernel(c)
    kernel, wide, new = multiplier.with_temporary(c)
    deliver = _step(built_in["copy"], [wide], c, dtype)

    def launch(x: Memory, y: Memory, z: Memory) -> None:
        kernel.launch(x, y, product := new())
        deliver([product], z)

    return kernel._replace(launch=launch, loop=f"{kernel.loop}, then a copy")


def scaled_product_kernel(binding: Binding, a: Form, b: Form, c: Form) -> Kernel:
    """c = alpha * (a @ b) + beta * c, rounded once to c's type. With beta = 0, c is not read."""
    alpha, beta = binding.forms[2:4]
    multiplier = _Multiplier(binding, a, b)
    direct = multiplier.kernel(c) if multiplier.can_write(c) else None
    kernel, wide, new = multiplier.with_temporary(c)
    # These passes compile when they are first needed.
    scale = cache(lambda source: _step(_scaled, [source, alpha], c))
    blend = cache(lambda: _step(_blended, [wide, alpha, beta, c], c))

    def launch(x: Memory, y: Memory, alpha: complex, beta: complex, z: Memory) -> None:
        if direct and multiplier.scales(alpha):
            direct.launch(x, y, z, alpha, beta)
        elif direct and not beta and (alpha == 1 or not c.dtype.is_narrow):
            direct.launch(x, y, z)
            if alpha != 1:
                scale(c)([z, alpha], z)
        else:
            kernel.launch(x, y, product := new())
            if beta:
                blend()([product, alpha, beta, z], z)
            else:
                scale(wide)([product, alpha], z)

    return (direct or kernel)._replace(launch=launch)


class _Multiplier:
    """Multiplies two stacks in the call's type, into arrays of that type or its working type."""

    def __init__(self, binding: Binding, a: Form, b: Form, *, conjugates: bool = False) -> None:
        device, (dtype,) = binding.device, binding.sig.output_types
        self._blas = blas_for(device, dtype, a, b, reproducible=binding.reproducible)
        self._device, self._dtype = device, dtype
        self._factors = self._staged(a, conjugates), self._staged(b, False)

    def scales(self, alpha: complex) -> bool:
        """Whether the kernel can take alpha and beta. At alpha = 0, BLAS would drop NaNs."""
        nonzero = abs(alpha) > self._dtype.working.part.smallest_subnormal
        return self._blas.scales and nonzero

    def can_write(self, c: Form) -> bool:
        return c.dtype in (self._dtype, self._dtype.working) and suits_blas(c)

    def kernel(self, c: Form) -> Kernel:
        (first, a), (second, b) = self._factors
        kernel = self._blas.multiply(Product.of(a, b, c))
        if not first and not second:
            return kernel

        def launch(x: Memory, y: Memory, *rest: Any) -> None:
            kernel.launch(first(x) if first else x, second(y) if second else y, *rest)

        return kernel._replace(launch=launch, loop=f"a copy, then {kernel.loop}")

    def with_temporary(self, c: Form) -> tuple[Kernel, Form, Callable[[], Memory]]:
        """A kernel that fills a stand-in for `c` of the working type; its form; its allocator."""
        wide = new_form(self._device.name, self._dtype.working, c.shape)
        return self.kernel(wide), wide, self._device.allocator(wide.dtype, c.shape, wide.strides)

    def _staged(self, form: Form, conjugates: bool) -> tuple[Conversion | None, Form]:
        """How to copy a factor that cannot be used as it is, and the form that it then has."""
        right_type = form.dtype is self._dtype and not conjugates
        suits = form.device != IMMEDIATE and suits_blas(form, overlaps=self._blas.overlaps)
        if right_type and suits and not takes_many_calls(self._blas, form):
            return None, form
        *batch, rows, columns = range(len(form.shape))
        by_columns = 0 < abs(form.strides[rows]) < abs(form.strides[columns])
        order = (*batch, columns, rows) if by_columns else None
        dense = new_form(self._device.name, self._dtype, form.shape, order)
        fill = _step(built_in["conjugate" if conjugates else "copy"], [form], dense, self._dtype)
        new = self._device.allocator(dense.dtype, dense.shape, dense.strides)

        def convert(memory: Memory) -> Memory:
            fill([memory], copy := new())
            return copy

        return convert, dense


def _step(
    function: Ufunc, sources: Sequence[Form], target: Form, dtype: DType | None = None
) -> Callable[[list[Any], Memory], object]:
    """An elementwise pass over operands that have these forms. `dtype` picks a unary row."""
    options = Options((dtype, dtype) if dtype else None, "unsafe")
    call = function._new_call(sources, [target], options)
    return lambda memories, result: call.run_now(call.inputs(memories, [result]), [result])
