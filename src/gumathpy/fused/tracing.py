"""The graph of a user's function, recorded on arrays that have no values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numpy.exceptions import AxisError

from ..array import Array, asarray
from ..backends import HOST, default_device
from ..dtypes import DType
from ..forks import fork_lock
from ..graph.scopes import recording_into
from ..locations import caller
from ..plan.nodes import SCALAR, Node, Read
from ..plan.operations import Operation
from ..plan.shapes import Shape
from .errors import NEEDS_AN_AXIS, Unreachable, untraceable
from .scalars import HostProgram, Parameter
from .trace import Trace


class Traced(NamedTuple):
    """What a function did to one element, or one core slice, of each argument."""

    nodes: list[Node]
    arguments: list[int | None]
    """The node of each, unless it is a Python scalar."""
    results: list[Read]
    literals: dict[int, bytes]
    """The values of the scalar nodes that do not depend on the arguments."""
    parameters: list[int]
    """The others, whose values `host` gives."""
    host: HostProgram


def traced(
    name: str,
    body: Callable[..., Sequence[Any]],
    types: Sequence[DType],
    shapes: Sequence[Shape] | None,
) -> Traced:
    """Record `body`, which gives `Array`s. With no `shapes`, it is elementwise.

    If it has a loop, a check or an index that is a value, it is one operation, called "loop".
    """
    trace, refusal = Trace(name, is_elementwise=shapes is None), None
    try:
        graph = _recorded(trace, body, types, shapes)
        if not (trace.assumed_arrays and trace.scalar_steps):
            return graph
    except TypeError as error:
        if not trace.assumed_arrays:
            raise
        refusal = error
    # Scalar code is so from its first line: a `+=` before any branch makes a new number too.
    trace = Trace(name, is_elementwise=shapes is None, is_scalar_code=True)
    graph = _recorded(trace, body, types, shapes)
    if refusal and trace.scalar_steps == 1:
        raise refusal
    return graph


def _recorded(
    trace: Trace,
    body: Callable[..., Sequence[Any]],
    types: Sequence[DType],
    shapes: Sequence[Shape] | None,
) -> Traced:
    with recording_into(trace), default_device(HOST.name):  # a trace's arrays are the host's
        cores = shapes or [()] * len(types)
        given = [trace.argument(i, *each) for i, each in enumerate(zip(types, cores))]
        arguments = [x._buffer.value if isinstance(x, Array) else None for x in given]
        try:
            returned = body(*given)
        except Unreachable as unreachable:
            raise unreachable.args[0] from None
        except AxisError as error:
            if shapes is not None:
                raise
            raise untraceable("an axis of one element", NEEDS_AN_AXIS, caller(error)) from None
        if shapes is None and trace.captured and any(x.shape for x in returned):
            problem = "a captured array in a result, which is one element"
            raise untraceable(problem, "index it, or pass it as an argument", trace.captured)
        # A copy gives each result a node of its own layout, and puts constants in the graph.
        results = [x if _is_whole(trace, x) else x.copy() for x in map(asarray, returned)]
        reads = [trace.read(x, x._form) if x.size else (0, 0, x._form) for x in results]
    numbers = [number for number, node in enumerate(trace.nodes) if node[0] is SCALAR]
    scalars = dict(zip(numbers, trace.inputs))
    parameters = {number: x for number, x in scalars.items() if isinstance(x, Parameter)}
    trace.host.parameters = list(parameters.values())
    literals = {number: x for number, x in scalars.items() if number not in parameters}
    graph = Traced(trace.nodes, arguments, reads, literals, list(parameters), trace.host)
    return _as_one_operation(graph, trace) if trace.is_serial else graph


def _as_one_operation(graph: Traced, trace: Trace) -> Traced:
    with fork_lock:
        from .serial.programs import Serial  # most functions do without it

    if trace.reinterprets:
        raise untraceable("a view in a dtype of another size beside a loop", "take it outside")
    inputs = [*graph.arguments, *graph.parameters]
    serial = Serial.of(graph.nodes, inputs, graph.literals, graph.results, trace.effects)
    op: Operation = serial.as_map() if trace.is_elementwise else serial
    numbers = {old: new for new, old in enumerate(i for i in inputs if i is not None)}
    nodes = [graph.nodes[old] for old in numbers]
    reads = tuple((new, 0, nodes[new][2]) for new in numbers.values())
    results = [(len(nodes) + k, 0, form) for k, (_, _, form) in enumerate(graph.results)]
    nodes += [(op, reads, form, k) for k, (_, _, form) in enumerate(results)]
    arguments = [None if old is None else numbers[old] for old in graph.arguments]
    return Traced(nodes, arguments, results, {}, [numbers[i] for i in graph.parameters], graph.host)


def _is_whole(trace: Trace, x: Array) -> bool:
    if x._buffer.graph is not trace or x._offset:
        return False
    layout, form = trace.nodes[x._buffer.value][2], x._form
    is_same = (layout.dtype, layout.shape, layout.strides) == (form.dtype, form.shape, form.strides)
    return is_same and (not trace.is_serial or form.is_contiguous("C"))
