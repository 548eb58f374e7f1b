"""Whether a kernel can compute a node where it uses it, and how. Every refusal has a reason."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from . import costs
from .affine import Index, Region, Use, boxed, composed, indices_in, ranges, rescaled
from .device import Device
from .form import Form
from .groups import Definition, Group
from .nodes import NOWHERE, UPDATE, Node
from .operations import Map, Reduce, Scan
from .overlap import overlaps


class Refusal(Exception):
    """Its argument says why a node is stored."""


class Overwrite(NamedTuple):
    """An assignment that is done in the memory of the node that it changes."""

    group: Group
    value: int
    places: list[Use]


_RESHAPED = "it is read in another shape or dtype"
_PARTLY = "only a part of a kernel's loops uses it"
_MOST_OVERWRITES = 16


class Inliner:
    def __init__(self, nodes: Sequence[Node], device_of: Callable[[str], Device]) -> None:
        self._nodes, self._device_of = nodes, device_of
        self.overwritten: dict[int, Overwrite] = {}

    def define(self, group: Group, use: Use, *, unroll: bool) -> Definition:
        """`use` in terms of its node's inputs. With `unroll`, a reduction is written out."""
        op, reads, layout, _ = node = self._nodes[use.value]
        if use.counts:
            raise Refusal("it is indexed by an array")
        if layout.device != group.device:
            raise Refusal("it is on another device")
        if is_partial(node) and (use.box or group.row):
            raise Refusal("it may raise or never end, so it must see no padding")
        indices = indices_in(layout, use, group.loops)
        if indices is None:
            inputs = [rescaled(read, layout, use) for read in reads]
            if not isinstance(op, Map) or None in inputs:
                raise Refusal(_RESHAPED)
            definition = Definition(tuple(filter(None, inputs)))
        elif op is UPDATE:
            definition = self._assignment(group, use, node, indices)
        elif isinstance(op, Map):
            definition = Definition(tuple(composed(read, indices, use.box) for read in reads))
        elif isinstance(op, Reduce) and unroll:
            definition = _written_out(use, node, indices)
        else:
            definition = self._along_row(group, use, node, indices)
        loops = group.loops + self.new_loops(group, node, definition)
        for each in definition.inputs:
            if each.counts and each.box and each.value != NOWHERE:
                raise Refusal(_PARTLY)
            self.check_intact(group, each, loops)
        return definition

    def new_loops(self, group: Group, node: Node, definition: Definition) -> list[int]:
        """The extents of the loops that `definition` adds to the group."""
        op, reads, _, _ = node
        if not definition.row or definition.row[0] < len(group.loops):
            return []
        assert isinstance(op, Reduce)
        return [reads[0][2].shape[axis] for axis in _long_axes(node)]

    def holds(self, group: Group, row: Sequence[int], across: bool) -> bool:
        """Whether a row with these extents stays on chip, to be used after its reduction."""
        return self._device_of(group.device).holds(math.prod(row), across)

    def check_intact(self, group: Group, use: Use, loops: Sequence[int]) -> None:
        """Refuse to read what an assignment will have changed by then."""
        overwrite = self.overwritten.get(use.value)
        for _ in range(_MOST_OVERWRITES):
            if overwrite is None or overwrite.group.rank < group.rank:
                return
            _, offset, region = self._nodes[overwrite.value][1][-1]
            in_step = overwrite.group is group and any(use[1:4] == p[1:4] for p in overwrite.places)
            if use.counts or not (in_step or is_apart(use, loops, offset, region)):
                break
            overwrite = self.overwritten.get(overwrite.value)
        raise Refusal("an assignment changes its input")

    def _assignment(self, group: Group, use: Use, node: Node, indices: list[Index]) -> Definition:
        _, (new, (old, offset, view)), layout, _ = node
        region = Region.of(layout, offset, view)
        inside = region and region.trips(indices, use.box, group.loops)
        if region is None or inside is None:
            return self._strided_assignment(group, use, node)
        unchanged = use._replace(value=old)
        box = boxed(inside, group.loops) if inside != [(0, 0)] else None
        if box is None or box == use.hole:
            return Definition((unchanged,))
        changed = composed(new, region.within(indices), box)
        if box == use.box:
            return Definition((changed,))
        return Definition((changed, unchanged._replace(hole=box)), box)

    def _strided_assignment(self, group: Group, use: Use, node: Node) -> Definition:
        """For a view that is no box: only what lies apart from it, or is that very view."""
        _, (new, (old, offset, view)), _, _ = node
        if is_apart(use, group.loops, offset, view):
            return Definition((use._replace(value=old),))
        for indices in group.covering(view.shape):
            if composed((use.value, offset, view), indices)[:4] == use[:4]:
                return Definition((composed(new, indices, use.box),))
        raise Refusal("it is read across an assignment to a strided view")

    def _along_row(self, group: Group, use: Use, node: Node, indices: list[Index]) -> Definition:
        op, reads, _, _ = node
        assert isinstance(op, Reduce | Scan)
        first, axes, waiting = reads[0][2], _long_axes(node), group.wanted.get(use, 0)
        extents, across = tuple(first.shape[axis] for axis in axes), is_across(node)
        if use.box or group.is_piecewise or group.is_partial:
            raise Refusal(_PARTLY)
        if isinstance(op, Scan):
            row = _scanned_loop(group, indices, axes, extents)
            on_chip = waiting > 0
        else:
            indices = _with_leaves(node, indices, [])
            still = group.still(use.strides)
            if not still:
                row = tuple(range(len(group.loops), len(group.loops) + len(axes)))
            elif set(still) == set(group.row):
                row = group.row
            else:
                row = tuple(loop for _, loop in sorted(zip(map(axes.index, sorted(axes)), still)))
            if still and (len(still) != len(axes) or group.extents(row) != extents):
                raise Refusal("it is broadcast along other axes than it reduces")
            for axis, loop in zip(axes, row):
                indices[axis] = 0, ((loop, 1),)
            on_chip = bool(still) and (waiting > 0 or not group.row or _writes_rows(group))
        if group.row and (group.row != row or group.across != across):
            raise Refusal("its kernel reduces along other axes")
        if waiting >= costs.MOST_STAGES:
            raise Refusal("too many reductions wait for it")
        if on_chip and not self.holds(group, extents, across):
            raise Refusal("its rows do not fit on chip")
        count = len(op.worker.inputs)
        extras = [(0, ()) if axis in op.axes else index for axis, index in enumerate(indices)]
        inputs = (composed(read, indices if i < count else extras) for i, read in enumerate(reads))
        return Definition(tuple(inputs), row=row)


