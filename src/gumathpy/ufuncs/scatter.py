"""`x[key] = y` and `at`: updates of the elements that indices pick, with duplicates in order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from ..backends import device_for
from ..dtypes import BOOL, INT64, DType
from ..expr import Element, Value, cast, select, trace
from ..graph.call import Call
from ..graph.ranges import WORD, word
from ..interop.operands import Wrapper, as_operand, new_form
from ..plan.cache import plans, remember
from ..plan.device import Device, Kernel
from ..plan.form import Form, shared_form
from ..plan.indexing import Duplicates, Scatter
from ..plan.operations import CallOut, Map
from ..plan.shapes import broadcast_shape
from ..typetable import TABLE, Function, TypeSignature
from .axiswise import Operand, by_value
from .gather import axis_types, index_forms, located, with_axes
from .indices import Selection, pick

NO_VALUE = by_value(b"\0", BOOL)
"""The second operand of a unary function."""


def assign(target: Wrapper, key: Any, values: Wrapper) -> None:
    """`target[key] = values`, of the same dtype. Of duplicate indices the last one wins."""
    scatter = _assigning(target._form.dtype)
    _scatter(None, scatter, (target, target._form), key, (values, values._form))


def update(
    function: Function, sig: TypeSignature, target: Operand, key: Any, values: Operand
) -> None:
    """`function.at`."""
    scatter = _updating(function, sig, target[1].dtype, values[1].dtype)
    _scatter(function, scatter, target, key, values)


def repeated(function: Function | None, target: Any, key: Any, values: Any) -> bool:
    """Do an `update`, or with None an `assign`, if one has been done on operands of these forms."""
    if not (isinstance(target, Wrapper) and type(key) is type(target)):
        return False
    if type(values) is type(target):
        given = values._form
    elif function and not function.check_scalar and _is_plain_number(values):
        values, given = as_operand(values)
    else:
        return False
    if run := plans.get((repeated, function, target._form, key._form, given)):
        run(target, (key,), values)
    return run is not None


def _is_plain_number(x: Any) -> bool:
    return type(x) is float or (type(x) is int and INT64.min <= x <= INT64.max)


def _scatter(
    function: Function | None, scatter: Scatter, target: Operand, key: Any, values: Operand
) -> None:
    (x, form), (y, given) = target, values
    selection, indices = pick(form, key)
    if (run := plans.get(entry := (scatter, selection, given))) is None:
        name = f"{function.name}.at" if function else "assignment"
        run = remember(entry, _planned(name, scatter, form, selection, given))
        if isinstance(key, Wrapper) and key._form.dtype is not BOOL:
            remember((repeated, function, form, key._form, given), run)
    run(x, indices, y)


def _planned(
    name: str, scatter: Scatter, form: Form, selection: Selection, given: Form
) -> Callable[..., None]:
    """The target is seen as a vector of cells. Several index arrays are first made into one."""
    shape, first, picked, indices = (
        selection.shape,
        selection.first,
        selection.picked,
        selection.indices,
    )
    device = device_for(name, [given, *(index.form for index in indices)], [form])
    if broadcast_shape([shape, given.shape]) != shape:
        subject = "shape mismatch: a value" if name == "assignment" else f"{name}: an operand"
        raise ValueError(
            f"{subject} of shape {given.shape} could not be broadcast to the selection's {shape}"
        )
    if 0 in shape or not form.size:
        return lambda target, operands, values: selection.check(operands)

    numbering = None
    if len(indices) == 1:
        (index, cells, unit, _), lowest = indices[0], 0
    else:
        unit = math.gcd(*(each.stride for each in indices)) or form.dtype.itemsize
        reaches = [(each.length - 1) * each.stride for each in indices]
        lowest, cells = sum(min(n, 0) for n in reaches), sum(map(abs, reaches)) // unit + 1
        index = new_form(device.name, INT64, picked).held_by(Wrapper._public)
        op = _numbering(tuple(each.form.dtype for each in indices))
        numbering = Call(op, device, [WORD, *index_forms(selection)], [index])

    origin, after = selection.origin + lowest, first + len(picked)
    block, steps = shape[:first] + shape[after:], given.strides_for(len(shape))
    steps = steps[first:after] + steps[:first] + steps[after:]
    source = shared_form(given.device, given.dtype, picked + block, steps, given.misalignment)
    view = shared_form(
        form.device,
        form.dtype,
        (cells, *block),
        (unit, *selection.strides[:first], *selection.strides[after:]),
        (form.misalignment + origin) % device.alignment,
        form.container,
    )
    scatter = scatter._replace(duplicates=Duplicates.NONE) if selection.is_distinct else scatter
    call = Call(_scattering(name, scatter), device, [index, source], [view])

    def run(target: Any, operands: Any, values: Any) -> None:
        selection.check(operands)
        if numbering:
            operands = [numbering.run(word(-lowest // unit), *with_axes(selection, operands, unit))]
        if isinstance(target, Wrapper):
            target = target._at(target._buffer, target._offset + origin, view)
        else:
            target = device.view(target, view.dtype, view.shape, view.strides, origin)
        call.run_into((operands[0], values), (target,))

    return run


@lru_cache(maxsize=1024)
def _scattering(name: str, scatter: Scatter) -> CallOut:
    def bind(device: Device, forms: Sequence[Form]) -> Kernel:
        return device.indexer().scatter(scatter, forms)

    return CallOut(name, bind, True, scatter, is_total=not scatter.update.is_partial)


@lru_cache(maxsize=256)
def _numbering(indices: tuple[DType, ...]) -> Map:
    def body(start: Value, *axes: Value) -> list[Element]:
        cell, present = located(start, axes)
        return [select(present, cell, INT64.max)]

    return Map("the cells of an index", body, (INT64, *axis_types(indices)), (INT64,))


@lru_cache(maxsize=64)
def _assigning(dtype: DType) -> Scatter:
    return Scatter(trace(lambda old, new: [new], [dtype, dtype]), Duplicates.LAST_WINS)


@lru_cache(maxsize=1024)
def _updating(function: Function, sig: TypeSignature, target: DType, other: DType) -> Scatter:
    def body(*operands: Element) -> list[Element]:
        return [cast(sig.compute(*operands[: function.nin])[0], target)]

    (result,), duplicates = sig.output_types, Duplicates.IN_ORDER
    if function in (TABLE["add"], TABLE["subtract"]) and target.is_integer and result.is_integer:
        duplicates = Duplicates.ADD
    elif result is target and target.kind in function.any_order:
        is_lattice = function.keeps or function in (TABLE["bitwise_and"], TABLE["bitwise_or"])
        duplicates = Duplicates.IDEMPOTENT if is_lattice else duplicates
    return Scatter(trace(body, [target, other]), duplicates, (function, sig))
