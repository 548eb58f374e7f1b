"""A traced function as straight-line steps, which is what the back ends read."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from ..dtypes import COMPLEXES, DType
from ..float_mode import default_mode
from ..forks import cached_property
from .context import setting
from .control import leaves
from .graph import Node, Op, Trips
from .value import Complex, Element, Value


class Register(NamedTuple):
    """A value in a program, assigned in one place."""

    number: int
    dtype: DType


class Operation(NamedTuple):
    result: Register
    op: Op
    arguments: tuple[Register, ...]
    detail: Any


class Branch(NamedTuple):
    """`results` are `usual`, or, where `condition` holds, `unusual` after `body`."""

    results: tuple[Register, ...]
    condition: Register
    body: tuple[Step, ...]
    unusual: tuple[Register, ...]
    usual: tuple[Register, ...]


class Loop(NamedTuple):
    """`results` start as `initial`. While active, `body` reads them and gives `following`."""

    results: tuple[Register, ...]
    active: Register
    initial: tuple[Register, ...]
    body: tuple[Step, ...]
    still_active: Register
    following: tuple[Register, ...]
    limit: int | Trips


Step = Operation | Branch | Loop

_FREE = (Op.CONSTANT, Op.BITCAST, Op.AFTER)
_SLOW = (Op.DIVIDE, Op.SQRT, Op.LOOKUP, Op.LOAD, Op.STORE)
_USUAL_TRIPS = 32


@dataclass(frozen=True, eq=False)
class Program:
    """A function of elements. `parameters` and `results` have two registers to a complex one."""

    inputs: tuple[DType, ...]
    outputs: tuple[DType, ...]
    parameters: tuple[Register, ...]
    steps: tuple[Step, ...]
    results: tuple[Register, ...]
    body: Callable[..., Sequence[Element]]
    """What it was traced from, to trace again inside a larger program."""

    @cached_property
    def cost(self) -> int:
        """Roughly the instructions that one element takes, rare branches aside."""
        return cost_of(self.steps)

    @cached_property
    def work(self) -> int:
        """`cost`, with the body of a user's loop counted as often as it is likely to run."""
        return cost_of(self.steps, repeated=True)

    @cached_property
    def has_long_loops(self) -> bool:
        """Whether there is a loop of a user's."""
        return any(isinstance(s, Loop) and isinstance(s.limit, Trips) for s in _all(self.steps))

    @cached_property
    def failures(self) -> frozenset[int]:
        """The numbers of those that it may end with."""
        operations = (step for step in _all(self.steps) if isinstance(step, Operation))
        return frozenset(step.detail for step in operations if step.op is Op.CHECK)

    @cached_property
    def is_partial(self) -> bool:
        """Whether a value that the user never gave could make it fail, write, or run for ever."""
        return bool(self.failures) or any(
            step.op is Op.STORE
            if isinstance(step, Operation)
            else isinstance(step, Loop) and step.limit == Trips()
            for step in _all(self.steps)
        )

    @property
    def has_branches(self) -> bool:
        """Whether there is a rare branch or a loop."""
        return not all(isinstance(step, Operation) for step in self.steps)

    @cached_property
    def widest(self) -> int:
        """The size in bytes of the widest value, rare branches aside."""
        registers = [step.result for step in _usual_operations(self.steps)]
        return max(r.dtype.itemsize for r in (*self.parameters, *registers, *self.results))


def cost_of(steps: Sequence[Step], *, repeated: bool = False) -> int:
    total = 0
    for step in steps:
        if isinstance(step, Operation):
            total += 0 if step.op in _FREE else 8 if step.op in _SLOW else 1
        elif isinstance(step, Loop):
            trips = 1
            if repeated and isinstance(step.limit, Trips):
                trips = step.limit.most or _USUAL_TRIPS
            total += trips * cost_of(step.body, repeated=repeated)
    return total