def is_partial(node: Node) -> bool:
    return isinstance(node[0], Map) and node[0].program.is_partial


def is_across(node: Node) -> bool:
    """Whether a reduction's leaves are not along its input's fastest axis."""
    first = node[1][0][2]
    fastest = [axis for axis in first.axis_order if first.shape[axis] > 1][-1:]
    return not set(fastest) <= set(_long_axes(node))


def _long_axes(node: Node) -> list[int]:
    op, reads, _, _ = node
    assert isinstance(op, Reduce | Scan)
    return [axis for axis in op.axes if reads[0][2].shape[axis] > 1]


def _writes_rows(group: Group) -> bool:
    return any(loop in group.row for out in group.outputs for loop, _ in out.place.strides)


def _scanned_loop(
    group: Group, indices: Sequence[Index], axes: Sequence[int], extents: tuple[int, ...]
) -> tuple[int, ...]:
    """The loop that runs forwards over the whole of a scan's axis, and over nothing else."""
    moves = [loop for _, steps in indices for loop, _ in steps]
    for axis in axes:
        start, steps = indices[axis]
        if not start and len(steps) == 1 and steps[0][1] == 1:
            row = (steps[0][0],)
            if group.extents(row) == extents and sorted(moves) == list(range(len(group.loops))):
                return row
    raise Refusal("it is not used in the order in which it is scanned")


def _with_leaves(node: Node, indices: Sequence[Index], leaf: Sequence[int]) -> list[Index]:
    """Positions in a reduction's result, as positions of one `leaf` in its input."""
    op, reads, _, _ = node
    assert isinstance(op, Reduce)
    ndim = len(reads[0][2].shape)
    kept = iter(x for i, x in enumerate(indices) if len(indices) < ndim or i not in op.axes)
    places = dict(zip(op.axes, leaf))
    return [(places.get(axis, 0), ()) if axis in op.axes else next(kept) for axis in range(ndim)]


def _written_out(use: Use, node: Node, indices: Sequence[Index]) -> Definition:
    op, reads, _, _ = node
    assert isinstance(op, Reduce)
    shape, count = reads[0][2].shape, len(op.worker.inputs)
    leaves = product(*(range(shape[axis]) for axis in op.axes))
    places = [_with_leaves(node, indices, leaf) for leaf in leaves]
    inputs = [composed(read, place, use.box) for place in places for read in reads[:count]]
    return Definition((*inputs, *(composed(read, places[0], use.box) for read in reads[count:])))


def is_apart(use: Use, loops: Sequence[int], offset: int, view: Form) -> bool:
    bounds = ranges(use.box, loops)
    start = use.offset + sum(step * bounds[loop][0] for loop, step in use.strides)
    shape = tuple(bounds[loop][1] - bounds[loop][0] for loop, _ in use.strides)
    read = Form(view.device, use.dtype, shape, tuple(step for _, step in use.strides))
    return not overlaps(read, view, offset - start)
