"""The steps that a `Recorder` keeps, and the frame in which they run on other arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ..backends import get_device
from ..locations import Location
from ..plan.buffers import Buffer
from ..plan.form import Form
from ..plan.nodes import Node
from .wrapper import Wrapper

if TYPE_CHECKING:
    from ..plan.planner import Plan


class Stale(Exception):
    """A guard has failed, before the replay had any effect."""


class Place(NamedTuple):
    """A view, in a recording."""

    slot: int
    offset: int
    form: Form
    is_variable: bool


class Late:
    """A scalar operand that each replay computes afresh, such as a generator's position."""

    def __init__(self, value: bytes, number: int) -> None:
        self.value, self.number = value, number


@dataclass(frozen=True)
class Slot:
    """A plan's input that is a buffer of the frame."""

    number: int


class Frame(NamedTuple):
    """The state of one replay."""

    buffers: list[Any]
    shifts: list[int]
    """How much further into its buffer each argument lies than when it was recorded."""
    lates: list[bytes]

    def array(self, place: Place) -> Wrapper:
        slot, offset, form, is_variable = place
        cls: Any = form.container
        array: Wrapper = cls._at(self.buffers[slot], offset + self.shifts[slot], form)
        return array._as_variable() if is_variable else array


class Planned:
    """A step that runs a plan.

    Args:
        nodes: Those of its graph, which may have grown since. The same goes for their `lines`.
        given: For each source and scalar in turn: a `Slot`, a `Late` or a value.
        made: The slots that it fills, each with its node, in the order of the plan's results.
        changed: Likewise, the slots whose memory it writes to.
    """

    is_guard = False

    def __init__(
        self,
        plan: Plan,
        nodes: Sequence[Node],
        lines: Sequence[Location],
        given: Sequence[Any],
        made: dict[int, int],
        changed: dict[int, int],
    ) -> None:
        self.plan, self.nodes, self.lines = plan, nodes, lines
        self.given, self.made, self.changed = given, made, changed
        self._sources = [
            (i, x.number, get_device(plan.input_devices[i]).address)
            for i, x in enumerate(given)
            if isinstance(x, Slot)
        ]
        self._lates = [(i, x.number) for i, x in enumerate(given) if isinstance(x, Late)]
        self._results = [(slot, nodes[value][2]) for slot, value in made.items()]
        self.touched = [slot for _, slot, _ in self._sources]

    def run(self, frame: Frame) -> None:
        buffers, shifts, values = frame
        inputs = list(self.given)
        for slot in self.changed:
            buffers[slot].reach = None
        for i, slot, address in self._sources:
            inputs[i] = address(buffers[slot].memory) + shifts[slot]
        for i, number in self._lates:
            inputs[i] = values[number]
        for (slot, form), memory in zip(self._results, self.plan.run(inputs)):
            buffers[slot] = Buffer(memory, form)


class Called(NamedTuple):
    """A step that repeats a call of `at_once`."""

    run: Callable[[Frame], None]
    touched: list[int]
    changed: list[int]
    name: str
    location: Location
    checks: bool
    """Whether it does nothing but raise."""
    lengths: Sequence[int]
    """See `at_once`."""
    is_guard: bool
    """See `guarding`."""


Step = Planned | Called
