"""A finished recording, which runs a `Recorder`'s steps on other arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence

from ..plan.buffers import Buffer
from .recording import Recorder
from .replays import Frame, Place
from .speculation import Speculation, speculated
from .transfers import cloned


class Recording:
    """The steps of one call, which gave the arrays at `results`. It may refuse the recorder."""

    def __init__(self, recorder: Recorder, results: Sequence[Place]) -> None:
        self._initial, self._lates = recorder.initial, recorder.lates
        self._origins = recorder.origins
        returned = {place.slot for place in results}
        self._fresh = [slot for slot in recorder.constants if slot in recorder.changed | returned]
        steps = speculated(recorder, returned)
        has_effect = bool(recorder.lates)
        for step in steps:
            if step.is_guard and has_effect:
                recorder.refuse(recorder.assumption, locates=False)
            has_effect |= any(i < len(self._origins) or self._initial[i] for i in step.changed)
        parts = ([*x.trial, *x.commit] if isinstance(x, Speculation) else [x] for x in steps)
        self.log = [step for part in parts for step in part]
        """What a replay runs, if no check fails."""
        last = {slot: time for time, step in enumerate(steps) for slot in step.touched}
        self._runs = [(step.run, list[int]()) for step in steps]
        for slot in last.keys() - returned:
            self._runs[last[slot]][1].append(slot)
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
        for run, finished in self._runs:
            run(frame)
            for slot in finished:
                held[slot] = None
        return frame
