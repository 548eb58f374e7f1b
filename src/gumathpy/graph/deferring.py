"""What becomes of a call while some scope is open: it is recorded, or else runs after what must."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from ..backends import HOST
from ..nests import leaves
from ..plan.buffers import Buffer
from ..plan.device import Device
from ..plan.form import IMMEDIATE, Form
from ..plan.nodes import EMPTY, NOWHERE, Read
from ..plan.operations import CallOut, Subgraph, copying
from .pending import Graph
from .scopes import graphs, recording_into, settle, thread
from .transfers import (
    by_value,
    compact,
    dense_like,
    immediate,
    is_one_value,
    moving,
    spread,
    transfer,
)
from .wrapper import Wrapper, arrays_among, foreign

if TYPE_CHECKING:
    from .call import Call

A = TypeVar("A", bound=Wrapper)


def defer(call: Call, inputs: list[Any], outputs: Sequence[Any]) -> list[Any]:
    """See `Call.run_into`."""
    if tape := thread.tape:
        return cast(list[Any], tape.call(call, inputs, outputs))
    graph: Graph | None = thread.graph
    if not any(form.size for form in call.targets):
        return call.without_elements(outputs)
    for x, form in zip(inputs, call.sources):
        if form.device != IMMEDIATE and not isinstance(x, Wrapper):
            settle(foreign(x, form), writes=False)
    if graph is None or not _can_wait(call, inputs, outputs):
        for x, form in zip(outputs, call.targets):
            if x is not None and not isinstance(x, Wrapper):
                settle(foreign(x, form), writes=True)
        made: list[Any] = at_once(
            call.op.name,
            _run_now,
            call,
            inputs,
            outputs,
            writes=[x for x in outputs if x is not None],
        )
        return made
    gains_nothing = isinstance(call.op, CallOut) and call.size < inf  # as nothing fuses with it
    if graph.skips(0 if gains_nothing else call.size, inputs, outputs):
        with recording_into(None):
            return call.run_now(inputs, outputs)
    op, device = call.op, call.device
    graph.prepare(op, inputs, outputs)
    with graph.lock:
        given, fuses = zip(inputs, call.sources), not isinstance(op, CallOut)
        reads = tuple([_read(graph, x, form, device, fuses) for x, form in given])
        layouts = [
            form if out is None or not form.size else graph.layout_for(out)
            for out, form in zip(outputs, call.targets)
        ]
        if isinstance(op, CallOut) and op.updates:
            graph.update(op, reads, outputs[0])
            return [None]
        if isinstance(op, Subgraph):
            found = dict(op.expand(graph, reads, layouts))
            values = [
                graph.add(copying(form.dtype), (found[k],), form)
                if form.size
                else graph.add(EMPTY, (), form)
                for k, form in enumerate(layouts)
            ]
        else:
            values = [graph.add(op, reads, form, k) for k, form in enumerate(layouts)]
        results = []
        for out, value, form in zip(outputs, values, layouts):
            results.append(graph.array(value, form) if out is None else None)
            if out is not None and form.size:
                graph.write(out, value)
        return results


def _run_now(call: Call, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
    return call.run_now(list(inputs), outputs)


def _can_wait(call: Call, inputs: Sequence[Any], outputs: Sequence[Any]) -> bool:
    if (
        isinstance(call.op, CallOut)
        and call.op.updates
        and (len(outputs) > 1 or outputs[0] is None)
    ):
        return False
    for out, form in zip(outputs, call.targets):
        if out is None:
            if form.container is None:
                return False
        elif not isinstance(out, Wrapper) or (
            out._buffer.shared and has_alias(out._buffer, arrays_among([*inputs, *outputs]))
        ):
            return False
    return True


def has_alias(buffer: Buffer, arrays: Sequence[Wrapper]) -> bool:
    """Whether another buffer wraps some of the same memory, which no graph could tell."""
    return any(buffer.is_alias(x._buffer) for x in arrays)


def _read(graph: Graph, x: Any, form: Form, device: Device, by_values: bool) -> Read:
    if not isinstance(x, Wrapper):
        if form.counts:
            return NOWHERE, x, form
        if form.device == IMMEDIATE:
            return graph.scalar(x, form)
        if is_one_value(form):
            return graph.scalar(by_value(x, form), immediate(form))
        # Another library's array is read as it is now.
        if form.device != HOST.name:
            graph.look_at(foreign(x, form), "it takes an array of another library", False)
        memory, dense = transfer(x, compact(form), device)
        return graph.read(Wrapper._of(memory, dense), spread(form, dense))
    if form.counts or (form.device == device.name and x._buffer.graph):
        return graph.read(x, form)
    if by_values and is_one_value(form) and graph.is_constant(x._buffer):
        return graph.scalar(by_value(x, form), immediate(form))
    if form.device == device.name:
        return graph.read(x, form)
    dense = dense_like(once := compact(form), device)
    return graph.add(moving(device.name), (graph.read(x, once),), dense), 0, spread(form, dense)


def moved(x: A, device: Device) -> A:
    """A copy of `x` on another device, with its axes in the same order in memory."""
    form = x._form
    if graphs and (tape := thread.tape):
        return cast(A, tape.step(moved, moved, (x, device), {}))
    if graphs and (graph := thread.graph) and form.size:
        graph.prepare(op := moving(device.name), [x], [])
        with graph.lock:
            dense = dense_like(form, device).held_by(type(x))
            return cast(A, graph.array(graph.add(op, (graph.read(x, form),), dense), dense))
    settle(x._buffer, writes=False)
    return x._of(*transfer(x, form, device))


class Repeat(NamedTuple):
    """How `at_once` tells a recording what it did."""

    name: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    writes: Sequence[Any]
    checks: bool
    lengths: Sequence[int]


def at_once(
    name: str,
    function: Callable[..., Any],
    *arguments: Any,
    writes: Sequence[Any] = (),
    checks: bool = False,
    lengths: Sequence[int] = (),
) -> Any:
    """Call `function` now, as a step that `jit` can repeat.

    It may do anything with the `Array`s nested in its arguments, but change only those in `writes`.
    It gives new `Array`s, in any nest, whose forms depend on no values. If it only `checks` its
    arguments, and may raise, pending work that it does not need goes on waiting. With `lengths`,
    each array is a reduction of indices, and it checks only that those suit an axis of that length.
    """
    if not graphs:
        return _written(function, arguments, writes)
    if tape := thread.tape:
        again = partial(at_once, name, function, writes=writes, checks=checks)
        return tape.step(name, again, arguments, {}, writes)
    graph, arrays = thread.graph, arrays_among(leaves(arguments))
    repeat = (
        Repeat(name, function, arguments, writes, checks, lengths) if arrays or writes else None
    )
    if graph and repeat and graph.before(repeat, arrays):
        return None
    for x in arrays:
        settle(x._buffer, writes=any(x is out for out in writes))
    with recording_into(None):
        result = _written(function, graph.resolved(arguments) if graph else arguments, writes)
    if graph and repeat:
        graph.after(repeat, result)
    return result


def _written(function: Callable[..., Any], arguments: Sequence[Any], writes: Sequence[Any]) -> Any:
    try:
        return function(*arguments)
    finally:
        for x in arrays_among(writes):
            x._buffer.reach = None


def require(holds: Any, error: type[Exception], message: str) -> None:
    """Raise unless all of `holds` is true. It is a check that `jit` repeats at each replay."""
    holds = holds.all() if holds.ndim else holds
    at_once("the check of an argument", raise_unless, holds, error, message, checks=True)


def raise_unless(holds: Any, error: type[Exception], message: str) -> None:
    if not holds:
        raise error(message)
