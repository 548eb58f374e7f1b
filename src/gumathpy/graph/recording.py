"""A graph that also keeps every step that it runs, so that they can be run on other arrays.

Buffers are known by their slots. The first slots are the caller's arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from ..backends import HOST
from ..locations import Location, caller
from ..nests import leaves, mapped
from ..plan.buffers import Buffer
from ..plan.form import Form
from ..plan.nodes import GIVEN, Read, without_layout
from ..plan.operations import CallOut, Operation
from ..plan.planner import Plan
from .deferring import Repeat
from .pending import ELSEWHERE, Graph, Input
from .replays import Called, Frame, Late, Place, Planned, Slot, Stale, Step
from .scopes import graphs, thread
from .transfers import cloned, moving, restore
from .wrapper import Wrapper, arrays_among

_MOST_STEPS = 20_000


def late(compute: Callable[[], bytes], undo: Callable[[], object] | None = None) -> Any:
    """What `compute` gives, as an operand. A recording calls it again at each replay.

    `undo` takes back any effect that it has.
    """
    value = compute()
    if not graphs or not isinstance(graph := thread.graph, Recorder):
        return value
    graph.lates.append(compute)
    if undo and graph.undo is not None:
        graph.undo.append(undo)
    return Late(value, len(graph.lates) - 1)


def not_replayable(reason: str) -> None:
    """Say that the call which is being recorded, if any, has an effect that a replay would miss."""
    if graphs and (graph := thread.graph):
        graph.refuse(reason)


@contextmanager
def guarding(reason: str) -> Iterator[None]:
    """The checks in this block are of what the call that is being recorded goes on to assume. A
    replay in which one fails is given up, and the function runs instead.

    If it could have had an effect by then, the call is not replayed, for this `reason`.
    """
    graph = thread.graph
    graph.is_guarding, graph.assumption = True, graph.assumption or f"{reason}\n{caller()}"
    try:
        yield
    finally:
        graph.is_guarding = False


class _Leaf:
    """Keeps `mapped` out of a tuple."""

    def __init__(self, place: Place) -> None:
        self.place = place


class _Slot(Input):
    __slots__ = ("number",)
    number: int


class Recorder(Graph):
    """`arguments` are buffers, each with its view's offset and whether that is all of it.

    Given a list `undo`, it adds what takes back each effect, and keeps a `log`.
    """

    def __init__(
        self, arguments: Sequence[tuple[Buffer, int, bool]], *, undo: list[Any] | None = None
    ) -> None:
        self._slots = WeakKeyDictionary({each[0]: i for i, each in enumerate(arguments)})
        self._windows = {buffer for buffer, _, is_whole in arguments if not is_whole}
        self.origins, self.undo = [offset for _, offset, _ in arguments], undo
        self._adopted: WeakSet[Buffer] = WeakSet()
        self._reaches: WeakKeyDictionary[Buffer, int | None] = WeakKeyDictionary()
        self._locates, self.is_plain = undo is not None, undo is None
        self.initial: list[Buffer | None] = [None] * len(arguments)
        """What each slot starts with, unless it is an argument or a step makes it."""
        self.constants: dict[int, Buffer] = {}
        """The slots that the call made from host data, with the buffers that it made."""
        self.changed: set[int] = set()
        self._rewritten: list[Buffer] = []
        """The constants that wrap host memory, and have changed."""
        self._fixed: set[int] = set()
        """The slots whose present values follow from constants alone, as they will in a replay."""
        self.steps: list[Step] = []
        self.lates: list[Callable[[], bytes]] = []
        self.log: list[Step] = []
        """The same, even if they cannot be replayed."""
        self.refusal = ""
        """Why the steps cannot be replayed."""
        self.restorable: dict[Buffer, Buffer | None] = {}
        """Buffers that `start_again` puts back: each is copied if another library is given it."""
        self.may_raise = False
        """Whether some step could fail on other values."""
        self.is_guarding, self.assumption = False, ""
        """See `guarding`."""
        super().__init__()

    def _clear(self) -> None:
        super()._clear()
        self._lines: list[Location] = []

    @property
    def is_replayed(self) -> bool:  # type: ignore[override]
        return not self.refusal

    def refuse(self, reason: str, *, locates: bool = True) -> None:
        self.refusal = self.refusal or (f"{reason}\n{caller()}" if locates else reason)
        self.steps.clear()

    def start_again(self) -> bool:
        """Drop what is pending, unless the call has had an effect already."""
        if self.changed or self.lates:
            return False
        for exported, clone in self.restorable.items():
            if clone is not None:
                restore(exported, clone)
        for each in self._written:
            if buffer := each():
                buffer.graph = None
        self.unsized = None
        self._clear()
        return True

    def kept_constants(self) -> list[Any]:
        """The host memory that the call wrapped and then wrote to."""
        return [x.memory for x in self._rewritten]

    def _meets_alias(self, buffer: Buffer, writes: bool) -> bool:
        self._check_unshared(buffer)
        return super()._meets_alias(buffer, writes)

    def _check_unshared(self, buffer: Buffer) -> None:
        """A replay copies each constant by itself, so a write to one reaches no other."""
        if any(buffer.is_alias(x) for x in (*self._held, *self._rewritten) if x in self._adopted):
            self.refuse("it writes to a NumPy array that is no argument")

    def _will_change(self, buffer: Buffer) -> None:
        if (slot := self._slots.get(buffer)) is not None and slot not in self.changed:
            self.changed.add(slot)
            if buffer.shared and slot in self.constants:
                self._rewritten.append(buffer)
            if self.undo is not None:
                self.undo.append(partial(restore, buffer, cloned(buffer)))

    def add(self, op: Operation, reads: tuple[Read, ...], form: Form, output: int = 0) -> int:
        if self._locates:
            self._lines.append(caller())
        return super().add(op, reads, form, output)

    def adopt(self, buffer: Buffer) -> None:
        if buffer.shared and buffer.form.device != HOST.name:
            self.refuse("it wraps an array of another library")
        self._adopted.add(buffer)

    def look_at(self, buffer: Buffer, purpose: str, writes: bool) -> None:
        if buffer.graph is self:
            self.flush()
        if writes or not (self.is_constant(buffer) or self._slots.get(buffer) in self._fixed):
            self.refuse(purpose)
        if writes and not buffer.form.readonly:
            if self.restorable.get(buffer, buffer) is None:
                self.restorable[buffer] = cloned(buffer)
            if self.undo is not None and buffer in self._slots and buffer.graph is None:
                self.undo.append(partial(restore, buffer, cloned(buffer)))

    def vouch_for(self, buffer: Buffer) -> None:
        self._reaches[buffer] = buffer.reach

    def trusts(self, buffer: Buffer) -> bool:
        """What was known before the call need not hold for the arrays of a replay."""
        return self._reaches.get(buffer) == buffer.reach

    def is_constant(self, buffer: Buffer) -> bool:
        is_intact = buffer.graph is None and self._slots.get(buffer) not in self.changed
        return is_intact and buffer in self._adopted

    def slot(self, buffer: Buffer) -> int:
        """A buffer that is new here was made from host data, or else is captured."""
        if (number := self._slots.get(buffer)) is None:
            number = self.new_slot(buffer)
            self._check_unshared(buffer)
            if buffer in self._adopted and not self.refusal:
                self.constants[number], buffer = buffer, cloned(buffer)
                self._fixed.add(number)
            self.initial[number] = buffer
        return number

    def place(self, x: Wrapper) -> Place:
        return Place(self.slot(x._buffer), x._offset, x._form, getattr(x, "_is_variable", False))

    def new_slot(self, buffer: Buffer | None = None) -> int:
        if buffer is not None:
            self._slots[buffer] = len(self.initial)
        self.initial.append(None)
        return len(self.initial) - 1

    def aliased(self) -> set[int]:
        """The slots that share memory with another."""
        shared = [buffer for buffer in self._slots if buffer.shared]
        return {self._slots[buffer] for buffer in shared if any(map(buffer.is_alias, shared))}

    def _layout_of(self, buffer: Buffer) -> Form:
        return (
            without_layout(buffer.form) if buffer in self._windows else super()._layout_of(buffer)
        )

    def _input_for(self, buffer: Buffer) -> Any:
        source = _Slot(buffer)
        source.number = self.slot(buffer)
        return source

    def _run(self, plan: Plan, written: Sequence[Buffer], made: Sequence[Buffer]) -> list[Any]:
        if thread.graph is not self:
            self.refuse(ELSEWHERE)
        for buffer in written:
            self._will_change(buffer)
        results = {self.new_slot(buffer): buffer.value for buffer in made}
        self._note_fixed(written)
        changed = {slot: x.value for x in written if (slot := self._slots[x]) not in results}
        given = self.inputs
        kept = [Slot(x.number) if isinstance(x, _Slot) else x for x in given]
        self._keep(Planned(plan, self.nodes, self._lines, kept, results, changed))
        self.inputs = [x.value if isinstance(x, Late) else x for x in given]
        try:
            return super()._run(plan, written, made)
        finally:
            self.inputs = given

    def may_run_ahead(self, buffer: Buffer) -> bool:
        return not self._has_pending_writes() and super().may_run_ahead(buffer)

    def _has_pending_writes(self) -> bool:
        return any(each() in self._slots for each in self._written if each())

    def _note_fixed(self, written: Sequence[Buffer]) -> None:
        given, varying = iter(self.inputs), set[int]()
        for number, (op, reads, form, _) in enumerate(self.nodes):
            if op in GIVEN:
                x = next(given)
                varies = x.number not in self._fixed if type(x) is _Slot else type(x) is Late
            else:
                is_opaque = isinstance(op, CallOut) and op is not moving(form.device)
                varies = is_opaque or any(read[0] in varying for read in reads)
            if varies:
                varying.add(number)
        for buffer in written:
            is_exposed = buffer.shared and buffer not in self._adopted  # to writes through an alias
            note = self._fixed.discard if is_exposed or buffer.value in varying else self._fixed.add
            note(self._slots[buffer])

    def before(self, repeat: Repeat, arrays: Sequence[Wrapper]) -> bool:
        self.may_raise = True
        # If a check fails, the writes before it must have been done.
        if not repeat.checks or self._has_pending_writes():
            self.flush()
        super().before(repeat, arrays)
        if not all(isinstance(x, Wrapper) for x in repeat.writes):
            self.refuse("it writes to an array of another library that is no argument")
        for x in arrays:
            self.slot(x._buffer)
        for x in arrays_among(repeat.writes):
            self._will_change(x._buffer)
            self._fixed.discard(self.slot(x._buffer))
        return False

    def resolved(self, arguments: tuple[Any, ...]) -> Any:
        return mapped(lambda x: x.value if isinstance(x, Late) else x, arguments)

    def after(self, repeat: Repeat, result: Any) -> None:
        def kept(x: Any) -> Any:
            if isinstance(x, Wrapper):
                return _Leaf(self.place(x))
            return x.copy("K") if hasattr(x, "__array_interface__") and x.ndim else x

        function, template = repeat.function, mapped(kept, repeat.arguments)
        written = [self.slot(x._buffer) for x in arrays_among(repeat.writes)]
        touched = [x.place.slot for x in leaves(template) if isinstance(x, _Leaf)]
        made = arrays_among(leaves(result))
        if len(made) < sum(x is not None for x in leaves(result)):
            self.refuse(f"{repeat.name} gives values to the host")
        slots = [self.new_slot(x._buffer) for x in made]

        location, is_guard = caller(), self.is_guarding

        def step(frame: Frame) -> None:
            def given(x: Any) -> Any:
                if isinstance(x, Late):
                    return frame.lates[x.number]
                return frame.array(x.place) if isinstance(x, _Leaf) else x

            try:
                results = function(*mapped(given, template))
            except Exception as error:
                if is_guard:
                    raise Stale from None
                error.add_note(f"in the replay of\n{location}")
                raise
            for slot in written:
                frame.buffers[slot].reach = None
            for slot, x in zip(slots, arrays_among(leaves(results))):
                frame.buffers[slot] = x._buffer

        kind = repeat.checks, repeat.lengths, is_guard
        self._keep(Called(step, touched, written, repeat.name, location, *kind))

    def _keep(self, step: Step) -> None:
        self.log += [step] * self._locates
        if len(self.steps) >= _MOST_STEPS:
            self.refuse(f"it has more than {_MOST_STEPS:,} steps")
        if not self.refusal:
            self.steps.append(step)
