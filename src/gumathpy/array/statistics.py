"""Means, spreads, counts and the positions of extremes, with NumPy's arguments."""

from __future__ import annotations

import operator
from struct import Struct
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, INT32, INT64, DType
from ..graph.ranges import within
from ..graph.repeating import require
from ..interop.operands import as_operand
from ..maths import statistics
from ..plan.form import IMMEDIATE, Form
from ..plan.shapes import dense_strides
from ..ufuncs.axiswise import (
    Operand,
    Work,
    by_value,
    check_out_shape,
    leaf_count,
    read_axes,
    read_out,
    repeat_key,
    repeated,
    run,
)
from ..ufuncs.methods import ABSENT, read_mask
from ..ufuncs.registry import built_in
from .reductions import Function, like_numpy

_as_bytes = Struct("d").pack


def _number(value: Any) -> Operand:
    if isinstance(value, int | float | np.integer | np.floating):
        return by_value(_as_bytes(float(value)), FLOAT64)
    return as_operand(built_in["copy"](value, dtype=FLOAT64))


def _counter(count: int) -> DType:
    return INT32 if count <= INT32.max else INT64


def _mean(theirs: Function, *, skips_nan: bool = False) -> Function:
    name = theirs.__name__

    @like_numpy(theirs)
    def mean(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        *,
        where: Any = True,
    ) -> Any:
        """As NumPy's. 16-bit floats are summed as float32, so the sum does not overflow."""
        is_plain = dtype is None and out is None and where is True
        key = repeat_key(name, a, axis, keepdims) if is_plain else None
        if (result := repeated(key, a)) is not None:
            return result
        _, form = operand = as_operand(a)
        axes, masks = read_axes(axis, len(form.shape)), read_mask(name, where)
        (out, target), own = read_out(name, out), statistics.mean_type(form.dtype, dtype)
        reducer = statistics.mean(
            form.dtype,
            own,
            target.dtype if target else own,
            masked=bool(masks),
            skips_nan=skips_nan,
        )
        operands = [operand, *masks, _number(leaf_count(form, axes))]
        work = Work(name, reducer, axes, bool(keepdims), resizes=True)
        return run(work, operands, out, key, lambda other: [_as_bytes(leaf_count(other, axes))])

    return mean


def _spread(
    theirs: Function, average: Function, *, root: bool, skips_nan: bool = False
) -> Function:
    name = theirs.__name__

    @like_numpy(theirs)
    def spread(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
        correction: Any = ABSENT,
    ) -> Any:
        """As NumPy's: the mean, then the squares about it, with no array of the input's size."""
        if correction is not ABSENT:
            if ddof != 0:
                raise ValueError(f"{name} takes ddof= or correction=, not both")
            ddof = correction
        _, form = operand = as_operand(a)
        axes, masks = read_axes(axis, len(form.shape)), read_mask(name, where)
        out, target = read_out(name, out)
        working, own = statistics.variance_types(form.dtype, dtype)
        if of_own_mean := mean is None:
            mean = average(a, axes, working, keepdims=True, where=where)
        centre = as_operand(mean)
        reducer = statistics.variance(
            form.dtype,
            centre[1].dtype,
            working,
            target.dtype if target else own,
            masked=bool(masks),
            skips_nan=skips_nan,
            root=root,
            of_own_mean=of_own_mean,
        )
        operands = [operand, centre, *masks, _number(leaf_count(form, axes)), _number(ddof)]
        return run(Work(name, reducer, axes, bool(keepdims)), operands, out)

    return spread


def _position(theirs: Function, *, greatest: bool, skips_nan: bool = False) -> Function:
    name = theirs.__name__

    @like_numpy(theirs)
    def position(a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Any:
        """As NumPy's: the first index wins a tie, and the first NaN beats every number."""
        key = repeat_key(name, a, axis, keepdims) if out is None and not skips_nan else None
        if (result := repeated(key, a)) is not None:
            return within(result, a._form.size if axis is None else (a._form.shape or (1,))[axis])
        _, form = operand = as_operand(a)
        axes = read_axes(axis if axis is None else operator.index(axis), len(form.shape))
        out, target = read_out(name, out)
        if target and not target.dtype.is_integer:
            raise TypeError(f"{name}: out= must hold integers; got {target.dtype}")
        if (length := leaf_count(form, axes)) == 0:
            raise ValueError(f"attempt to get {name} of an empty sequence")
        checked, index = skips_nan and form.dtype.kind in "fc", _counter(length)
        terms = _flat_index_terms(form, index) if len(axes) > 1 else []
        stored = target.dtype if target and not checked else INT64
        reducer = statistics.position(
            form.dtype, index, stored, greatest=greatest, skips_nan=checked, terms=len(terms)
        )
        work = Work(
            name, reducer, axes, bool(keepdims), in_index_order=not terms, resizes=index is INT32
        )
        result = run(work, [operand, *terms], None if checked else out, None if terms else key)
        if not checked:
            return result if target else within(result, length)
        check_out_shape(name, target, result.shape)
        require(result >= 0, ValueError, "All-NaN slice encountered")
        return built_in["copy"](result, out=out, casting="unsafe") if target else result

    return position


def _flat_index_terms(form: Form, index: DType) -> list[Operand]:
    """The flat index, as an operand, if memory is not in its order.

    With it the array can be read as it lies.
    """
    long = [axis for axis in form.axis_order if form.shape[axis] > 1]
    if long == sorted(long):
        return []
    return [(0, Form(IMMEDIATE, index, form.shape, dense_strides(form.shape, 1), counts=True))]


@like_numpy(np.ptp)
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Any:
    """The maximum less the minimum, in one pass."""
    _, form = operand = as_operand(a)
    axes, (out, target) = read_axes(axis, len(form.shape)), read_out("ptp", out)
    if leaf_count(form, axes) == 0:
        raise ValueError("zero-size array to reduction operation maximum which has no identity")
    reducer = statistics.peak_to_peak(form.dtype, (target or form).dtype)
    return run(Work("ptp", reducer, axes, bool(keepdims)), [operand], out)


@like_numpy(np.count_nonzero)
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """How many elements are not zero."""
    _, form = operand = as_operand(a)
    axes = read_axes(axis, len(form.shape))
    reducer = statistics.nonzero_count(form.dtype, _counter(leaf_count(form, axes)))
    return run(Work("count_nonzero", reducer, axes, bool(keepdims)), [operand])


mean = _mean(np.mean)
var = _spread(np.var, mean, root=False)
std = _spread(np.std, mean, root=True)
argmax = _position(np.argmax, greatest=True)
argmin = _position(np.argmin, greatest=False)

_nanmean = _mean(np.nanmean, skips_nan=True)
_spread(np.nanvar, _nanmean, root=False, skips_nan=True)
_spread(np.nanstd, _nanmean, root=True, skips_nan=True)
_position(np.nanargmax, greatest=True, skips_nan=True)
_position(np.nanargmin, greatest=False, skips_nan=True)
