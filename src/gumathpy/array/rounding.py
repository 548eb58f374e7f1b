"""The elementwise methods of an array."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..dtypes import as_dtype
from ..interop.operands import Wrapper, as_memory
from ..ufuncs.registry import built_in


def clipped(x: Any, min: Any, max: Any, **keywords: Any) -> Any:
    """`np.clip`, by whichever ufunc the bounds call for."""
    dtype = as_dtype(x.dtype) if hasattr(x, "dtype") else as_memory(x)[1].dtype
    if dtype.is_integer:  # a Python int beyond the type's limits clips nothing
        min = None if type(min) is int and min <= dtype.min else min
        max = None if type(max) is int and max >= dtype.max else max
    bounds = [bound for bound in (min, max) if bound is not None]
    name = ("copy", "minimum" if min is None else "maximum", "clip")[len(bounds)]
    return built_in[name](x, *bounds, **keywords)


class ElementwiseMethods(Wrapper):
    __slots__ = ()

    def conjugate(self) -> Any:
        return built_in["conjugate"](self)

    conj = conjugate

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **keywords: Any) -> Any:
        """The values, kept from `min` to `max`. Either may be None."""
        return clipped(self, min, max, out=out, **keywords)

    def round(self: Any, decimals: int = 0, out: Any = None) -> Any:
        """Round to `decimals` places, halves to even."""
        return np.round(self, decimals, out)
