"""Cuts a graph into groups, from its last node to its first.

When a node's turn comes, all its uses are known. It is computed at each of them if that is legal
and worth it. Otherwise it is stored, by a kernel that is planned already if one has its loops.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from . import costs
from .affine import Index, Use, composed, indices_in
from .assignments import is_fusible, is_large, is_worth_splitting, passing, reads_ahead
from .costs import Costs
from .device import Device
from .form import Form
from .groups import Definition, Group, Output
from .inlining import Inliner, Overwrite, Refusal, is_across, is_apart, is_partial
from .nodes import EMPTY, GIVEN, NOWHERE, UPDATE, Node, Root, outputs_of, updates
from .operations import Map, Reduce, Scan
from .shapes import is_dense

_NEIGHBOURS = 4
"""How many of the latest groups a node tries to join."""
_PHASE = 8


class Grouping:
    """With `frugal`, nothing is stored only to save time."""

    def __init__(
        self,
        nodes: Sequence[Node],
        needed: Sequence[bool],
        roots: Sequence[Root],
        device_of: Callable[[str], Device],
        *,
        frugal: bool = False,
    ) -> None:
        self._nodes, self._device_of, self._frugal = nodes, device_of, frugal
        self._costs, self._inliner = Costs(nodes, needed), Inliner(nodes, device_of)
        self._users: dict[int, dict[Group, dict[Use, None]]] = defaultdict(dict)
        self._stored = {value: "it is kept" for value, _ in roots}
        """Nodes that must be in memory, and why."""
        self._before: dict[int, int] = {}
        """Nodes that must be in memory before a group of this rank starts."""
        self._passing = passing(nodes, needed)
        self.groups: list[Group] = []
        self.overwritten = self._inliner.overwritten
        for number in reversed(range(len(nodes))):
            if needed[number] and nodes[number][0] not in (*GIVEN, EMPTY):
                self._place(number)
        self.groups.reverse()

    def _place(self, number: int) -> None:
        op = self._nodes[number][0]
        if op is not UPDATE and not is_fusible(self._nodes[number]):
            self._call_out(number)
            return
        users = self._users[number]
        for group in users:
            users[group] = group.merged(users[group])
        try:
            if number in self._stored:
                raise Refusal(self._stored[number])
            self._check_worth(number)
            self._define([(group, use) for group, uses in users.items() for use in uses])
        except Refusal as refusal:
            if op is UPDATE and self._works_in_place(number):
                self._store_in_place(number, str(refusal))
            else:
                self._store(number, str(refusal))

    def _call_out(self, number: int) -> None:
        op, reads, form, output = self._nodes[number]
        if self.groups and self.groups[-1].call_out == number - output:
            return
        group = self._new_group(form, ())
        group.call_out = number - output
        for value in outputs_of(self._nodes, number):
            whole = Use(value, 0, (), self._nodes[value][2].dtype)
            group.outputs.append(Output(whole, whole, f"{op.name} is a kernel by itself"))
        for value, offset, view in reads:
            self._want(group, Use(value, offset, (), view.dtype, counts=True), 0)
            self._stored.setdefault(value, f"{op.name} reads it from memory")
        if updates(op):
            self.overwritten[reads[-1][0]] = Overwrite(group, number, [])

    def _check_worth(self, number: int) -> None:
        node, users = self._nodes[number], self._users[number]
        if node[0] is UPDATE and not is_worth_splitting(self._nodes, number):
            raise Refusal("it is assigned to in place")
        trips: list[float] = []
        stencils: list[Group] = []
        borders = 0.0
        balance = self._device_of(node[2].device).balance
        wanted = [(group, use) for group, uses in users.items() for use in uses]
        is_joined = isinstance(node[0], Reduce | Scan) and not self._unrolls(number, wanted)
        for group, uses in users.items():
            distinct = list({use[1:3]: use for use in uses if use.hole is None}.values())
            share = 1 if is_joined else costs.unshared(group, distinct, balance)
            stencils += [group] * (share < 1)
            borders = max(borders, costs.border_cost(group, distinct, balance))
            trips += [share * self._evaluations(group, use) for use in distinct]
        if is_joined:
            if len(users) > 1 or sum(trips) > node[2].size:
                raise Refusal("it is used in several places")
        elif not self._frugal and (
            why := self._costs.why_store(number, trips, len(users), borders, balance)
        ):
            raise Refusal(why)
        elif any(group.row for group in users) and self._costs.has_many_borders(number, balance):
            self._before[number] = max(self._before.get(number, 0), *(x.rank for x in users))
            raise Refusal("a reduction would test for its borders at every element")
        for group in stencils:
            group.is_stencil = True

    def _evaluations(self, group: Group, use: Use) -> int:
        """How often the group computes `use`. A function of a row's total is computed once."""
        trips, still = group.trips(use.box), group.still(use.strides)
        row = self._costs.estimates[use.value].row
        if row and sorted(group.extents(still)) == sorted(row):
            is_row = set(still) == set(group.row)
            if is_row or (not group.row and self._inliner.holds(group, row, False)):
                return trips * self._nodes[use.value][2].size // group.trips()
        return trips

    def _unrolls(self, number: int, wanted: Sequence[tuple[Group, Use]]) -> bool:
        """Whether a node is a reduction that is better written out than looped over."""
        node, known = self._nodes[number], self._costs.estimates[number]
        if known.unrolls or not isinstance(node[0], Reduce):
            return known.unrolls
        return costs.may_unroll(node, known.work) and any(
            use.box or group.is_piecewise or any(loop in group.row for loop, _ in use.strides)
            for group, use in wanted
        )

    def _define(self, wanted: Sequence[tuple[Group, Use]]) -> None:
        """Compute each use in its group, or else refuse and change nothing."""
        if not wanted:
            return
        number = wanted[0][1].value
        node, unroll, phase = (
            self._nodes[number],
            self._unrolls(number, wanted),
            self._phase(number),
        )
        made = [(g, use, self._inliner.define(g, use, unroll=unroll)) for g, use in wanted]
        if len({(group, each.row) for group, _, each in made if each.row}) > 1:
            raise Refusal("its kernel reduces along other axes")
        for group in {group for group, _ in wanted}:
            limit = costs.USUAL_KERNEL if phase == group.phase else costs.LONGEST_KERNEL
            group.is_full |= group.instructions > limit
            added = {use for g, _, each in made if g is group for use in each.inputs}
            replaced = sum(g is group for g, _ in wanted) if self._costs.expands(number) else 1
            operands = len(added | group.wanted.keys()) + len(group.outputs) - replaced
            if unroll and self._costs.expands(node[1][0][0]):  # its leaves must find room too
                operands += len(added) * (len(self._costs.estimates[number].leaves) - 1)
            if group.is_full:
                raise Refusal("the next kernel is long enough")
            if group.definitions and operands > max(costs.most_operands(group), len(group.wanted)):
                raise Refusal("the next kernel has enough operands")
        for group, use, definition in made:
            self._adopt(group, use, definition, node)

    def _adopt(self, group: Group, use: Use, definition: Definition, node: Node) -> None:
        waiting = group.wanted.pop(use, 0) + bool(definition.row)
        group.definitions[use] = definition
        group.instructions += costs.instructions(node)
        group.is_piecewise |= bool(definition.box)
        group.is_partial |= is_partial(node)
        if definition.row:
            group.loops += self._inliner.new_loops(group, node, definition)
            group.row, group.across = definition.row, is_across(node)
        for each in definition.inputs:
            self._want(group, each, waiting)

    def _want(self, group: Group, use: Use, waiting: int) -> None:
        group.wanted[use] = max(group.wanted.get(use, 0), waiting)
        if use.value != NOWHERE:
            self._users[use.value].setdefault(group, {})[use] = None

    def _store(self, number: int, reason: str) -> None:
        layout = self._nodes[number][2]
        whole = (number, 0, layout)
        for group, visits in self._hosts(number, layout, number):
            places = [composed(whole, indices) for indices in visits]
            uses = self._users[number].get(group, {})
            if not all(use._replace(box=(), hole=None) in places for use in uses):
                continue
            try:
                self._define([(group, use) for use in dict.fromkeys([*places, *uses])])
            except Refusal:
                if not group.outputs:
                    raise
                continue
            group.outputs += [Output(place, place, reason) for place in places]
            return

    def _store_in_place(self, number: int, reason: str) -> None:
        _, (new, (old, offset, view)), _, _ = self._nodes[number]
        for group, visits in self._hosts(new[0], view, number, shares=True):
            places = [composed((number, offset, view), indices) for indices in visits]
            is_dead = self._is_dead(group, number, places)
            if group.is_full or is_dead is None or not self._forwarded(group, number, places):
                continue
            for place, indices in zip(places, () if is_dead else visits):
                group.outputs.append(Output(place, element := composed(new, indices), reason))
                self._want(group, element, 0)
            self.overwritten[old] = Overwrite(group, number, places)
            self._stored.setdefault(old, "a part of it is assigned to")
            if self._reads_ahead(number):
                self._store_before(group, new[0], "it overlaps the elements that it replaces")
            return

    def _is_dead(self, group: Group, number: int, places: list[Use]) -> bool | None:
        """Whether the group's later assignments write these very places; None if it cannot take
        this one too, as they write some of them."""
        is_dead, later = False, self.overwritten.get(number)
        while later and later.group is group:
            if group.row or len(group.outputs) + len(group.wanted) >= costs.MOST_STREAMS:
                return None
            _, offset, view = self._nodes[later.value][1][-1]
            if [place[1:4] for place in places] == [place[1:4] for place in later.places]:
                is_dead = True
            elif not all(is_apart(place, group.loops, offset, view) for place in places):
                return None
            later = self.overwritten.get(later.value)
        return is_dead

    def _forwarded(self, group: Group, number: int, places: list[Use]) -> bool:
        """Give a group's uses of an assignment from registers, if each is of these very places or
        of none of them."""
        _, offset, view = self._nodes[number][1][-1]
        uses, written = self._users[number].get(group, ()), [place[1:4] for place in places]
        for use in uses:
            is_whole = use[1:4] in written or is_apart(use, group.loops, offset, view)
            if group.row or use.box or use.hole or not is_whole:
                return False
        try:
            self._define([(group, use) for use in uses])
        except Refusal:
            return False
        return True

    def _store_before(self, group: Group, number: int, reason: str) -> None:
        self._stored.setdefault(number, reason)
        self._before[number] = max(self._before.get(number, 0), group.rank)

    def _hosts(
        self, value: int, form: Form, number: int, *, shares: bool = False
    ) -> Iterator[tuple[Group, list[list[Index]]]]:
        """Groups that run in time to store node `number`, whose elements are those of `value`; and
        how their loops visit them. The last is a new one. If it `shares`, it may be stored by the
        kernel that assigns to it next."""
        users = self._users[value]
        ranks = [group.rank for group in (*users, *self._users[number])]
        if later := self.overwritten.get(number):
            ranks.append(later.group.rank + (not shares or later.group.call_out is not None))
        earliest = max([self._before.get(number, -1) + 1, *ranks])
        row = sorted(self._costs.estimates[value].row)
        for group in self.groups[max(earliest, len(self.groups) - _NEIGHBOURS) :]:
            if group.call_out is not None or group.device != form.device:
                continue
            if len(group.outputs) + len(group.wanted) >= costs.most_operands(group):
                continue
            uses = list(users.get(group, ()))
            if len(uses) == 1 and (indices := self._visits_once(group, uses[0])):
                yield group, [indices]
            elif visits := group.covering(form.shape):
                added = group.extents(range(len(group.shape) - group.unrolled, len(group.loops)))
                if uses or sorted(added) == row or (later and later.group is group):
                    yield group, visits
        shape = tuple(extent for extent in form.shape if extent != 1)
        unrolled = len(shape) > 1 and self._costs.estimates[value].repeats
        group = self._new_group(form, shape, unrolled and shape[-1] <= costs.SHORT_AXIS)
        group.phase = self._phase(number)
        yield group, group.covering(form.shape)

    def _visits_once(self, group: Group, use: Use) -> list[Index] | None:
        """The indices of `use`, if the group can store the whole node as it computes it."""
        layout, still = self._nodes[use.value][2], group.still(use.strides)
        moving = sorted(use.strides, key=lambda pair: -pair[1])
        extents, steps = group.extents([loop for loop, _ in moving]), [n for _, n in moving]
        size = layout.dtype.itemsize
        if use.box or use.offset or not is_dense(extents, tuple(steps), size, range(len(steps))):
            return None
        if math.prod(extents) != layout.size or use.counts:
            return None
        if still and not group.row:
            row = self._costs.estimates[use.value].row
            if group.is_piecewise or group.is_partial or group.extents(still) != row:
                return None
            if not self._inliner.holds(group, row, False):
                return None
            group.row = still
        elif (still and set(still) != set(group.row)) or (
            not still and not self._inliner.holds(group, group.extents(group.row), group.across)
        ):
            return None
        return indices_in(layout, use, group.loops)

    def _new_group(self, form: Form, shape: tuple[int, ...], unrolled: bool = False) -> Group:
        self.groups.append(Group(form.device, len(self.groups), shape, unrolled))
        return self.groups[-1]

    def _phase(self, number: int) -> object:
        return [node[0] for node in self._nodes[max(number - _PHASE, 0) : number + 1]]

    def _works_in_place(self, number: int) -> bool:
        """If not, an assignment is a new array: one pass, where in place it would take two."""
        old = self._nodes[number][1][1][0]
        is_new = isinstance(self._nodes[old][0], Map) or self._reads_ahead(number)
        is_new = is_new or (old in self._passing and old not in self._stored)
        return not (is_new and is_large(self._nodes, number))

    def _reads_ahead(self, number: int) -> bool:
        """Two arrays that are updated from each other by turns are both updated in place, except
        where patches may take several of those steps in one pass."""
        has_patches = self._device_of(self._nodes[number][2].device).balance.patch_rows > 1
        return reads_ahead(self._nodes, number, () if has_patches else self._stored)
