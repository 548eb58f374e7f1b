"""What is worth fusing. What may be fused is in `inlining.py`, and no result depends on this file.

Time is counted in instructions on one element.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from .affine import Use
from .assignments import is_large, is_worth_splitting
from .bodies import interior
from .device import Balance
from .form import ALIGNMENT, Form
from .groups import Group
from .nodes import EMPTY, GIVEN, NOWHERE, SCALAR, UPDATE, Node
from .operations import Map, Reduce, Scan
from .stencils import covered, shifts

USUAL_KERNEL, LONGEST_KERNEL = 1024, 2048
"""Instructions. Past the first a kernel ends where a loop's body does, so that the next is its
twin; past the second, anywhere. Compilers take more than linear time."""
MOST_OPERANDS = 96
"""What a kernel loads and stores. Each takes registers, and room in a GPU kernel's parameter."""
MOST_SHIFTS, WIDEST_STENCIL = 16, 384
"""The places at which a stencil that is computed in patches may use a node; and then its operands,
most of which only its borders read. Those have no patches, and are slow to compile."""
MOST_STREAMS = 24
"""Operands of a kernel that takes on a further assignment to one array. They are often strided, and
so slow to compile."""
MOST_STAGES = 4
"""Reductions of one row that wait for each other."""
MOST_UNROLLED = 32
"""The leaves of a reduction that is written out."""
SHORT_AXIS = 4
"""A loop this short costs more than its copies."""
MOST_PARTS = 10
"""A border that is this share of all the elements, such as a row of a stack, is peeled in turn."""
MOST_UNMASKED = 200
"""Instructions that are worth spending on every element, to spare gathering those under a mask."""
SPARSE, MOST_IF_SPARSE = 20, 32
"""The same if fewer than one in 20 is under it; and then the longest row that is worth it."""
LONGEST_SPREAD = 32
"""The longest row that broadcasting may make of a selection that is not gathered. Should it be
stored, it takes that row's memory for every element of the mask."""

_LOAD = 2
_MOST_LEAVES = 12
_CHEAP, _SHORT_GRAPH = 64, 512
_EXPANSION = 8
_COMPLEX_CODE = 8
"""The rare branches of complex arithmetic are so many times as long as its usual path."""
_MOST_TIMES = 16
_THIN = 32
_NEVER_STORED = 32 << 20
"""Bytes of a broadcast temporary that is computed again, whatever that costs."""


class Estimate(NamedTuple):
    """What computing an element of a node takes, back to the nodes that will likely be stored."""

    work: int = _LOAD
    leaves: frozenset[tuple[int, int, int]] = frozenset()
    """Those nodes, each with how many of its elements are read, and their size."""
    row: tuple[int, ...] = ()
    """If it is a function of a reduction's result: the extents that were reduced."""
    repeats: bool = False
    """Whether some of the work is the same all along a short last axis, or that has columns that
    are assigned one by one."""
    fan: int = 1
    """The leaves of its reductions, and of theirs, that one element takes."""
    unrolls: bool = False
    """Whether it is a reduction that is better written out, wherever it is used."""
    pieces: frozenset[int] = frozenset()
    """The assignments among which its elements choose; or enough of them."""


def instructions(node: Node) -> int:
    op = node[0]
    if isinstance(op, Map):
        return op.program.cost
    if isinstance(op, Reduce | Scan):
        return op.worker.leaf.cost + op.worker.combine.cost
    return 2


def leaf_count(node: Node) -> int:
    op, reads, _, _ = node
    assert isinstance(op, Reduce | Scan)
    return math.prod(reads[0][2].shape[axis] for axis in op.axes)


def is_cheap(nodes: Sequence[Node], number: int) -> bool:
    """Whether a node of a short graph is a few instructions of maps on what is in memory."""
    ancestors, work = [number], 0
    for op, reads, _, _ in map(nodes.__getitem__, ancestors):
        work += op.program.work + 1 if isinstance(op, Map) else 0
        if work > _CHEAP or not (isinstance(op, Map) or op in GIVEN):
            return False
        ancestors += {value for value, _, _ in reads}.difference(ancestors, [NOWHERE])
    return len(nodes) <= _SHORT_GRAPH


