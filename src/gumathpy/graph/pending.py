"""The calls that a scope has recorded and not yet run.

A buffer that is written to gets a new node, so the list of nodes has no side effects. Running it
stores the last node of each buffer that something still holds.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn
from weakref import ref

from ..backends import get_device
from ..forks import fork_lock
from ..plan.buffers import Buffer
from ..plan.form import Form
from ..plan.nodes import EMPTY, NOWHERE, SCALAR, SOURCE, UPDATE, Node, Read, without_layout
from ..plan.operations import Operation, copying
from .parts import part_of
from .scopes import graphs, settle
from .transfers import compact, spread
from .wrapper import Wrapper, new_form

if TYPE_CHECKING:
    from ..plan.planner import Plan

MOST_NODES = 2048
"""From here the graph runs when its first operation comes round again, so that the graphs of a loop
are alike; and from twice this, at once."""
MOST_KEPT_BYTES = 256 << 20
"""Of arrays that nothing but the graph holds."""
_WORTH_COUNTING = 1 << 16

ELSEWHERE = "another thread, or a traced function, uses one of its arrays"


class _Missing:
    """Stands for the memory of an array that is pending, and goes on doing so if that fails."""

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise TypeError(
            "the array has no values: it was kept from a traced function, or an error or an "
            "interrupt stopped the fused calls that were to compute it"
        )

    __index__ = __getattr__ = __getitem__ = _refuse


MISSING = _Missing()


@cache
def planner() -> Any:
    """`plan.planner`, imported when first needed: plain calls do without it."""
    with fork_lock:
        from ..plan import planner
    return planner


class Graph:
    """One thread records into it; any thread may run it."""

    is_plain = True
    """Whether a call may be recorded with no word to `prepare` or `add`."""
    is_traced = False
    """Whether its arrays will never have values."""
    is_replayed = False
    """Whether its steps are being kept, to be run on other arrays."""
    is_elementwise = False
    """Whether each 0-d array in it stands for a whole array's elements."""
    unsized: Any = None
    """By id, and weakly: the arrays whose masks have yet to be counted. See `array.masked`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._clear()

    def _clear(self) -> None:
        self.nodes: list[Node] = []
        self.inputs: list[Any] = []
        """For each source and scalar in turn: its memory, or its value."""
        self._sources: dict[ref[Buffer], int] = {}
        self._scalars: dict[Any, int] = {}
        self._written: list[ref[Buffer]] = []
        self._held: list[Buffer] = []
        """Those that are written to and shared: the write counts even if our views are gone."""
        self._shared: list[tuple[ref[Buffer], Buffer]] = []
        """Each shared source, and a twin that outlives it."""
        self._large: list[tuple[ref[Buffer], int]] = []
        self._first: Operation | None = None
        self._is_heavy = False
        self._quick_nodes = -1

    def refuse(self, reason: str) -> None:
        """Told of an effect that a replay would miss."""

    def adopt(self, buffer: Buffer) -> None:
        """Told of each array that is made from existing memory during the scope."""

    def look_at(self, buffer: Buffer, purpose: str, writes: bool) -> None:
        """Told when something outside the graph is about to use a buffer's values."""

    def before(self, repeat: Any, arrays: Sequence[Wrapper]) -> bool:
        """Told before `at_once` calls a function on `arrays`. True if it sees to that itself."""
        for x in arrays:
            if self.conflicts(x._buffer, any(x is out for out in repeat.writes)):
                self.flush()
        return False

    def resolved(self, arguments: tuple[Any, ...]) -> Any:
        """Its arguments, as it must get them."""
        return arguments

    def after(self, repeat: Any, result: Any) -> None:
        """Told what the function gave."""

    def vouch_for(self, buffer: Buffer) -> None:
        """Told when the range of a buffer's values becomes known during the scope."""

    def trusts(self, buffer: Buffer) -> bool:
        """Whether what is known of that range may stand for a check."""
        return not self.is_traced

    def is_constant(self, buffer: Buffer) -> bool:
        """Whether the values that a buffer has now may stand for it."""
        return buffer.graph is None and not buffer.shared

    def conflicts(self, buffer: Buffer, writes: bool) -> bool:
        """Whether the graph writes to `buffer`'s memory; or, if `writes`, reads it."""
        if buffer.graph is self or (writes and ref(buffer) in self._sources):
            return True
        return bool(buffer.shared) and self._meets_alias(buffer, writes)

    def _meets_alias(self, buffer: Buffer, writes: bool) -> bool:
        if any(map(buffer.is_alias, self._held)):
            return True
        others = (stand_in for source, stand_in in self._shared if source() is not buffer)
        return writes and any(map(buffer.is_alias, others))

    def skips(self, size: float, inputs: Sequence[Any], outputs: Sequence[Any]) -> bool:
        """Whether a call of this `Call.size` is to run now, ahead of what is pending."""
        return False

    def prepare(self, op: Operation, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Run whatever must run before a call on these operands is recorded."""
        count = len(self.nodes)
        is_long = count > MOST_NODES and (
            (op is self._first and not self.unsized) or count > 2 * MOST_NODES
        )
        if is_long or self._is_heavy:
            self.flush()
        for writes, operands in ((False, inputs), (True, outputs)):
            for x in operands:
                if isinstance(x, Wrapper) and (buffer := x._buffer).graph is not self:
                    if len(graphs) > 1:
                        settle(buffer, writes=writes, besides=self)
                    if buffer.shared and self._meets_alias(buffer, writes):
                        self.flush()
        self._first = self._first or op
        self._quick_nodes = MOST_NODES if self.is_plain else -1

    def record(
        self, op: Operation, inputs: Sequence[Any], forms: Sequence[Form], form: Form
    ) -> Any:
        """The usual call, quickly: one new array, from scalars and arrays that are in the graph.

        Gives None for any other.
        """
        with self.lock:
            nodes, reads = self.nodes, []
            if len(nodes) > self._quick_nodes or len(graphs) > 1:
                return None
            for x, view in zip(inputs, forms):
                if type(x) is bytes:
                    reads.append(self.scalar(x, view))
                elif (buffer := x._buffer).graph is self:
                    if nodes[buffer.value][2].dtype is not view.dtype:
                        return None
                    reads.append((buffer.value, x._offset, view))
                elif (value := self._sources.get(ref(buffer))) is not None:
                    reads.append((value, x._offset, view))
                else:
                    return None
            nodes.append((op, tuple(reads), form, 0))
            return self.array(len(nodes) - 1, form)

    def add(self, op: Operation, reads: tuple[Read, ...], form: Form, output: int = 0) -> int:
        self.nodes.append((op, reads, form, output))
        return len(self.nodes) - 1

    def scalar(self, value: Any, form: Form) -> Read:
        """An operand that kernels take by value. Equal bytes are one node."""
        key = (value, form.dtype) if isinstance(value, (bytes, tuple)) else object()
        if (number := self._scalars.get(key)) is None:
            number = self._scalars[key] = self.add(SCALAR, (), form)
            self.inputs.append(value)
        return number, 0, form

    def read(self, x: Wrapper, form: Form) -> Read:
        buffer = x._buffer
        if buffer.graph is not self:
            return self._source(buffer), x._offset, form
        layout = self.nodes[buffer.value][2]
        if form.dtype is not layout.dtype and (part := part_of(layout, x._offset, form)):
            dense = new_form(form.device, form.dtype, form.shape, form.axis_order)
            return self.add(part.extract, ((buffer.value, *part[:2]),), dense), 0, dense
        return buffer.value, x._offset, form

    def empty(self, form: Form) -> Wrapper:
        with self.lock:
            return self.array(self.add(EMPTY, (), form), form)

    def array(self, value: int, form: Form) -> Wrapper:
        """A new array that holds node `value`. `form` is its layout, and has a container."""
        buffer = Buffer(MISSING, form)
        buffer.graph, buffer.value = self, value
        self._written.append(ref(buffer))
        result: Wrapper = object.__new__(form.container)  # type: ignore[arg-type]
        result._buffer, result._offset, result._form = buffer, 0, form
        return result

    def layout_for(self, target: Wrapper) -> Form:
        """The layout of a node that is to be written to `target`."""
        buffer, form = target._buffer, target._form
        buffer.reach = None
        if buffer.graph is not self:
            buffer.value, buffer.graph = self._source(buffer), self
            self._written.append(ref(buffer))
            self._held += [buffer] if buffer.shared else []
        if self._is_whole(buffer, target._offset, form):
            return form
        return new_form(form.device, form.dtype, form.shape, form.axis_order)

    def write(self, target: Wrapper, value: int) -> None:
        """`value` has the layout that `layout_for` gave."""
        buffer, offset, form = target._buffer, target._offset, target._form
        layout, new = self.nodes[buffer.value][2], (value, 0, self.nodes[value][2])
        if self._is_whole(buffer, offset, form):
            buffer.value = value
        elif form.dtype is not layout.dtype and (part := part_of(layout, offset, form)):
            whole, old = Wrapper._at(buffer, part.offset, part.form), (buffer.value, *part[:2])
            self.write(whole, self.add(part.insert, (new, old), self.layout_for(whole)))
        else:
            buffer.value = self.add(UPDATE, (new, (buffer.value, offset, form)), layout)

    def update(self, op: Operation, reads: Sequence[Read], target: Wrapper) -> None:
        """Add an operation that changes `target` where it lies. `layout_for` has been called."""
        buffer = target._buffer

        def apart(read: Read) -> Read:
            value, offset, form = read
            if value != buffer.value:
                return read
            once = compact(form)
            dense = new_form(form.device, form.dtype, once.shape, once.axis_order)
            copy = self.add(copying(form.dtype), ((value, offset, once),), dense)
            return copy, 0, spread(form, dense)

        inputs = (*map(apart, reads), (buffer.value, target._offset, target._form))
        buffer.value = self.add(op, inputs, self.nodes[buffer.value][2])

    def _is_whole(self, buffer: Buffer, offset: int, form: Form) -> bool:
        return not offset and form.is_dense and form.span == self.nodes[buffer.value][2].span

    def _source(self, buffer: Buffer) -> int:
        if (number := self._sources.get(source := ref(buffer))) is not None:
            return number
        self.inputs.append(self._input_for(buffer))  # first, as it may raise
        number = self._sources[source] = self.add(SOURCE, (), self._layout_of(buffer))
        if buffer.shared:
            self._shared.append((source, Buffer(None, buffer.form, buffer.shared)))
        low, high = buffer.form.span
        if high - low >= _WORTH_COUNTING:
            kept = sum(size for other, size in self._large if other() is None)
            self._is_heavy = kept + min(high - low, kept) > MOST_KEPT_BYTES
            self._large.append((source, high - low))
            self._quick_nodes = -1 if self._is_heavy else self._quick_nodes
        return number

    def _layout_of(self, buffer: Buffer) -> Form:
        return buffer.form if buffer.form.is_dense else without_layout(buffer.form)

    def _input_for(self, buffer: Buffer) -> Any:
        return Input(buffer)

    def count_masks(self) -> None:
        """Make each of the `unsized` arrays a plain one."""
        with self.lock:
            for x in list(self.unsized.values()) if self.unsized else ():
                len(x)

    def end_scope(self) -> None:
        self.flush()

    def flush(self) -> None:
        """Run what is pending."""
        with self.lock:
            if not self.nodes:
                return
            written = [buffer for each in self._written if (buffer := each()) is not None]
            homes = [self._sources.get(ref(buffer), NOWHERE) for buffer in written]
            roots = [(buffer.value, home) for buffer, home in zip(written, homes)]
            made = [buffer for buffer, home in zip(written, homes) if home == NOWHERE]
            try:
                plan = planner().plan_of(self.nodes, roots, get_device)
                for buffer, memory in zip(made, self._run(plan, written, made)):
                    buffer.memory, buffer.form = memory, self.nodes[buffer.value][2]
            finally:
                for buffer in written:
                    buffer.graph = None
                self._clear()

    def may_run_ahead(self, buffer: Buffer) -> bool:
        """Whether a buffer is pending, and costs less to compute twice than it would to flush."""
        with self.lock:
            is_pending = buffer.graph is self and not self.is_traced
            return is_pending and planner().is_cheap(self.nodes, buffer.value)

    def run_ahead(self, arrays: Sequence[Wrapper]) -> None:
        """Compute some reductions of such a buffer. All else goes on waiting."""
        with self.lock:
            made = [x._buffer for x in arrays if x._buffer.graph is self]
            plan = planner().plan_of(self.nodes, [(x.value, NOWHERE) for x in made], get_device)
            for buffer, memory in zip(made, self._run(plan, made, made)):
                buffer.memory, buffer.graph = memory, None
                self._written.remove(ref(buffer))

    def _run(self, plan: Plan, written: Sequence[Buffer], made: Sequence[Buffer]) -> list[Any]:
        return plan.run([x.address if isinstance(x, Input) else x for x in self.inputs])


class Input:
    """A source's memory, which outlives its buffer until the graph has run."""

    __slots__ = ("address", "memory")

    def __init__(self, buffer: Buffer) -> None:
        self.memory = buffer.memory
        self.address = get_device(buffer.form.device).address(buffer.memory)
