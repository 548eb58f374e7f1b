"""The elementwise methods of an array."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

from ..dtypes import DType, as_dtype
from ..graph.ranges import within
from ..interop.operands import Wrapper, form_of
from ..ufuncs.registry import built_in


def clipped(x: Any, min: Any, max: Any, **keywords: Any) -> Any:
    """`np.clip`, by whichever ufunc the bounds call for."""
    dtype = as_dtype(x.dtype) if hasattr(x, "dtype") else form_of(x).dtype
    if dtype.is_integer:  # a Python int beyond the type's limits clips nothing
        min, max = (_within(bound, dtype, end) for bound, end in ((min, -1), (max, 1)))
        min = None if type(min) is int and min <= dtype.min else min
        max = None if type(max) is int and max >= dtype.max else max
    bounds = [bound for bound in (min, max) if bound is not None]
    name = ("copy", "minimum" if min is None else "maximum", "clip")[len(bounds)]
    result = built_in[name](x, *bounds, **keywords)
    low = 0 if min is None and dtype.kind == "u" else min
    if (
        dtype.is_integer
        and type(low) is type(max) is int
        and all(v is None for v in keywords.values())
    ):
        within(result, builtins.max(max + 1, -low, -max))
    return result


def _within(bound: Any, dtype: DType, end: int) -> Any:
    """A traced function's Python int is known only at the call, which brings it to the limit."""
    if getattr(bound, "python_type", None) is not int:
        return bound
    limit = dtype.min if end < 0 else dtype.max
    if not bound.is_on_host:
        return bound._as_array().clip(dtype.min, min(dtype.max, 2**63 - 1)).astype(dtype)
    return bound.computed(lambda value: limit if (value - limit) * end > 0 else value)


class ElementwiseMethods(Wrapper):
    __slots__ = ()

    def conjugate(self) -> Any:
        """The complex conjugates. Unlike the ufunc, this keeps bool."""
        return built_in["copy" if self._form.dtype.kind == "b" else "conjugate"](self)

    conj = conjugate

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **keywords: Any) -> Any:
        """The values, kept from `min` to `max`. Either may be None."""
        return clipped(self, min, max, out=out, **keywords)

    def round(self: Any, decimals: int = 0, out: Any = None) -> Any:
        """Round to `decimals` places, halves to even."""
        return np.round(self, decimals, out)
