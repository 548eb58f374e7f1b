"""`np.dot`, in terms of `matmul`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import implements
from ..dtypes import common_type
from ..interop.operands import as_operand, check_writeable
from ..ufuncs.registry import built_in


@implements(np.dot)
def dot(a: Any, b: Any, out: Any = None) -> Any:
    """The sums over the last axis of `a` and the second last, or only, axis of `b`."""
    is_usual = out is None and type(a) is type(b) is Array and len(b._form.shape) in (1, 2)
    if is_usual and a._form.shape[-1:] == b._form.shape[:1]:
        return a @ b
    a, b = asarray(a), asarray(b)
    summed = max(b.ndim - 2, 0)
    if not a.ndim or not b.ndim:
        shape = a.shape + b.shape
    elif a.shape[-1] == b.shape[summed]:
        shape = a.shape[:-1] + b.shape[:summed] + b.shape[summed + 1 :]
    else:
        raise ValueError(
            f"dot: shapes {a.shape} and {b.shape} are not aligned: "
            f"{a.shape[-1]} (axis {a.ndim - 1}) != {b.shape[summed]} (axis {summed})"
        )
    if out is not None:
        _check_out(out, a, b, shape)
    if not a.ndim or b.ndim <= 2:
        return built_in["matmul" if a.ndim and b.ndim else "multiply"](a, b, out=out)
    rows = a.reshape(math.prod(a.shape[:-1]), a.shape[-1])
    target = None if out is None else asarray(out).reshape(len(rows), *shape[a.ndim - 1 :])
    result = built_in["matmul"](rows, b, out=target, axes=[(0, 1), (-2, -1), (0, -1)])
    return result.reshape(shape) if out is None else out


def _check_out(out: Any, a: Array, b: Array, shape: tuple[int, ...]) -> None:
    check_writeable("dot", out)
    dtype, (_, form) = common_type(a._form.dtype, b._form.dtype), as_operand(out)
    if form.dtype is not dtype or form.shape != shape or not form.is_contiguous("C"):
        raise ValueError(
            f"dot: out= must be a C-contiguous array of {dtype} with shape {shape}; "
            f"got {form.dtype}, shape {form.shape} and strides {form.strides}"
        )