def most_operands(group: Group) -> int:
    return WIDEST_STENCIL if group.is_stencil else MOST_OPERANDS


def unshared(group: Group, uses: Sequence[Use], balance: Balance) -> float:
    """The share of a node's evaluations that are left, once a patch's elements share theirs."""
    if balance.patch_rows == 1 or len(group.loops) < 2 or group.row:
        return 1
    if not 1 < len(uses) <= MOST_SHIFTS:
        return 1
    uses = [use for use in uses if 2 * group.trips(use.box) > group.trips()]  # not a border's alone
    down, along, views = len(group.loops) - 2, len(group.loops) - 1, []
    for use in uses:
        steps = dict(use.strides)
        pitch, step = steps.pop(down, 0), steps.pop(along, 0)
        is_dense = step == use.dtype.itemsize
        views.append((tuple(steps.items()), use.offset, pitch, step * is_dense))
    if not any(shift.right for shift in shifts(views)):  # then the rows merge into one loop
        return 1
    rows, columns = balance.patch_rows, math.gcd(ALIGNMENT, pitch) // use.dtype.itemsize or 1
    return covered(shifts(views), rows, columns) / (len(uses) * rows * columns)


def border_cost(group: Group, uses: Sequence[Use], balance: Balance) -> float:
    """What a stencil's thin borders add to each instruction of a node that it reads at shifts."""
    if not (balance.border and group.is_piecewise and len(uses) > 1):
        return 0
    cuts = [(group.loops[loop], stop - start) for loop, start, stop in interior(group, ())]
    thin = [(n - inside) / n for n, inside in cuts if n - inside < min(inside, _THIN)]
    return balance.border * sum(thin)


