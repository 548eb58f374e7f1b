"""Checks that indices are in range. For those on a GPU this waits, unless their range is known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..backends import get_device
from ..graph.call import Call
from ..graph.deferring import at_once
from ..graph.ranges import CHECK, greatest_code, is_within, within
from ..graph.scopes import graphs, thread
from ..interop.operands import Wrapper, new_form
from ..plan.cache import plans, remember
from ..plan.form import Form
from ..plan.operations import along_axes
from .axiswise import Work, run

Bounded = tuple[Any, Form, int, int]
"""Indices, their form, the length of their axis, and its number."""


def check_bounds(*listed: Bounded) -> None:
    """Refuse an index outside `range(-length, length)`."""
    if not (unknown := [each for each in listed if _is_unknown(*each)]):
        return
    if not graphs:
        _check(*unknown)
        return
    graph = None if thread.tape else thread.graph
    buffers = [x._buffer for x, *_ in unknown if isinstance(x, Wrapper)]
    pending = [buffer for buffer in buffers if graph and buffer.graph is graph]
    if graph and pending and len(buffers) == len(unknown) and not graph.is_traced:
        # Only their extremes are needed, so the indices may yet fuse with what takes them.
        found = [
            run(Work(CHECK, greatest_code(f.dtype, True), tuple(sorted(f.axis_order))), [(x, f)])
            for x, f, *_ in unknown
        ]
        if all(map(graph.may_run_ahead, pending)):
            graph.run_ahead(found)
        axes, lengths = [each[1:] for each in unknown], [each[2] for each in unknown]
        at_once(CHECK, _check_found, found, axes, checks=True, lengths=lengths)
    else:
        for each in unknown:
            at_once(CHECK, _check_one, *each, checks=True)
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
    """The shortest axis that would do, from the `greatest_code` of indices that wrap."""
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
        reducer = greatest_code(form.dtype, wraps)
        op = along_axes("the greatest index", reducer, form.axis_order, False)
        target = new_form(form.device, reducer.outputs[0], ())
        call = remember(key, Call(op, get_device(form.device), [form], [target]))
    return call
