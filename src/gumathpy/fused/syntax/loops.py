"""Makes a `Repeat` node of a loop's body.

The body is traced again until the types of its variables, and the arrays that it writes to, settle.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...array import Array
from ...expr.graph import Trips
from ...plan.buffers import Buffer
from ...plan.nodes import EMPTY
from ..errors import untraceable
from ..serial.nodes import VARIABLE, Repeat
from ..trace import Trace
from .frames import Frame, Unset, Variables
from .values import (
    Mismatch,
    as_type,
    held_as,
    holds_traced,
    is_same,
    leaves,
    mapped,
    presented,
    promoted,
    type_of,
)

Body = Callable[[], tuple[Array, Variables, Trips]]
"""Runs once. It gives whether to go round again, the variables, and what is known of the trips."""


def repeat(frame: Frame, enters: Array, names: Sequence[str], body: Body) -> None:
    """Leaves `frame` as it is after the loop, in which `names` may be assigned."""
    trace, before, outer = frame.trace, frame.variables, frame.trace.active
    trace.is_serial = True
    enters = enters.copy() if outer is None else outer & enters
    types: dict[str, Any] = {}
    for name in names:
        if name in before and not isinstance(kind := _type(before[name]), Unset):
            types |= {name: kind} if not any(each.shape for each in leaves(kind)) else {}
    buffers: dict[Buffer, None] = {}
    while True:
        mark = trace.mark()
        carried = {name: kind for name, kind in types.items() if not isinstance(kind, Unset)}
        initial = [enters]
        for name, kind in carried.items():
            initial += leaves(_filled(trace, before, name, kind))
        first = len(trace.nodes)
        variables = [
            trace.new(VARIABLE, (trace.read(x, x._form),), x._form.dtype, x.shape) for x in initial
        ]
        for buffer in buffers:
            layout = trace.nodes[buffer.value][2]
            trace.writes.append((buffer, buffer.value))
            buffer.value = trace.add(VARIABLE, ((buffer.value, 0, layout),), layout)
        numbers, written = tuple(range(first, len(trace.nodes))), len(trace.writes)
        frame.variables = start = before | types | _presented(carried, variables[1:])
        trace.active, trace.depth = None, trace.depth + 1
        with frame.keeping_containers():
            again, after, trips = body()
        trace.active = None
        changed = (each for each, _ in trace.writes[written:] if trace.births[each] < mark.nodes)
        found = _settled(types, before, start, after), buffers | dict.fromkeys(changed)
        if found == (types, buffers):
            break
        types, buffers = found
        trace.undo(mark)
    _check_aliases(trace, before, carried, written, variables[1:])
    following = [again.copy()]
    for name, kind in carried.items():
        following += leaves(_filled(trace, start | after, name, kind))
    nexts = tuple([x._buffer.value for x in following] + [buffer.value for buffer in buffers])
    op = Repeat("loop", numbers, nexts, trips if outer is None else Trips(trips.most))
    outputs = [trace.add(op, (), trace.nodes[i][2], k) for k, i in enumerate(numbers)]
    for buffer, value in zip(buffers, outputs[len(initial) :]):
        trace.writes.append((buffer, buffer.value))
        buffer.value = value
    finals = [trace.array(value, x._form) for value, x in zip(outputs[1:], initial[1:])]
    frame.variables = after | before | types | _presented(carried, finals)
    trace.active, trace.depth = outer, trace.depth - 1


def _type(value: Any) -> Any:
    try:
        return value if isinstance(value, Unset) else mapped(type_of, value)
    except Mismatch as mismatch:
        return Unset(f"changes in a loop, and {mismatch}")


def _settled(types: Variables, before: Variables, start: Variables, after: Variables) -> Variables:
    """The type of each variable that the body changes: the promotion of all that it gets."""
    settled = dict(types)
    for name, value in after.items():
        if name in start and is_same(start[name], value):
            continue
        kind = _type(value)
        old = types.get(name, _type(before[name]) if _is_set(before, name) else kind)
        if isinstance(kind, Unset) and name not in before and not holds_traced(value):
            continue
        try:
            unset = [each for each in (old, kind) if isinstance(each, Unset)]
            settled[name] = unset[0] if unset else mapped(promoted, old, kind)
        except Mismatch as mismatch:
            settled[name] = Unset(f"changes in a loop, and {mismatch}")
    return settled


def _is_set(variables: Variables, name: str) -> bool:
    return name in variables and not isinstance(variables[name], Unset)


def _filled(trace: Trace, variables: Variables, name: str, kind: Any) -> Any:
    """New arrays of a variable's values."""
    if not _is_set(variables, name):
        return mapped(lambda each: trace.new(EMPTY, (), held_as(each.dtype), each.shape), kind)
    return mapped(lambda each, x: as_type(x, each).copy(), kind, variables[name])


def _presented(types: Variables, arrays: Sequence[Any]) -> Variables:
    rest = iter(arrays)
    return {name: mapped(lambda t: presented(next(rest), t), kind) for name, kind in types.items()}


def _check_aliases(
    trace: Trace, before: Variables, carried: Variables, written: int, variables: Sequence[Array]
) -> None:
    """A variable that a loop assigns holds a copy, so a write through it reaches no other name."""
    others = [x for name, x in before.items() if name not in carried]
    shared = {x._buffer for x in leaves(others) if isinstance(x, Array)} | set(trace.stored)
    changed, rest = {buffer for buffer, _ in trace.writes[written:]}, iter(variables)
    for name, kind in carried.items():
        is_written = any([next(rest)._buffer in changed for _ in leaves(kind)])
        old = [x._buffer for x in leaves(before.get(name)) if isinstance(x, Array)]
        if is_written and shared.intersection(old):
            raise untraceable(
                f"a write through {name!r}, which a loop assigns and which another name shares",
                "start it from a copy, or index one array",
            )
