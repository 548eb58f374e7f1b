"""The graph that a user's function is recorded in. Its arrays never have values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from ..array import Array
from ..backends import HOST
from ..dtypes import BOOL, INT64, DType
from ..expr.effects import Failure, check
from ..graph.deferring import Repeat, raise_unless
from ..graph.pending import Graph
from ..graph.ranges import CHECK
from ..graph.wrapper import Wrapper, new_form
from ..locations import Location, caller
from ..plan.buffers import Buffer
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.nodes import NOWHERE, SOURCE, UPDATE, Read
from ..plan.operations import AlongAxes, Map, Operation, Reduce, Scan, Subgraph, copying
from ..plan.shapes import Shape
from . import guards, products
from .errors import ADVICE, NEEDS_AN_AXIS, OUTSIDE, untraceable
from .numbers import arithmetic
from .scalars import PYTHON_TYPES, HostProgram, Scalar
from .serial.nodes import table

MOST_OPERATIONS = 100_000
MOST_TABLE = 1 << 14
"""Elements of an array that the body closes over."""
MOST_LOCAL = 1 << 10
"""Elements of any other array in an elementwise function, which holds them all in registers."""


class Mark(NamedTuple):
    """A moment that a trace can go back to. The nodes made since then stay, unused."""

    nodes: int
    writes: int
    effects: int
    operations: int
    active: Array | None
    depth: int


class Trace(Graph):
    is_plain, is_traced = False, True
    arithmetic = staticmethod(arithmetic)

    def __init__(self, name: str, *, is_elementwise: bool, is_scalar_code: bool = False) -> None:
        super().__init__()
        self.name, self.is_elementwise = name, is_elementwise
        self.host = HostProgram(name)
        self.operations = 0
        self.scalar_steps = int(is_scalar_code)
        """How often the code has treated a value as one number: a branch, `math`, an index."""
        self.assumed_arrays = False
        """Whether, before the first of those, it did something that scalar code does otherwise."""
        self.is_serial = False
        """Whether it has a loop, a check or an index that is a value."""
        self.reinterprets = False
        """Whether it views an array in a dtype of another size."""
        self.effects: list[int] = []
        """The nodes that may raise."""
        self.depth = 0
        """How many loops are open."""
        self.calls: list[object] = []
        """The users' functions that are running, of those that were called under a condition."""
        self.captured: Location | None = None
        """Where it first used an array that it closes over."""
        self.stored: dict[Buffer, list[DType]] = {}
        """The types assigned to each output that is a parameter."""
        self.generators: list[object] = []
        """The random generators that the body has made."""
        self.births: dict[Buffer, int] = {}
        self.writes: list[tuple[Buffer, int]] = []
        """Each buffer that got a new node, with the one that it had."""
        self._active: Array | None = None
        self._since = 0
        self._adopted: set[Buffer] = set()
        self._tables: dict[Buffer, int] = {}

    @property
    def active(self) -> Array | None:
        """Whether the code is reached, in this trip of the innermost loop; None if it always is."""
        return self._active

    @active.setter
    def active(self, condition: Array | None) -> None:
        self._active, self._since = condition, len(self.nodes)

    @property
    def is_conditional(self) -> bool:
        return self._active is not None or self.depth > 0

    def is_scalar_code(self) -> bool:
        """Asked where scalar code and array code differ, as in whether a NumPy array that they
        fill is the trace's. If the answer turns out to be wrong, the body is traced again."""
        self.assumed_arrays |= not self.scalar_steps
        self.scalar_steps += bool(self.scalar_steps)
        return bool(self.scalar_steps)

    def mark(self) -> Mark:
        counts = len(self.nodes), len(self.writes), len(self.effects)
        return Mark(*counts, self.operations, self._active, self.depth)

    def undo(self, mark: Mark) -> None:
        while len(self.writes) > mark.writes:
            buffer, value = self.writes.pop()
            buffer.value = value
        del self.effects[mark.effects :]
        self.operations, self.active, self.depth = mark[3:]

    def argument(self, position: int, dtype: DType, shape: Shape) -> Array | Scalar:
        if kind := PYTHON_TYPES.get(dtype):
            return Scalar(self, self.host.argument(position), kind)
        return self.new(SOURCE, (), dtype, shape)

    def new(self, op: Operation, reads: tuple[Read, ...], dtype: DType, shape: Shape = ()) -> Array:
        form = new_form(HOST.name, dtype, shape).held_by(Array)
        return self.array(self.add(op, reads, form), form)  # type: ignore[return-value]

    def literal(self, value: Any, dtype: DType, shape: Shape = ()) -> Array:
        """An array full of `value`: the bytes of an element, or a `Parameter`."""
        read = self.scalar(value, shared_form(IMMEDIATE, dtype, (), ()))
        return self.new(copying(dtype), (read,), dtype, shape)

    def reached(self) -> Array:
        return self.literal(b"\1", BOOL) if self._active is None else self._active

    def _checked(self, op: Map, *operands: Array) -> Array:
        """The result of a map that may raise, which then runs even if nothing uses that."""
        self.is_serial = True
        reads = tuple(self.read(x, x._form) for x in operands)
        result = self.new(op, reads, op.outputs[0], operands[0].shape)
        self.effects.append(result._buffer.value)
        return result

    def fail(self, error: BaseException, where: Array | None = None) -> None:
        """Have the kernel raise `error` if it gets here."""
        failure = Failure(type(error), error.args, str(caller(error)))
        op = Map("raise", lambda x: [check(x, failure)], (BOOL,), (BOOL,))
        self._checked(op, self.reached() if where is None else self.reached() & where)

    def prepare(self, op: Operation, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        self.count()
        is_single = all(getattr(x, "size", 1) == 1 for x in inputs)
        if op.name.startswith("logical_") and getattr(inputs[0], "shape", ()) != ():  # a table
            is_single = False
        if isinstance(op, AlongAxes | Subgraph) and self.is_elementwise and is_single:
            raise untraceable(
                f"{op.name} of a single element",
                'it needs a core dimension, as in @gumathpy.gufunc("(n)->()")',
            )
        if not isinstance(op, Map | Reduce | Scan | Subgraph) and not products.is_product(op):
            raise untraceable(op.name, OUTSIDE)

    def count(self) -> None:
        self.operations += 1
        if self.operations > MOST_OPERATIONS:
            raise ValueError(
                f"{self.name} has more than {MOST_OPERATIONS:,} operations, the most that can be "
                "traced; split it into several functions"
            )

    def add(self, op: Operation, reads: tuple[Read, ...], form: Form, output: int = 0) -> int:
        if products.is_product(op):
            op, reads = copying(form.dtype), (products.written_out(self, op, reads, form),)
        if self.is_elementwise and form.size > MOST_LOCAL:
            raise untraceable(f"an array of {form.size:,} elements in a ufunc", NEEDS_AN_AXIS)
        if self.is_elementwise and (
            op is UPDATE or form.size != 1 or any(v.counts for *_, v in reads)
        ):
            self.is_serial = True
        if self._active is not None and isinstance(op, Map) and op.program.is_partial:
            op, reads = guards.guarded(op), (self.read(self._active, self._active._form), *reads)
        return super().add(op, reads, form, output)

    def read(self, x: Wrapper, form: Form) -> Read:
        value, _, view = read = super().read(x, form)
        self.reinterprets |= not view.counts and view.dtype is not self.nodes[value][2].dtype
        if self.reinterprets and self.is_elementwise:
            raise untraceable("an operation that is not elementwise", NEEDS_AN_AXIS)
        return read

    def array(self, value: int, form: Form) -> Wrapper:
        made = super().array(value, form)
        self.births[made._buffer] = value
        return made

    def adopt(self, buffer: Buffer) -> None:
        if not buffer.shared:
            self._adopted.add(buffer)

    def layout_for(self, target: Wrapper) -> Form:
        buffer = target._buffer
        if buffer.graph is not self:
            if buffer not in self._adopted:
                raise untraceable("a write to a captured array", "write to a copy, and return it")
            read = self._source(buffer), 0, buffer.form
            buffer.value, buffer.graph = self.add(copying(read[2].dtype), (read,), read[2]), self
            self.births[buffer] = buffer.value
        return super().layout_for(target)

    def write(self, target: Wrapper, value: int) -> None:
        buffer, active = target._buffer, self._active
        if active is not None and self.births[buffer] < self._since:
            form, old = self.nodes[value][2], self.read(target, target._form)
            reads = self.read(active, active._form), (value, 0, form), old
            value = self.add(guards.choosing(form.dtype), reads, form)
        self.writes.append((buffer, buffer.value))
        super().write(target, value)

    def is_constant(self, buffer: Buffer) -> bool:
        return buffer.graph is None

    def look_at(self, buffer: Buffer, purpose: str, writes: bool) -> None:
        if buffer.graph is self:
            conversion = (
                "a conversion such as np.asarray(x), np.float32(x) or np.max([x, y])",
                f"use x as it is, x.astype(dtype) or a ufunc such as np.maximum; or {OUTSIDE}",
            )
            raise untraceable(*ADVICE.get(purpose, conversion))

    def before(self, repeat: Repeat, arrays: Sequence[Wrapper]) -> bool:
        """Checks are left to the kernel."""
        if not any(x._buffer.graph is self for x in arrays):
            return False
        if repeat.function is raise_unless:
            holds, error, message = repeat.arguments
            self.fail(error(message), ~holds)
            return True
        if repeat.name != CHECK:
            raise untraceable(repeat.name, OUTSIDE)
        indices, *_, size, axis = repeat.arguments
        self.in_range(indices, size, axis)
        return True

    def in_range(self, index: Array, size: int, axis: int, window: int | None = None) -> Array:
        """An int64 that can be used whatever `index` is. The kernel raises if that cannot."""
        what = "an index" if window is None else f"a slice of {window} elements"
        error = f"{what} is out of bounds for axis {axis} with size {size}"
        if (last := size - (1 if window is None else window)) < 0:
            raise IndexError(error)
        wrap = size if index._form.dtype.kind == "i" and window is None else 0
        op = guards.indexing(last, wrap, Failure(IndexError, (error,), str(caller())))
        return self._checked(op, index.astype(INT64), self.reached())

    def end_scope(self) -> None:
        pass

    def flush(self) -> NoReturn:
        raise untraceable(
            "the use of a value by another thread or function", "pass it as an argument"
        )

    def _source(self, buffer: Buffer) -> int:
        """An array that the body closes over becomes a table of the values that it has now."""
        form = buffer.form
        if buffer.graph is not None:
            raise untraceable("a value kept from another trace", "pass it as an argument")
        if form.device != HOST.name or form.size > MOST_TABLE or not form.is_dense:
            raise untraceable(
                f"a captured array, unless it is contiguous, on the CPU and of at most "
                f"{MOST_TABLE:,} elements",
                "pass it to the function as an argument",
            )
        if buffer not in self._tables:
            self.captured = self.captured or caller()
            size = form.dtype.itemsize
            raw = HOST.view(buffer.memory, form.dtype, (form.size,), (size,)).tobytes()
            steps = tuple(stride // size for stride in form.strides)
            places = shared_form(IMMEDIATE, INT64, form.shape, steps, 0, None, False, True)
            self.is_serial |= self.is_elementwise
            self._tables[buffer] = super().add(
                table(raw, form.dtype), ((NOWHERE, 0, places),), form
            )
        return self._tables[buffer]
