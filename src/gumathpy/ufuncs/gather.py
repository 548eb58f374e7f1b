"""Gets the elements that integer arrays and masks pick."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..backends import device_for
from ..dtypes import BOOL, INT64, DType
from ..expr import Complex, Element, Value, constant, load
from ..expr.effects import Failure, after, check
from ..graph.call import Call
from ..graph.deferring import moved
from ..graph.ranges import WORD, is_within, position, within, word
from ..graph.scopes import graphs, settle, thread
from ..interop.operands import Wrapper, new_form
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import Map
from .bounds import check_bounds
from .indices import Selection, pick
from .masks import masking


def gather(array: Wrapper, key: Any) -> Any:
    """`array[key]`, as a new array: a map that loads.

    If `key` is one `Array`, then under `(gather, array._form, key._form)` `plans` may have a
    function of the two that does the same, so long as no scope is open.
    """
    form = array._form
    is_beside = isinstance(key, Wrapper) and key._form.device == form.device
    is_beside = is_beside and not (graphs and thread.tape)
    is_mask = is_beside and key._form.dtype is BOOL and key._form.shape == form.shape != ()
    if is_mask and (not graphs or _settled(array, key)):
        again = plans.get(name := (gather, form, key._form))
        return (again or remember(name, masking(form, key._form)))(array, key)
    selection, indices = pick(form, key)
    if (call := plans.get((gather, selection))) is None:
        device = device_for("indexing", [form, *(index.form for index in selection.indices)])
        if form.device != device.name:
            return gather(moved(array, device), key)
        call = remember((gather, selection), _call(form, selection))
        if is_beside and not graphs and key._form.dtype is not BOOL:
            remember((gather, form, key._form), _repeater(form, call, selection))
    selection.check(indices)
    start = array._at(array._buffer, array._offset + selection.origin, form)
    return call.run(start, *with_axes(selection, indices))


def _settled(array: Wrapper, mask: Wrapper) -> bool:
    """Compute both, unless the gather must be recorded: a constant mask does not stop a replay."""
    mask._contents("its shape depends on a mask")
    if (graph := thread.graph) and (graph.is_traced or graph.is_replayed):
        return False
    settle(array._buffer, writes=False)
    return True


def _repeater(source: Form, call: Call, selection: Selection) -> Callable[[Wrapper, Wrapper], Any]:
    """Indices of unknown range are checked by the gather itself, which spares a pass over them."""
    ((form, length, stride, _),) = selection.indices
    words, checking = (word(length), word(stride)), _call(source, selection, checks=True)
    is_empty = 0 in selection.shape

    def again(array: Wrapper, indices: Wrapper) -> Any:
        if not is_empty and not is_within(indices, length):
            with suppress(IndexError):
                result = checking.run(array, indices, *words)
                within(indices, length)
                return result
        check_bounds((indices, form, length, 0))  # this names the index
        return call.run(array, indices, *words)

    return again


def _call(form: Form, selection: Selection, *, checks: bool = False) -> Call:
    shape = selection.shape
    device = device_for("indexing", [form])
    blocks = shared_form(IMMEDIATE, INT64, shape, selection.strides, 0, None, False, True)
    forms = [blocks, *index_forms(selection, len(shape) - selection.first - len(selection.picked))]
    steps = form.misalignment, *form.strides_for(len(form.shape))
    aligned = math.gcd(*steps) % form.dtype.part.itemsize == 0
    op = _gathering(
        form.dtype, tuple(index.form.dtype for index in selection.indices), aligned, checks
    )
    return Call(
        op, device, forms, [new_form(device.name, form.dtype, shape).held_by(form.container)]
    )


def index_forms(selection: Selection, later: int = 0) -> list[Form]:
    """The forms of what `with_axes` gives. The indices get so many `later` axes."""
    forms = []
    for own, *_ in selection.indices:
        shape, strides = own.shape + (1,) * later, own.strides + (0,) * later
        forms += [shared_form(own.device, own.dtype, shape, strides, own.misalignment), WORD, WORD]
    return forms


def with_axes(selection: Selection, indices: Sequence[Any], unit: int = 1) -> list[Any]:
    """Each index array, then its axis's length, then its stride in `unit`s."""
    return [
        each
        for x, (_, length, stride, _) in zip(indices, selection.indices)
        for each in (x, word(length), word(stride // unit))
    ]


def located(start: Value, axes: Sequence[Value]) -> tuple[Value, Value]:
    """`start`, moved by what `with_axes` gives; and whether every index is in range."""
    present = constant(True, BOOL)
    for index, length, stride in zip(axes[::3], axes[1::3], axes[2::3]):
        # The indices have been checked, but spare lanes and racing threads hold anything.
        place, is_inside = position(index, length)
        present, start = present & is_inside, start + place * stride
    return start, present


def axis_types(indices: Sequence[DType]) -> tuple[DType, ...]:
    return tuple(each for index in indices for each in (index, INT64, INT64))


@lru_cache(maxsize=256)
def _gathering(dtype: DType, indices: tuple[DType, ...], aligned: bool, checks: bool) -> Map:
    """Its inputs: the block's address, then each index with its axis's length and stride."""

    def body(address: Value, *axes: Value) -> list[Element]:
        address, present = located(address, axes)
        element = load(address, present, dtype, aligned=aligned)
        if checks:
            token = check(~present, Failure(IndexError, (), ""))
            first = after(token, element.real if isinstance(element, Complex) else element)
            element = Complex(first, element.imag) if isinstance(element, Complex) else first
        return [element]

    return Map("gather", body, (INT64, *axis_types(indices)), (dtype,))