class Costs:
    def __init__(self, nodes: Sequence[Node], needed: Sequence[bool]) -> None:
        self._nodes = nodes
        views = defaultdict(set)
        for (op, reads, _, _), is_needed in zip(nodes, needed):
            for value, offset, _ in reads[: 1 if op is UPDATE else None] if is_needed else ():
                views[value].add(offset)
        self._shifted = {value for value, offsets in views.items() if len(offsets) > 1}
        self.estimates: dict[int, Estimate] = {}
        for number, node in enumerate(nodes):
            if needed[number]:
                self.estimates[number] = self._estimate(number, node)

    def _estimate(self, number: int, node: Node) -> Estimate:
        op, reads, form, _ = node
        if op in (SCALAR, EMPTY):
            return Estimate(0)
        if not (
            is_worth_splitting(self._nodes, number)
            if op is UPDATE
            else isinstance(op, Map | Reduce)
        ):
            return Estimate()
        shape = reads[0][2].shape if isinstance(op, Reduce) else form.shape
        is_short = bool(shape) and 1 < shape[-1] <= SHORT_AXIS
        work, repeats = op.program.work if isinstance(op, Map) else instructions(node), False
        leaves: frozenset[tuple[int, int, int]] = frozenset()
        row: tuple[int, ...] = ()
        fan, unrolls, pieces = 1, False, frozenset([number] * (op is UPDATE))
        for value, _, view in dict.fromkeys(reads):
            if value == NOWHERE:
                leaves |= {(value, _distinct(view), 0)}
                continue
            known, layout = self.estimates[value], self._nodes[value][2]
            is_stored = value in self._shifted or bool(known.row and layout.size < math.prod(shape))
            is_stored |= known.work > _CHEAP and _EXPANSION * layout.size <= math.prod(shape)
            own = known
            if is_stored or (known.work and not known.leaves):
                own = Estimate(leaves=frozenset([(value, _distinct(view), view.dtype.itemsize)]))
            work = max(work, own.work) if op is UPDATE else work + own.work
            leaves, fan = leaves | own.leaves, max(fan, own.fan)
            pieces = frozenset(islice(pieces | own.pieces, _MOST_LEAVES))
            row = row or (known.row if layout.size == form.size else ())
            if is_short and op is not UPDATE:
                still = not view.strides_for(len(shape))[-1] and layout.size > 1
                repeats |= known.repeats or (still and bool(self._nodes[value][1]))
        if op is UPDATE and is_short:
            repeats = self._goes_by_columns(number)
        if isinstance(op, Reduce):
            repeats &= len(shape) - 1 not in op.axes
            work, fan = work * leaf_count(node), fan * leaf_count(node)
            if not (unrolls := _is_worth_unrolling(node, leaves, work, fan)):
                row = tuple(shape[axis] for axis in sorted(op.axes) if shape[axis] > 1)
        if len(leaves) > _MOST_LEAVES:
            leaves = frozenset(sorted(leaves, key=lambda leaf: -leaf[1])[:_MOST_LEAVES])
        return Estimate(min(work, 1 << 20), leaves, row, repeats, fan, unrolls, pieces)

    def _goes_by_columns(self, number: int) -> bool:
        """Whether an assignment is to a column of a short last axis, or of rows that have such."""
        _, ((new, _, _), (_, _, view)), layout, _ = self._nodes[number]
        if is_large(self._nodes, number) and self.estimates.get(new, Estimate()).repeats:
            return True
        is_column = layout.strides[-1] not in view.strides_for(len(view.shape))
        return is_column and 2 * SHORT_AXIS * view.size > layout.size

    def expands(self, number: int) -> bool:
        """Whether a node is far larger than what it is computed from, as an outer product is."""
        read = [count for _, count, _ in self.estimates[number].leaves]
        return bool(read) and self._nodes[number][2].size > _EXPANSION * max(read)

    def has_many_borders(self, number: int, balance: Balance) -> bool:
        """Whether to store the leaves of a reduction: its kernel has no interior without tests."""
        is_peeled = self._nodes[number][2].size >= balance.least_peeled and not self.expands(number)
        return is_peeled and len(self.estimates[number].pieces) > balance.most_pieces

    def why_store(
        self, number: int, trips: Sequence[float], kernels: int, borders: float, balance: Balance
    ) -> str:
        """Why not to compute a node at each place that uses it, so many `trips` each; or "".

        `borders` is the most `border_cost` of those kernels.
        """
        form, known = self._nodes[number][2], self.estimates[number]
        size, times = form.size * form.dtype.itemsize, sum(trips) / form.size
        if times <= 1 or (self.expands(number) and size > _NEVER_STORED and times <= _MOST_TIMES):
            return ""
        read = sum(count * itemsize for _, count, itemsize in known.leaves) * (kernels - 1)
        again = (times - 1) * form.size * (known.work - _LOAD) * (1 + borders) + balance.byte * read
        launch = balance.launch if len(trips) == 1 or borders else 0
        stored = balance.byte * size * max(kernels, 2) + launch
        return f"it would be computed {times:.3g} times" if again > stored else ""


def may_unroll(node: Node, work: int) -> bool:
    """Whether a reduction that takes `work` would be short enough to compile, written out."""
    code = work * (_COMPLEX_CODE if node[2].dtype.kind == "c" else 1)
    return leaf_count(node) <= MOST_UNROLLED and code <= LONGEST_KERNEL


def _is_worth_unrolling(node: Node, leaves: Iterable[Sequence[int]], work: int, fan: int) -> bool:
    """Very few leaves are; or few that read each element often, and add few operands."""
    read = [count for _, count, _ in leaves]
    operands = sum(count // node[2].size or min(count, fan) for count in read)
    rereads = 0 < _EXPANSION * max(read, default=0) < node[2].size * leaf_count(node)
    pays = rereads and operands < MOST_OPERANDS and may_unroll(node, work)
    return leaf_count(node) <= SHORT_AXIS or pays


def _distinct(view: Form) -> int:
    count = math.prod(n for n, stride in zip(view.shape, view.strides) if stride)
    return count if view.counts else min(count, (view.span[1] - view.span[0]) // view.itemsize)
