"""The elementwise methods of an array."""

from __future__ import annotations

import operator
from typing import Any

from ..dtypes import FLOAT64, as_dtype
from ..interop.operands import Wrapper, as_memory
from ..ufuncs.registry import built_in
from .conversion import cast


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

    def round(self, decimals: int = 0, out: Any = None) -> Any:
        """Round to `decimals` places, halves to even, by NumPy's steps: scale, `rint`, unscale."""
        dtype, decimals = self._form.dtype, operator.index(decimals)
        if dtype.is_integer and decimals >= 0:
            return built_in["copy"](self, out=out)
        if decimals == 0:
            return built_in["rint"](self, out=out)
        if dtype.kind == "b":
            raise TypeError("a bool array cannot be rounded to decimal places")
        steps = ("multiply", "divide") if decimals > 0 else ("divide", "multiply")
        scale, unscale = (built_in[name] for name in steps)
        factor = 10.0 ** min(abs(decimals), 308)
        result: Any = cast(self, FLOAT64 if dtype.is_integer else dtype.working)
        for part in (result.real, result.imag) if dtype.kind == "c" else (result,):
            scale(part, factor, out=part)
            unscale(built_in["rint"](part, out=part), factor, out=part)
        if dtype is not result._form.dtype:
            result = cast(result, dtype)
        return result if out is None else built_in["copy"](result, out=out)
