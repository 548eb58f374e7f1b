"""Sums, products, extremes and their running forms, under NumPy's names and with its arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..dtypes import requested_dtype
from ..interop.operands import Wrapper, as_operand, new_form
from ..maths.reducers import reduction_signature
from ..typetable import TABLE
from ..ufuncs import methods
from ..ufuncs.axiswise import check_out_shape, read_axes, read_out
from ..ufuncs.methods import ABSENT
from .conversion import assign, wrapped
from .registry import implements
from .views import indexed

Function = Callable[..., Any]


def like_numpy(theirs: Function, *aliases: Function) -> Callable[[Function], Function]:
    """Register an implementation under NumPy's name for it."""

    def register(ours: Function) -> Function:
        ours.__name__ = ours.__qualname__ = theirs.__name__
        return implements(theirs, *aliases)(ours)

    return register


def _total(theirs: Function, name: str, *, skips_nan: bool = False) -> Function:
    @like_numpy(theirs)
    def total(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = ABSENT,
        where: Any = True,
    ) -> Any:
        """As NumPy's, joining adjacent pairs level by level; 16-bit floats, as float32."""
        arguments = axis, dtype, out, keepdims, initial, where
        return methods.reduce(TABLE[name], a, *arguments, skips_nan=skips_nan)

    return total


def _extreme(theirs: Function, name: str, *aliases: Function) -> Function:
    @like_numpy(theirs, *aliases)
    def extreme(
        a: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = ABSENT,
        where: Any = True,
    ) -> Any:
        """As NumPy's, with -0 below +0."""
        return methods.reduce(TABLE[name], a, axis, None, out, keepdims, initial, where)

    return extreme


def _truth(theirs: Function, name: str) -> Function:
    @like_numpy(theirs)
    def truth(
        a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
    ) -> Any:
        """As NumPy's."""
        return methods.reduce(TABLE[name], a, axis, bool, out, keepdims, ABSENT, where)

    return truth


def _running(theirs: Function, name: str, *, skips_nan: bool = False) -> Function:
    @like_numpy(theirs)
    def running(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
        """As NumPy's. Each value has the bits of the reduction up to there."""
        if axis is None and getattr(a, "ndim", None) == 1:
            axis = 0
        elif axis is None or np.ndim(a) == 0:
            a, axis = np.reshape(a, -1), 0 if axis is None else axis
        return methods.accumulate(TABLE[name], a, axis, dtype, out, skips_nan=skips_nan)

    return running


def _cumulative(theirs: Function, name: str) -> None:
    @like_numpy(theirs)
    def cumulative(
        x: Any,
        /,
        *,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        include_initial: bool = False,
    ) -> Any:
        function, x = TABLE[name], np.reshape(x, np.shape(x) or 1)
        if axis is None and x.ndim > 1:
            raise ValueError(f"{theirs.__name__} needs axis= for more than one dimension")
        if not include_initial:
            return methods.accumulate(function, x, axis, dtype, out)
        (number,), form = read_axes(axis, x.ndim), as_operand(x)[1]
        shape = tuple(extent + (i == number) for i, extent in enumerate(form.shape))
        out, target = read_out(theirs.__name__, out)
        check_out_shape(theirs.__name__, target, shape)
        if target is None:
            sig = reduction_signature(
                function, form.dtype, None if dtype is None else requested_dtype(dtype), None
            )
            target = new_form(form.device, sig.output_types[0], shape)
            out = type(x)._empty(target)
        result = out if isinstance(out, Wrapper) else wrapped(type(x), out)
        before = (slice(None),) * number
        methods.accumulate(function, x, number, dtype, indexed(result, (*before, slice(1, None))))
        assign(indexed(result, (*before, 0)), function.identity)
        return out


sum = _total(np.sum, "add")
prod = _total(np.prod, "multiply")
max = _extreme(np.max, "maximum", np.amax)
min = _extreme(np.min, "minimum", np.amin)
any = _truth(np.any, "logical_or")
all = _truth(np.all, "logical_and")
cumsum = _running(np.cumsum, "add")
cumprod = _running(np.cumprod, "multiply")

_total(np.nansum, "add", skips_nan=True)
_total(np.nanprod, "multiply", skips_nan=True)
_extreme(np.nanmax, "fmax")
_extreme(np.nanmin, "fmin")
_running(np.nancumsum, "add", skips_nan=True)
_running(np.nancumprod, "multiply", skips_nan=True)
_cumulative(np.cumulative_sum, "add")
_cumulative(np.cumulative_prod, "multiply")
