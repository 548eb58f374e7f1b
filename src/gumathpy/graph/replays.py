"""Runs the steps that a `Recorder` kept on other arrays."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..plan.buffers import Buffer
from ..plan.form import Form
from .transfers import cloned
from .wrapper import Wrapper

if TYPE_CHECKING:
    from .recording import Recorder


class Place(NamedTuple):
    """A view, in a recording."""

    slot: int
    offset: int
    form: Form
    is_variable: bool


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


Step = Callable[[Frame], None]


class Recording:
    """The steps of one call, which gave the arrays at `results`."""

    def __init__(self, recorder: Recorder, results: Sequence[Place]) -> None:
        self._initial, self._lates = recorder.initial, recorder.lates
        self._origins = recorder.origins
        returned = {place.slot for place in results}
        self._fresh = [slot for slot in recorder.constants if slot in recorder.changed | returned]
        last = {slot: time for time, (_, slots) in enumerate(recorder.steps) for slot in slots}
        self._steps = [(step, list[int]()) for step, _ in recorder.steps]
        for slot in last.keys() - returned:
            self._steps[last[slot]][1].append(slot)
        self.captured = [
            buffer
            for slot, buffer in enumerate(recorder.initial)
            if buffer is not None and slot not in recorder.constants
        ]
        """Buffers that the call reached by some way other than its arguments."""

    def replay(self, buffers: Sequence[Buffer], offsets: Sequence[int]) -> Frame:
        """Nothing that touches these buffers, or those captured, may be pending."""
        spare = len(self._initial) - len(buffers)
        frame = Frame(
            [*buffers, *self._initial[len(buffers) :]],
            [*map(operator.sub, offsets, self._origins), *[0] * spare],
            [compute() for compute in self._lates],
        )
        held = frame.buffers
        for slot in self._fresh:
            held[slot] = cloned(held[slot])
        for step, finished in self._steps:
            step(frame)
            for slot in finished:
                held[slot] = None
        return frame
