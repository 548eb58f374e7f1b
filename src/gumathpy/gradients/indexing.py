"""The rules for gathers, scatters, `reduceat` and sorts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..creation import arange, empty
from ..expr.reducer import LeftFold, Reducer
from ..graph.ranges import within
from ..plan.indexing import Scatter, Sort
from ..plan.operations import CallOut, Map
from ..typetable import TABLE
from ..ufuncs import scatter
from .backward import through
from .cotangents import Picked
from .routines import unsorted
from .steps import Rule, Step, applied, as_type, copied, run


def rule(op: Any) -> Rule | None:
    if isinstance(op, Map):
        return Rule(_gather, slice(1, None)) if op.name == "gather" and not op.origin else None
    origin = op.origin if isinstance(op, CallOut) else None
    if isinstance(origin, Sort):
        return Rule(_sort)
    if isinstance(origin, Scatter):
        if origin.origin is None:
            return Rule(_assignment, slice(1))
        if origin.origin[0] in (TABLE["add"], TABLE["subtract"]):
            return Rule(_accumulation, slice(1))
        return Rule(_update, before=lambda step, outputs: outputs[0][_cells(step)])
    is_segmented = type(origin) is tuple and isinstance(origin[0], Reducer | LeftFold)
    return Rule(_segments) if is_segmented else None


def _checked(indices: Any, length: int) -> Any:
    """Indices that the forward call has checked, so that no GPU is waited for again."""
    return within(copied(indices), length)


def _gather(step: Step, g: Any) -> Sequence[Any]:
    """The inputs are the blocks' addresses, then each index with its axis's length and stride."""
    blocks = step.sources[0]
    lengths, strides = (
        [int.from_bytes(raw, "little", signed=True) for raw in step.saved[i::3]] for i in (2, 3)
    )
    indices = [step.operand(i) for i in range(1, len(step.saved), 3)]
    indices = [x.reshape((1,) * (g.ndim - x.ndim) + x.shape) for x in indices]
    picked = [axis for axis in range(g.ndim) if any(x.shape[axis] > 1 for x in indices)]
    rest = [axis for axis in range(g.ndim) if axis not in picked]
    key = tuple(
        _checked(x.reshape(1, *(x.shape[axis] for axis in picked)).to_device(g.device), length)
        for x, length in zip(indices, lengths)
    )
    shape = (*lengths, *(blocks.shape[axis] for axis in rest))
    steps = (*strides, *(blocks.strides[axis] for axis in rest))
    return [Picked(shape, steps, key, g.transpose(picked + rest)[None])]


def _cells(step: Step) -> Any:
    """A scatter's indices, as a vector. The target is a vector of cells."""
    cells = step.operand(0).to_device(step.device).reshape(-1)
    return _checked(cells, step.targets[0].shape[0])


def _accumulation(step: Step, g: Any) -> Sequence[Any]:
    if not step.wanted[1]:
        return []
    part = g[_cells(step)].reshape(step.sources[1].shape)
    return [None, part if step.op.origin.origin[0] is TABLE["add"] else -part]


def _winners(step: Step, cells: Any, *, last: bool) -> Any:
    """For each index, the position of the last one that picks its cell, or else of the first."""
    marks = empty(step.targets[0].shape[0], "int64", device=step.device)
    order = slice(None, None, 1 if last else -1)
    marks[cells[order]] = arange(len(cells), device=step.device)[order]
    return marks[cells]


def _by_cell(x: Any, like: Any) -> Any:
    return x.reshape(-1, *[1] * (like.ndim - 1))


def _zero(like: Any) -> Any:
    return np.zeros_like(like, shape=())


def _assignment(step: Step, g: Any) -> Sequence[Any]:
    cells, part = _cells(step), None
    if step.wanted[1]:
        wins = _winners(step, cells, last=True) == arange(len(cells), device=step.device)
        part = np.where(_by_cell(wins, g), g[cells], 0).reshape(step.sources[1].shape)
    scatter.assign(g, cells, _zero(g))
    return [None, part]


def _in_rounds(join: Any, state: Any, cells: Any, *values: Any) -> Any:
    """`at`, as one round for each time that a cell is picked. It reads how many there are."""
    order = np.argsort(cells)
    ordered = cells[order]
    rank = arange(len(cells), device=cells.device) - np.searchsorted(ordered, ordered)
    state = state.copy()
    for count in range(int(rank.max(initial=-1)) + 1):
        now = order[rank == count]
        state[cells[now]] = join(state[cells[now]], *(x[now] for x in values))
    return state


def _update(step: Step, g: Any) -> Sequence[Any]:
    """Each cell's value is followed at the position of the first index that picks it."""
    function, sig = step.op.origin.origin
    cells, old = _cells(step), step.extra
    firsts = _winners(step, cells, last=False)
    is_first = _by_cell(firsts == arange(len(cells), device=step.device), old)

    def again(old: Any, values: Any) -> list[Any]:
        operands = [values.reshape(old.shape)] * (function.nin - 1)
        return [_in_rounds(partial(applied, function.name, sig), old, firsts, *operands)]

    operands, wanted = [old, step.operand(1).to_device(step.device)], [True, step.wanted[1]]
    by_old, by_values = through(again, operands, wanted, np.where(is_first, g[cells], 0))
    scatter.assign(g, cells, _zero(g) if by_old is None else by_old[firsts])
    return [None, by_values]


def _segments(step: Step, g: Any) -> Sequence[Any]:
    """The inputs are the array, and where each stretch starts and stops. Stretches may overlap."""
    worker, axis = step.op.origin
    sig = worker.origin if isinstance(worker, LeftFold) else worker.origin[1]
    starts, others = step.operand(1), step.operand(2) - step.operand(1) - 1
    owners = np.repeat(arange(len(starts), device=step.device), others)
    places = (
        arange(len(owners), device=step.device) + (starts + 1 + others - others.cumsum())[owners]
    )

    def again(x: Any) -> list[Any]:
        x = np.moveaxis(as_type(x, sig.output_types[0]), axis, 0)
        y = x[starts]
        if isinstance(worker, Reducer) and worker.origin[0] is TABLE["add"]:
            np.add.at(y, owners, x[places])
        else:
            y = _in_rounds(partial(applied, step.op.name, sig), y, owners, x[places])
        return [np.moveaxis(y, 0, axis)]

    return through(again, [step.operand(0)], [True], g)


def _sort(step: Step, g: Any, *positions: None) -> Sequence[Any]:
    """Equal elements keep their order, whether or not the sort did."""
    work, x = step.op.origin, step.operand(0)
    if step.op.name == "top_k":
        part = np.zeros_like(x)
        np.put_along_axis(part, run(step.op, [x], (x._form,), tuple(step.targets))[1], g, work.axis)
        return [part]
    return [unsorted(g, x if work.is_ascending else -x, work.axis)]
