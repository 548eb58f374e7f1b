"""BLAS's general matrix product."""

from __future__ import annotations

from typing import Any

from ..dtypes import as_dtype
from ..interop.operands import as_operand
from ..products.functions import scaled_product
from ..scalars import WEAK_TYPES


def gemm(a: Any, b: Any, out: Any = None, alpha: complex = 1, beta: complex = 0) -> Any:
    """alpha * (a @ b) + beta * out, for matrices or stacks of them, written to `out` if given.

    With beta = 0, what `out` held is ignored, NaNs too. 16-bit types accumulate in float32, and
    the result is rounded once, to the type of `out`. Transposed views are not copied.
    """
    alpha, beta = _number("alpha", alpha), _number("beta", beta)
    if beta and out is None:
        raise ValueError(f"gemm: beta = {beta} scales out=, but there is none")
    types = [as_dtype(x.dtype) if hasattr(x, "strides") else as_operand(x)[1].dtype for x in (a, b)]
    if not any(dtype.kind in "fc" for dtype in types):
        raise TypeError(
            f"gemm takes floats or complex numbers; got {types[0]} and {types[1]}: use matmul"
        )
    if out is None:
        return scaled_product(a, b, alpha, beta)
    return scaled_product(a, b, alpha, beta, out=out)


def _number(what: str, value: Any) -> complex:
    number: complex = value.item() if getattr(value, "shape", None) == () else value
    if type(number) not in WEAK_TYPES:
        raise TypeError(f"gemm: {what} must be a number; got {type(value).__name__}")
    return number
