"""What decides whether an assignment to a view is done in place, or makes a new array."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence

from .affine import Region
from .nodes import EMPTY, UPDATE, Node
from .operations import Map, Reduce, Scan
from .overlap import overlaps

_MOST_PIECES = 9
"""Assignments to one new array that its readers may tell apart: a padded matrix takes five."""
_MOST_SEARCHED = 256


def is_fusible(node: Node) -> bool:
    op, reads, _, _ = node
    if isinstance(op, Scan):
        return any(reads[0][2].shape[axis] > 1 for axis in op.axes)
    return isinstance(op, Map | Reduce)


def is_large(nodes: Sequence[Node], number: int) -> bool:
    """Whether an assignment is to a box that is most of a dense array."""
    _, (_, (_, offset, view)), layout, _ = nodes[number]
    return 2 * view.size >= layout.size and Region.of(layout, offset, view) is not None


def is_worth_splitting(nodes: Sequence[Node], number: int) -> bool:
    """Whether an assignment's readers should choose between its new and its old elements."""
    if is_large(nodes, number):
        return True
    for _ in range(_MOST_PIECES):
        number = nodes[number][1][1][0]
        if nodes[number][0] is not UPDATE:
            return nodes[number][0] is EMPTY or isinstance(nodes[number][0], Map)
    return False


def passing(nodes: Sequence[Node], needed: Sequence[bool]) -> set[int]:
    """The large assignments that only the next one reads, as in a run of `y[k:] += ...`."""
    views = defaultdict(set)
    for (_, reads, _, _), is_needed in zip(nodes, needed):
        for value, offset, view in reads if is_needed else ():
            if nodes[value][0] is UPDATE and value >= 0:
                views[value].add((offset, view.shape, view.strides))
    return {value for value, seen in views.items() if len(seen) == 1 and is_large(nodes, value)}


def reads_ahead(nodes: Sequence[Node], number: int, stored: Container[int] = ()) -> bool:
    """Whether an assignment's new elements come from other elements that it replaces, and not by
    way of another assignment that is `stored`."""
    new, (old, offset, view) = nodes[number][1]
    pending, seen = [new[0]], {new[0]}
    while pending and len(seen) < _MOST_SEARCHED:
        node = nodes[pending.pop()]
        for value, start, read in node[1] if node[0] is UPDATE or is_fusible(node) else ():
            if value == old:
                same = (start, read.shape, read.strides) == (offset, view.shape, view.strides)
                if read.counts or (not same and overlaps(read, view, offset - start)):
                    return True
            elif value > old and value not in seen:
                seen.add(value)
                pending += [] if value in stored and nodes[value][0] is UPDATE else [value]
    return False
