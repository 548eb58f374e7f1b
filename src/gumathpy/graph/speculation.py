"""Fuses a replay across its checks of values, such as those of computed indices.

A check cuts the graph: all that the function holds at that line is stored, and a GPU is waited for.
Checks seldom fail, so a replay runs the plans around them as one, into new memory, and checks
afterwards. If one fails, nothing has been written yet, and the recorded steps run in its place.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from ..backends import HOST, get_device
from ..dtypes import INT64, UINT8, DType
from ..expr import Element, Value
from ..locations import Location
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.nodes import Read
from ..plan.operations import Map, along_axes
from .drafts import Draft
from .pending import MOST_NODES
from .ranges import CHECK, WORD, greatest_code, position, word
from .recording import Recorder
from .replays import Called, Frame, Planned, Step
from .transfers import transfer
from .wrapper import new_form

_FLAG = shared_form(IMMEDIATE, UINT8, (), ())


class Speculation:
    """A step that stands for `strict`. Its `trial` writes to nothing that exists."""

    def __init__(
        self, trial: Sequence[Step], commit: Sequence[Step], strict: Sequence[Step]
    ) -> None:
        self.trial, self.commit, self._strict = trial, commit, strict
        self.touched = [slot for step in (*trial, *commit, *strict) for slot in step.touched]

    def run(self, frame: Frame) -> None:
        rest = self.commit
        try:
            for step in self.trial:
                step.run(frame)
        except Exception:
            rest = self._strict
        for step in rest:
            step.run(frame)


def speculated(recorder: Recorder, returned: Collection[int]) -> list[Step | Speculation]:
    """The recorder's steps, with each run of plans and checks as one where that is worth it."""
    steps = recorder.steps
    if not any(isinstance(step, Called) and step.checks for step in steps):
        return list(steps)
    last = {slot: time for time, step in enumerate(steps) for slot in step.touched}
    result: list[Step | Speculation] = []
    done, aliased = 0, recorder.aliased()
    for start, stop in _runs(steps):
        kept = {slot for slot, time in last.items() if time >= stop}.union(returned)
        if joined := _speculation(steps[start:stop], kept, aliased, recorder.new_slot):
            result += [*steps[done:start], joined]
            done = stop
    return [*result, *steps[done:]]


def _runs(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    """The bounds of each run of plans, with only checks between them, of what none changes."""
    start = 0
    while start < len(steps):
        stop = start + 1
        sizes: dict[int, int] = {}  # by graph, as one may be run ahead several times
        checked: set[int] = set()
        changed: set[int] = set()
        made: set[int] = set()
        for time in range(start, len(steps)):
            if isinstance(step := steps[time], Planned):
                sizes[id(step.nodes)] = len(step.plan.nodes)
                changed.update(step.changed)
                made.update(step.made)
                may_join = step.plan.is_total
            else:
                checked.update(step.touched)
                may_join = step.checks and time > start
                may_join &= not step.lengths or made.issuperset(step.touched)
            if not may_join or checked & changed or sum(sizes.values()) > MOST_NODES:
                break
            stop = time + 1 if isinstance(step, Planned) else stop
        if stop > start + 1:
            yield start, stop
        start = stop


def _speculation(
    run: Sequence[Step], kept: set[int], aliased: set[int], new_slot: Callable[[], int]
) -> Speculation | None:
    """`kept` are the slots that are needed after the run."""
    plans = [step for step in run if isinstance(step, Planned)]
    checks = [step for step in run if isinstance(step, Called)]
    if not (plans and checks):
        return None
    draft = Draft()
    for step in plans:
        draft.append(step)
    nodes, values = draft.nodes, draft.values
    homes = {slot: nodes[n][2] for slot, n in draft.sources.items() if values.get(slot, n) != n}
    if not aliased.isdisjoint(homes) or not all(layout.size for layout in homes.values()):
        return None
    flagged = [check for check in checks if _may_wait(draft, check)]
    others = [check for check in checks if check not in flagged]
    kept = kept.union(*(check.touched for check in others))
    fresh = {slot: n for slot, n in values.items() if slot not in draft.sources}
    spared = [nodes[n][2] for slot, n in fresh.items() if slot not in kept]
    if sum(map(_cost, homes.values())) >= sum(map(_cost, spared)):
        return None

    made = {slot: n for slot, n in fresh.items() if slot in kept}
    if not draft.overwritten.isdisjoint(made.values()):  # a check's operand, then let go
        return None
    flags = {new_slot(): n for n in _flags(draft, flagged)}
    shadows = {slot: new_slot() for slot in homes}
    made |= flags | {shadows[slot]: values[slot] for slot in homes}
    trial: list[Step] = [draft.planned(made, {}), *others]
    for slot, n in flags.items():
        trial += _none_set(slot, nodes[n][2], draft.lines[n : n + 1], checks[0], new_slot())
    commit, changed = Draft(), {}
    for slot, layout in homes.items():
        commit.line = draft.lines[values[slot] : values[slot] + 1]
        commit.read(slot, layout)
        changed[slot] = commit.copy(commit.read_new(shadows[slot], nodes[values[slot]][2]))
    return Speculation(trial, [commit.planned({}, changed)] if homes else [], run)


def _cost(form: Form) -> float:
    """Of storing an array, and reading it again."""
    balance = get_device(form.device).balance
    return balance.launch + 2 * balance.byte * form.size * form.dtype.itemsize


def _may_wait(draft: Draft, check: Called) -> bool:
    """Whether it checks indices that are still there when all the rest of the draft has run."""
    indices = (draft.nodes[draft.values[slot]][1][0][0] for slot in check.touched)
    return bool(check.lengths) and draft.overwritten.isdisjoint(indices)


def _flags(draft: Draft, checks: Sequence[Called]) -> list[int]:
    """Nodes that are set where an index is out of range, one for each shape. Unlike the reductions
    that they stand for, they share the kernel that takes the indices."""
    flags: dict[object, Read] = {}
    for check in checks:
        for slot, length in zip(check.touched, check.lengths):
            number = draft.values[slot]
            indices, draft.line = draft.nodes[number][1][0], draft.lines[number : number + 1]
            view, device = indices[2], draft.nodes[number][2].device
            key = device, view.shape
            reads = (
                flags.get(key) or draft.scalar(b"\0", _FLAG),
                indices,
                draft.scalar(word(length), WORD),
            )
            layout = new_form(device, UINT8, view.shape, view.axis_order)
            flags[key] = draft.add(_flagging(view.dtype), reads, layout)
    return [number for number, _, _ in flags.values()]


@cache
def _flagging(dtype: DType) -> Map:
    def body(flag: Value, index: Value, length: Value) -> list[Element]:
        return [flag | (~position(index, length)[1]).to(UINT8)]

    return Map(CHECK, body, (UINT8, dtype, INT64), (UINT8,))


def _none_set(
    flags: int, layout: Form, line: Sequence[Location], check: Called, slot: int
) -> list[Step]:
    """The steps that raise if any of the `flags` is set. They reduce them into `slot`."""
    draft, total = Draft(), new_form(layout.device, UINT8, ())
    draft.line = line
    op = along_axes(CHECK, greatest_code(UINT8, False), layout.axis_order, False)
    number = draft.add(op, [draft.read_new(flags, layout)], total)[0]

    def run(frame: Frame) -> None:
        if transfer(frame.buffers[slot].memory, total, HOST)[0]:
            raise IndexError

    return [draft.planned({slot: number}, {}), check._replace(run=run, touched=[slot], name=CHECK)]
