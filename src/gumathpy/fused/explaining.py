"""What `explain` says of a recorded call."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..graph.recording import Recorder
from ..graph.replays import Planned
from ..locations import Location
from ..plan.affine import Use
from ..plan.groups import Group
from ..plan.kernels import Launch
from ..plan.nodes import EMPTY, NOWHERE, SCALAR, Node
from ..plan.planner import Plan

_MOST_LINES = 12


class Kernel(NamedTuple):
    """One pass over some arrays. The borders of a stencil, and the steps of a long reduction, are
    further launches of the same kernel."""

    device: str
    work: str
    launches: int
    read: int
    written: int
    """Bytes."""
    lines: list[Location]
    ends: list[str]
    """Why each of its results is stored."""


class Explanation(str):
    """The text, with its facts as attributes."""

    kernels: list[Kernel]
    bytes_moved: int
    not_replayed: str
    """Why later calls cannot skip the Python; or "" if they can."""

    @classmethod
    def of(cls, name: str, recorder: Recorder) -> Explanation:
        kernels: list[Kernel] = []
        lines: list[str] = []
        for step in recorder.log:
            if isinstance(step, Planned):
                for kernel in _kernels(step.plan, step.lines):
                    kernels.append(kernel)
                    lines += _described(len(kernels), kernel)
            else:
                lines.append(f"{step.name} runs at once, after what it needs")
                lines.append(f"    {_line(step.location)}")
        moved, count = sum(kernel.read + kernel.written for kernel in kernels), len(kernels)
        heading = f"{name}: {count} kernel{'s' * (count != 1)}, {_size(moved)} moved"
        fate = (
            f"not replayed: {recorder.refusal}" if recorder.refusal else "replayed by later calls"
        )
        self = cls("\n".join([heading, fate, *lines]))
        self.kernels, self.bytes_moved, self.not_replayed = kernels, moved, recorder.refusal
        return self


@contextmanager
def undoing() -> Iterator[list[Callable[[], object]]]:
    """Gives a list of actions, which it then takes, from the last to the first."""
    actions: list[Callable[[], object]] = []
    try:
        yield actions
    finally:
        for action in reversed(actions):
            action()


def _kernels(plan: Plan, lines: Sequence[Location]) -> Iterator[Kernel]:
    for group, launches in plan.kernels:
        if group is not None:
            yield _kernel(group, launches, plan.nodes, lines)
            continue
        for _, (source, _) in launches:
            form = plan.nodes[source.value][2]
            size, reason = form.size * form.dtype.itemsize, "it could not be computed in place"
            yield Kernel(form.device, "copy", 1, size, size, [lines[source.value]], [reason])


def _kernel(
    group: Group, launches: Sequence[Launch], nodes: Sequence[Node], lines: Sequence[Location]
) -> Kernel:
    stored = [output.place for output in group.outputs]
    computed = sorted({use.value for use in (*group.definitions, *stored)})
    ends = (f"{_place(lines[out.place.value])} is stored: {out.reason}" for out in group.outputs)
    if group.call_out is not None:
        op, reads, _, _ = nodes[group.call_out]
        work = op.name
        read = sum(v.size * v.dtype.itemsize for i, _, v in reads if nodes[i][0] is not SCALAR)
        written = sum(nodes[use.value][2].size * use.dtype.itemsize for use in stored)
    else:
        work = f"loops of {tuple(group.loops)}"
        work += f", along {group.extents(group.row)}" if group.row else ""
        loads = [use for use in group.wanted if use.value != NOWHERE]
        read, written = (_bytes(group, uses, nodes) for uses in (loads, stored))
    where = list(dict.fromkeys(lines[number] for number in computed))
    return Kernel(
        group.device, work, len(launches), read, written, where, list(dict.fromkeys(ends))
    )


def _bytes(group: Group, uses: Iterable[Use], nodes: Sequence[Node]) -> int:
    """Each element counts once, however many shifted views reach it."""
    sizes: dict[int, int] = {}
    for use in uses:
        op, _, layout, _ = nodes[use.value]
        if op not in (SCALAR, EMPTY):
            moving = [loop for loop, _ in use.strides]
            count = group.trips() if use.counts else math.prod(group.extents(moving))
            size = sizes.get(use.value, 0) + count * layout.dtype.itemsize
            sizes[use.value] = min(size, layout.size * layout.dtype.itemsize or size)
    return sum(sizes.values())


def _described(number: int, kernel: Kernel) -> Iterator[str]:
    device, work, launches, read, written, lines, ends = kernel
    parts = f" in {launches} launches" if launches > 1 else ""
    traffic = f"reads {_size(read)}, writes {_size(written)}"
    yield f"kernel {number} on {device}: {work}{parts}; {traffic}"
    yield from (f"    {_line(line)}" for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield f"    and {len(lines) - _MOST_LINES} more lines"
    yield from (f"    ends: {end}" for end in ends)


def _place(location: Location) -> str:
    return f"{os.path.basename(location.path)}:{location.line}"


def _line(location: Location) -> str:
    return f"{_place(location)}  {location.source}".rstrip()


def _size(count: float) -> str:
    for unit in ("B", "kB", "MB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} GB"
