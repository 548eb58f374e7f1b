"""Checks that indices are in range. For those on a GPU this waits, unless their range is known."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import methodcaller
from typing import Any

from ..backends import get_device
from ..dtypes import DType
from ..expr import Value, select
from ..expr.reducer import Reducer, State
from ..graph.call import Call
from ..graph.deferring import at_once
from ..graph.ranges import is_within, within
from ..graph.scopes import graphs, thread
from ..interop.operands import Wrapper, new_form
from ..plan.cache import plans, remember
from ..plan.form import Form
from ..plan.operations import along_axes


def check_bounds(indices: Any, form: Form, length: int, axis: int, is_gather: bool = False) -> None:
    """Refuse an index outside `range(-length, length)`. A gather may fuse with what computes it."""
    if not form.size or (isinstance(indices, Wrapper) and is_within(indices, length)):
        return
    if graphs:
        graph = thread.graph if isinstance(indices, Wrapper) and not thread.tape else None
        if graph and is_gather and graph.may_run_ahead(indices._buffer):
            graph.run_ahead(ends := [indices.min(), indices.max()])
            at_once("the check of an index", _check_ends, *ends, length, axis, checks=True)
        else:
            at_once("the check of an index", _check, indices, form, length, axis, checks=True)
        within(indices, length)  # all that a replay's check would show
    else:
        _check(indices, form, length, axis)


def _check(indices: Any, form: Form, length: int, axis: int) -> None:
    if isinstance(indices, Wrapper) and is_within(indices, length):
        return
    if (reach := greatest(form, wraps=True)(indices) + 1) > length:
        _check_ends(index := _stray(indices, -length), index, length, axis)
    within(indices, reach)


def _check_ends(least: Any, most: Any, length: int, axis: int) -> None:
    index = int(least if int(least) < -length else most)
    if not -length <= index < length:
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")


def check_starts(name: str, indices: Any, form: Form, length: int) -> None:
    """Refuse an index outside `range(length)`."""
    if form.size and greatest(form, wraps=False)(indices) >= min(length, form.dtype.max + 1):
        index = _stray(indices, 0)
        raise IndexError(f"index {index} out-of-bounds in {name} [0, {length})")


def _stray(indices: Any, start: int) -> int:
    values = indices._contents("") if isinstance(indices, Wrapper) else indices
    return least if (least := int(values.min())) < start else int(values.max())


def greatest(form: Form, *, wraps: bool) -> Callable[[Any], int]:
    """A function that finds the greatest of some integers, taken as unsigned. If a negative one
    `wraps`, -1 counts as 0, -2 as 1, and so on."""
    if (call := plans.get(key := (greatest, form, wraps))) is None:
        reducer = _greatest(form.dtype, wraps and form.dtype.kind == "i")
        op = along_axes("the greatest index", reducer, form.axis_order, False)
        target = new_form(form.device, reducer.outputs[0], ())
        call = Call(op, get_device(form.device), [form], [target], present=[methodcaller("item")])
        remember(key, call)
    return call.run


@cache
def _greatest(dtype: DType, wraps: bool) -> Reducer:
    def leaf(x: Value) -> State:
        return ((select(x < 0, ~x, x) if wraps else x).bits,)

    def join(a: State, b: State) -> State:
        return (select(a[0] < b[0], b[0], a[0]),)

    return Reducer.of([dtype], leaf, join, list, merge=join)
