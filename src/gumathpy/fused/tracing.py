"""The graph of a user's function, recorded on arrays that have no values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from numpy.exceptions import AxisError

from ..array import Array, asarray
from ..array.host import BRANCH, NUMBER
from ..backends import HOST
from ..dtypes import DType
from ..graph.deferring import Repeat
from ..graph.pending import Graph
from ..graph.scopes import recording_into
from ..graph.wrapper import Wrapper, new_form
from ..plan.buffers import Buffer
from ..plan.form import Form
from ..plan.nodes import EMPTY, GIVEN, SCALAR, SOURCE, UPDATE, Node, Read
from ..plan.operations import AlongAxes, Map, Operation, Reduce, Scan, Subgraph
from ..plan.shapes import Shape
from .errors import untraceable
from .scalars import PYTHON_TYPES, HostProgram, Parameter, Scalar

MOST_OPERATIONS = 100_000

_ADVICE = {
    BRANCH: (
        "a branch on a value (if, while, and, or, min, max)",
        "write np.where(condition, a, b), & and |, or np.minimum and np.maximum",
    ),
    NUMBER: (
        "the use of a value as a Python number (math.sin, float, int, range)",
        "write NumPy's function, such as np.sin(x), or x.astype(dtype)",
    ),
}
_OUTSIDE = "call it outside the fused function"
_NEEDS_AN_AXIS = f"use gumathpy.gufunc, or {_OUTSIDE}"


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


class Trace(Graph):
    is_plain, is_traced = False, True

    def __init__(self, name: str, *, is_elementwise: bool) -> None:
        super().__init__()
        self.name, self.is_elementwise = name, is_elementwise
        self.host = HostProgram(name)
        self._operations = 0

    def argument(self, position: int, dtype: DType, shape: Shape) -> Array | Scalar:
        if kind := PYTHON_TYPES.get(dtype):
            return Scalar(self, self.host.argument(position), kind)
        form = new_form(HOST.name, dtype, shape).held_by(Array)
        return self.array(self.add(SOURCE, (), form), form)  # type: ignore[return-value]

    def prepare(self, op: Operation, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        self.count()
        if isinstance(op, AlongAxes | Subgraph) and self.is_elementwise:
            raise untraceable(
                f"{op.name} of a single element",
                'it needs a core dimension, as in @gumathpy.gufunc("(n)->()")',
            )
        if not isinstance(op, Map | Reduce | Scan | Subgraph):
            raise untraceable(op.name, _OUTSIDE)

    def count(self) -> None:
        self._operations += 1
        if self._operations > MOST_OPERATIONS:
            raise ValueError(
                f"{self.name} has more than {MOST_OPERATIONS:,} operations, the most that can be "
                "traced; split it into several functions"
            )

    def add(self, op: Operation, reads: tuple[Read, ...], form: Form, output: int = 0) -> int:
        if self.is_elementwise and op not in (*GIVEN, EMPTY):
            alike = (not v.counts and v.dtype is self.nodes[i][2].dtype for i, _, v in reads)
            if op is UPDATE or form.size != 1 or not all(alike):
                raise untraceable("an operation that is not elementwise", _NEEDS_AN_AXIS)
        return super().add(op, reads, form, output)

    def is_constant(self, buffer: Buffer) -> bool:
        return buffer.graph is None

    def look_at(self, buffer: Buffer, purpose: str, writes: bool) -> None:
        if buffer.graph is self:
            conversion = (
                "a conversion such as np.asarray(x), np.float32(x) or np.max([x, y])",
                f"use x as it is, x.astype(dtype) or a ufunc such as np.maximum; or {_OUTSIDE}",
            )
            raise untraceable(*_ADVICE.get(purpose, conversion))

    def before(self, repeat: Repeat, arrays: Sequence[Wrapper], checks: bool) -> None:
        if any(x._buffer.graph is self for x in arrays):
            raise untraceable(repeat.name, _OUTSIDE)

    def end_scope(self) -> None:
        pass

    def flush(self) -> NoReturn:
        raise untraceable(
            "the use of a value by another thread or function", "pass it as an argument"
        )

    def _source(self, buffer: Buffer) -> NoReturn:
        if buffer.graph is not None:
            raise untraceable("a value kept from another trace", "pass it as an argument")
        raise untraceable("a captured array", "pass it to the function as an argument")


def traced(
    name: str,
    body: Callable[..., Sequence[Any]],
    types: Sequence[DType],
    shapes: Sequence[Shape] | None,
) -> Traced:
    """Record `body`, which gives `Array`s. With no `shapes`, it is elementwise."""
    trace = Trace(name, is_elementwise=shapes is None)
    with recording_into(trace):
        cores = shapes or [()] * len(types)
        given = [trace.argument(i, *each) for i, each in enumerate(zip(types, cores))]
        arguments = [x._buffer.value if isinstance(x, Array) else None for x in given]
        try:
            returned = body(*given)
        except AxisError as error:
            if shapes is not None:
                raise
            raise untraceable("an axis of one element", _NEEDS_AN_AXIS, error) from None
        # A copy gives each result a node of its own layout, and puts constants in the graph.
        results = [x if _is_whole(trace, x) else x.copy() for x in map(asarray, returned)]
        reads = [trace.read(x, x._form) if x.size else (0, 0, x._form) for x in results]
    numbers = [number for number, node in enumerate(trace.nodes) if node[0] is SCALAR]
    scalars = dict(zip(numbers, trace.inputs))
    parameters = {number: x for number, x in scalars.items() if isinstance(x, Parameter)}
    trace.host.parameters = list(parameters.values())
    literals = {number: x for number, x in scalars.items() if number not in parameters}
    return Traced(trace.nodes, arguments, reads, literals, list(parameters), trace.host)


def _is_whole(trace: Trace, x: Array) -> bool:
    if x._buffer.graph is not trace:
        return False
    layout, form = trace.nodes[x._buffer.value][2], x._form
    return (layout.dtype, layout.shape, layout.strides) == (form.dtype, form.shape, form.strides)
