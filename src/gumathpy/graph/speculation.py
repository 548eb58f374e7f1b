"""Fuses a replay across its checks of values, such as those of computed indices.

A check cuts the graph: all that the function holds at that line is stored, and a GPU is waited for.
Checks seldom fail, so a replay runs the plans around them as one, into new memory, and checks
afterwards. If one fails, nothing has been written yet, and the recorded steps run in its place.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial

from ..backends import HOST
from ..dtypes import INT64, UINT8, DType
from ..expr import Element, Value
from ..locations import Location
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.nodes import Read, updates
from ..plan.operations import Map, along_axes
from .drafts import Draft
from .pending import MOST_NODES
from .ranges import CHECK, WORD, greatest_code, position, word
from .recording import Recorder
from .replays import Called, Frame, Planned, Stale, Step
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
        self.changed = [slot for step in commit for slot in step.changed]
        self.is_guard = any(step.is_guard for step in strict)

    def run(self, frame: Frame) -> None:
        rest = self.commit
        try:
            for step in self.trial:
                step.run(frame)
        except Exception:
            if self.is_guard:  # the strict steps may write before they come to it
                raise Stale from None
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
    flags = _Flags(draft, plans, checks)
    for step in plans:
        draft.append(step, partial(flags.follow, step))
    nodes, values = draft.nodes, draft.values
    homes = {slot: nodes[n][2] for slot, n in draft.sources.items() if values.get(slot, n) != n}
    if not aliased.isdisjoint(homes) or not all(layout.size for layout in homes.values()):
        return None
    others = [check for check in checks if not check.lengths]
    kept = kept.union(*(check.touched for check in others))
    fresh = {slot: n for slot, n in values.items() if slot not in draft.sources}
    spared = [nodes[n][2] for slot, n in fresh.items() if slot not in kept]
    if sum(map(_bytes, homes.values())) >= sum(map(_bytes, spared)):
        return None

    made = {slot: n for slot, n in fresh.items() if slot in kept}
    overwritten = {reads[-1][0] for op, reads, _, _ in nodes if updates(op)}
    if not overwritten.isdisjoint(made.values()):  # a check's operand, then let go
        return None
    flagged = {n: new_slot() for n in flags.stored()}
    shadows = {slot: new_slot() for slot in homes}
    made |= {slot: n for n, slot in flagged.items()}
    made |= {shadows[slot]: values[slot] for slot in homes}
    trial: list[Step] = [draft.planned(made, {}), *others]
    for n, _, layout in flags.latest.values():
        trial += _none_set(flagged[n], layout, draft.lines[n : n + 1], checks[0], new_slot())
    commit, changed = Draft(), {}
    for slot, layout in homes.items():
        commit.line = draft.lines[values[slot] : values[slot] + 1]
        commit.read(slot, layout)
        changed[slot] = commit.copy(commit.read_new(shadows[slot], nodes[values[slot]][2]))
    return Speculation(trial, [commit.planned({}, changed)] if homes else [], run)


def _bytes(form: Form) -> int:
    return form.size * form.itemsize


class _Flags:
    """Nodes that are set where an index has been out of range so far, one for each shape. Unlike
    the reductions that they stand for, they share the kernel that takes the indices."""

    def __init__(self, draft: Draft, plans: Sequence[Planned], checks: Sequence[Called]) -> None:
        lengths = {slot: n for check in checks for slot, n in zip(check.touched, check.lengths)}
        self._lengths = {
            (step, number): lengths[slot]
            for step in plans
            for slot, number in step.made.items()
            if slot in lengths
        }
        self._draft, self._earlier = draft, set[int]()
        self.latest: dict[object, Read] = {}

    def stored(self) -> list[int]:
        """The latest; and those before each node that ends a kernel, which would otherwise be
        computed after it, from indices that had been kept for the purpose."""
        return sorted(self._earlier | {number for number, _, _ in self.latest.values()})

    def follow(self, step: Planned, original: int, number: int) -> None:
        draft = self._draft
        op, reads, form, _ = draft.nodes[number]
        if (length := self._lengths.get((step, original))) is None:
            self._earlier.update(() if isinstance(op, Map) else self.stored())
            return
        view = reads[0][2]
        flag = self.latest.get((form.device, view.shape)) or draft.scalar(b"\0", _FLAG)
        operands = flag, reads[0], draft.scalar(word(length), WORD)
        layout = new_form(form.device, UINT8, view.shape, view.axis_order)
        self.latest[form.device, view.shape] = draft.add(_flagging(view.dtype), operands, layout)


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