def _all(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        if not isinstance(step, Operation):
            yield from _all(step.body)


def _usual_operations(steps: Sequence[Step]) -> Iterator[Operation]:
    for step in steps:
        if isinstance(step, Operation):
            yield step
        elif isinstance(step, Loop):
            yield from _usual_operations(step.body)


def dtype_of(x: Element) -> DType:
    """Which of the 16 types `x` has."""
    if isinstance(x, Value):
        return x.dtype
    return next(dtype for dtype in COMPLEXES if dtype.parts == (x.real.dtype, x.imag.dtype))


@default_mode()  # constants are worked out in Python's floats
def trace(body: Callable[..., Sequence[Element]], inputs: Sequence[DType]) -> Program:
    """The program that computes `body` of one element of each type in `inputs`."""
    numbers = count()
    arguments: list[Element] = []
    for dtype in inputs:
        parts = [Value(Node(Op.INPUT, part, detail=next(numbers))) for part in dtype.parts]
        arguments.append(Complex(*parts) if dtype.kind == "c" else parts[0])
    with setting(mask=None, load=None):
        outputs = tuple(body(*arguments))
    scope = _Scope(ChainMap(), count())
    parameters = scope.declare([value.node for value in leaves(tuple(arguments))])
    results = scope.compute([value.node for value in leaves(outputs)])
    output_types = tuple(map(dtype_of, outputs))
    return Program(tuple(inputs), output_types, parameters, tuple(scope.steps), results, body)


class _Scope:
    """Orders nodes into steps. What a branch or loop body computes is forgotten when it ends."""

    def __init__(self, known: ChainMap[Node, tuple[Register, ...]], numbers: Iterator[int]) -> None:
        self.known = known
        self.numbers = numbers
        self.steps: list[Step] = []

    def declare(self, nodes: Sequence[Node]) -> tuple[Register, ...]:
        registers = self._fresh(nodes)
        self.known.update({node: (register,) for node, register in zip(nodes, registers)})
        return registers

    def compute(self, roots: Sequence[Node]) -> tuple[Register, ...]:
        # An explicit stack: a chain of operations may be longer than Python's recursion limit.
        pending = list(reversed(roots))
        while pending:
            node = pending[-1]
            if node in self.known:
                pending.pop()
                continue
            eager = _eager_arguments(node)
            missing = [argument for argument in eager if argument not in self.known]
            if missing:
                pending.extend(reversed(missing))
            else:
                self.known[node] = self._place(node, tuple(self.known[a][0] for a in eager))
        return tuple(self.known[root][0] for root in roots)

    def _fresh(self, nodes: Sequence[Node]) -> tuple[Register, ...]:
        return tuple(Register(next(self.numbers), node.dtype) for node in nodes)

    def _place(self, node: Node, eager: tuple[Register, ...]) -> tuple[Register, ...]:
        detail: Any = node.detail
        if node.op is Op.RESULT:
            return (self.known[node.arguments[0]][detail],)
        if node.op in (Op.INPUT, Op.VARIABLE):
            raise ValueError("a traced value was used outside the function or loop that made it")
        if node.op not in (Op.RARE, Op.LOOP):
            results = self._fresh([node])
            self.steps.append(Operation(results[0], node.op, eager, detail))
            return results
        inner = _Scope(self.known.new_child(), self.numbers)
        if node.op is Op.RARE:
            slow = node.arguments[1 : len(eager)]
            results, unusual = self._fresh(slow), inner.compute(slow)
            self.steps.append(Branch(results, eager[0], tuple(inner.steps), unusual, eager[1:]))
        else:
            limit, variables = detail
            results = inner.declare(variables)
            again, *following = inner.compute(node.arguments[len(eager) :])
            body = tuple(inner.steps)
            self.steps.append(
                Loop(results, eager[0], eager[1:], body, again, tuple(following), limit)
            )
        return results


def _eager_arguments(node: Node) -> tuple[Node, ...]:
    """The arguments that are computed before `node`, rather than inside it."""
    half = len(node.arguments) // 2
    if node.op is Op.RARE:
        return (node.arguments[0], *node.arguments[half + 1 :])
    return node.arguments[:half] if node.op is Op.LOOP else node.arguments
