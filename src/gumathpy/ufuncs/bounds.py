"""Checks that indices are in range. For those on a GPU this waits, unless their range is known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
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
from .axiswise import Work, run

_CHECK = "the check of an index"

Bounded = tuple[Any, Form, int, int]
"""Indices, their form, the length of their axis, and its number."""


def check_bounds(*listed: Bounded, is_gather: bool = False) -> None:
    """Refuse an index outside `range(-length, length)`. A gather may fuse with what computes it."""
    if not (unknown := [each for each in listed if _is_unknown(*each)]):
        return
    if not graphs:
        _check(*unknown)
        return
    graph = None if thread.tape else thread.graph
    pending = [x._buffer if isinstance(x, Wrapper) else None for x, *_ in unknown]
    if graph and is_gather and all(x and graph.may_run_ahead(x) for x in pending):
        works = [
            Work(_CHECK, _greatest(f.dtype, True), tuple(sorted(f.axis_order)))
            for _, f, *_ in unknown
        ]
        graph.run_ahead(found := [run(work, [each[:2]]) for work, each in zip(works, unknown)])
        at_once(_CHECK, _check_found, found, [each[1:] for each in unknown], checks=True)
    else:
        for each in unknown:
            at_once(_CHECK, _check_one, *each, checks=True)
    for x, _, length, _ in unknown:
        within(x, length)  # all that a replay's check would show


def _is_unknown(indices: Any, form: Form, length: int, _: int) -> bool:
    return bool(form.size) and not (isinstance(indices, Wrapper) and is_within(indices, length))


def _check_one(*bounded: Any) -> None:
    if _is_unknown(*bounded):
        _check(bounded)


def _check(*listed: Bounded) -> None:
    """All the kernels are launched before the first is waited for."""
    found = [_finding(form, True).run(x) for x, form, *_ in listed]
    for each, number in zip(listed, found):
        within(each[0], _reach(number.item(), *each[1:]))


def _check_found(found: Sequence[Any], axes: Sequence[tuple[Form, int, int]]) -> None:
    for number, axis in zip(found, axes):
        _reach(number.item(), *axis)


def _reach(number: int, form: Form, length: int, axis: int) -> int:
    """The shortest axis that would do, from what `_greatest` gives if a negative index wraps."""
    most, is_negative = divmod(number, 2) if form.dtype.kind == "i" else (number, 0)
    if most >= length:
        index = ~most if is_negative else most
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")
    return most + 1


def check_starts(name: str, indices: Any, form: Form, length: int) -> None:
    """Refuse an index outside `range(length)`."""
    if form.size and (index := greatest(indices, form)) >= min(length, form.dtype.max + 1):
        index -= (index > form.dtype.max) << form.dtype.bits
        raise IndexError(f"index {index} out-of-bounds in {name} [0, {length})")


def greatest(integers: Any, form: Form) -> int:
    """The greatest of some integers, taken as unsigned."""
    return int(_finding(form, False).run(integers).item())


def _finding(form: Form, wraps: bool) -> Call:
    if (call := plans.get(key := (greatest, form, wraps))) is None:
        reducer = _greatest(form.dtype, wraps)
        op = along_axes("the greatest index", reducer, form.axis_order, False)
        target = new_form(form.device, reducer.outputs[0], ())
        call = remember(key, Call(op, get_device(form.device), [form], [target]))
    return call


@cache
def _greatest(dtype: DType, wraps: bool) -> Reducer:
    """If a negative integer `wraps`, then 0, -1, 1, -2 and so on count as 0, 1, 2, 3."""

    def leaf(x: Value) -> State:
        return ((select(x < 0, ~(x + x), x + x) if wraps and dtype.kind == "i" else x).bits,)

    def join(a: State, b: State) -> State:
        return (select(a[0] < b[0], b[0], a[0]),)

    return Reducer.of([dtype], leaf, join, list, merge=join)
