"""Checks a reduction, a scan or a fold, and makes its call."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..backends import device_for
from ..dtypes import BOOL, DType
from ..expr.reducer import LeftFold, Reducer
from ..graph.call import Call
from ..graph.resizing import Resized
from ..interop.operands import (
    PYTHON_BOOL,
    Wrapper,
    as_operand,
    check_writeable,
    form_of,
    new_form,
    wrap_result,
)
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import Map, along_axes
from ..plan.shapes import Shape, broadcast_shape
from ..reproducibility import is_reproducible

Operand = tuple[Any, Form]
"""An array or the bytes of a scalar, and its form."""


class Work(NamedTuple):
    """What to do along which axes."""

    name: str
    worker: Reducer | LeftFold
    axes: tuple[int, ...]
    keepdims: bool = False
    scans: bool = False
    in_index_order: bool = False
    """Whether the leaves of several axes go in C order, rather than as they lie in memory."""
    resizes: bool = False
    """Whether the same worker does for any number of leaves."""


def read_axes(axis: Any, ndim: int) -> tuple[int, ...]:
    """NumPy's `axis=`: None, an integer or a tuple of them. A 0-d array takes 0 and -1."""
    if axis is None:
        return tuple(range(ndim))
    if type(axis) is int and -ndim <= axis < ndim:
        return (axis % ndim,)
    listed = axis if isinstance(axis, tuple) else (axis,)
    if any(isinstance(number, bool | np.bool_) for number in listed):
        raise TypeError("an axis is an integer, not a bool")
    numbers = [operator.index(number) for number in listed]
    if ndim == 0 and listed is not axis and numbers[0] in (0, -1):
        return ()
    for number in numbers:
        if not -ndim <= number < ndim:
            raise np.exceptions.AxisError(number, ndim)
    axes = sorted({number % ndim for number in numbers})
    if len(axes) < len(numbers):
        raise ValueError("duplicate value in 'axis'")
    return tuple(axes)


def leaf_count(form: Form, axes: Sequence[int]) -> int:
    return math.prod(map(form.shape.__getitem__, axes))


def read_out(name: str, out: Any) -> tuple[Any, Form | None]:
    """The array given as `out=`, which NumPy wraps in a tuple, and its form."""
    if isinstance(out, tuple):
        if len(out) != 1:
            raise ValueError(f"{name}: out= must have 1 entry; got {len(out)}")
        (out,) = out
    if out is None or out is ...:
        return out, None
    check_writeable(name, out)
    return out, form_of(out)


def check_out_shape(name: str, target: Form | None, shape: Shape) -> None:
    if target and target.shape != shape:
        raise ValueError(f"{name}: out= has shape {target.shape}, but the result has {shape}")


def repeat_key(what: Hashable, array: Any, axis: Any, keepdims: Any) -> Hashable:
    """For a call on a `gumathpy.Array` with no other argument; or else None."""
    if isinstance(array, Wrapper) and (axis is None or type(axis) is int):
        return what, array._form, axis, bool(keepdims), is_reproducible()
    return None


def repeated(key: Any, array: Any) -> Any:
    """The result of the call with that `repeat_key`, if it or one of its structure is known."""
    if key is None:
        return None
    again = plans.get(key) or plans.get((key[0], array._form.structure, *key[2:]))
    return again and again(array)


def by_value(raw: bytes, dtype: DType) -> Operand:
    return raw, shared_form(IMMEDIATE, dtype, (), ())


def run(
    work: Work,
    operands: Sequence[Operand],
    out: Any = None,
    key: Any = None,
    extras: Callable[[Form], Sequence[Any]] | None = None,
) -> Any:
    """Run `work` on its inputs and extras. `out` has been through `read_out`.

    If `work.resizes` but its extras depend on the first input's form, `extras` gives them.
    """
    inputs, forms = zip(*operands)
    constants = inputs[1:] if key else ()
    output, target = (None, None) if out is None or out is ... else as_operand(out)
    work = work._replace(in_index_order=True) if is_reproducible() else work
    if (call := plans.get((work, forms, target))) is None:
        general = None if out is not None else (work, *[form.structure for form in forms])
        if (resized := plans.get(general)) and (result := resized.run(*inputs)) is not None:
            return result
        call = remember((work, forms, target), axis_call(work, forms, target))
        if general and None not in general and Resized.suits(call):
            resized = plans.setdefault(general, Resized(call, has_out=False))
            if key and work.resizes:
                plans[key[0], forms[0].structure, *key[2:]] = lambda x: resized.run(
                    x, *(extras(x._form) if extras else constants)
                )
    if target:
        call.run_into(inputs, [output])
        return out
    if key:
        remember(key, lambda array: call.run(array, *constants))
    result = call.run(*inputs)
    return np.asarray(result) if out is ... and isinstance(result, np.generic) else result


def axis_call(work: Work, sources: Sequence[Form], target: Form | None) -> Call:
    first, worker = sources[0], work.worker
    for form in sources[1:]:
        if broadcast_shape([first.shape, form.shape]) != first.shape:
            raise ValueError(
                f"{work.name}: an operand of shape {form.shape} could not be broadcast "
                f"to the input's {first.shape}"
            )
    gone = () if work.scans else work.axes
    kept = [a for a in range(len(first.shape)) if work.keepdims or a not in gone]
    shape = tuple(1 if axis in gone else first.shape[axis] for axis in kept)
    check_out_shape(work.name, target, shape)
    device, present = device_for(work.name, sources, [target] if target else []), None
    if target is None:
        order = [kept.index(axis) for axis in first.axis_order if axis in kept]
        target, present = wrap_result(
            new_form(device.name, worker.outputs[0], shape, order), sources
        )
    if first.size or not target.size:
        axes = work.axes if work.in_index_order else [a for a in first.axis_order if a in work.axes]
        op = along_axes(work.name, worker, tuple(axes), work.scans)
        return Call(op, device, sources, [target], present=[present])
    assert isinstance(worker, Reducer)
    skipped = len(worker.inputs)
    return Call(
        _of_nothing(worker),
        device,
        [PYTHON_BOOL, *sources[skipped:]],
        [target],
        arrange=lambda operands, outputs: [b"\0", *operands[skipped:]],
        present=[present],
    )


@lru_cache(maxsize=256)
def _of_nothing(reducer: Reducer) -> Map:
    """A kernel needs an input, so this has one before the extras."""
    body = reducer.of_nothing.body
    return Map(
        "an empty reduction", lambda _, *x: body(*x), (BOOL, *reducer.extras), reducer.outputs
    )
