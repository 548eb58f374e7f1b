"""Which nodes of a trace are needed, and how each array is used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ...plan.nodes import NOWHERE, UPDATE, Node, Read, outputs_of
from ...plan.operations import Map, Reduce
from .nodes import VARIABLE, Offset, Repeat, Table


def inputs_of(node: Node) -> Iterator[int]:
    for value, offset, _ in node[1]:
        if value != NOWHERE:
            yield value
        if isinstance(offset, Offset):
            yield from (index for index, _ in offset.terms)


class Analysis:
    """An assignment, and a loop, change an array where it lies: in the place of its `root`.

    That is safe because nodes run in the user's order, in which no old contents are read again.
    """

    def __init__(
        self, nodes: Sequence[Node], results: Sequence[Read], effects: Sequence[int]
    ) -> None:
        self.nodes = nodes
        self.loops = {
            op.variables[0]: number
            for number, (op, _, _, output) in enumerate(nodes)
            if isinstance(op, Repeat) and not output
        }
        """The first node of each loop, by its first variable."""
        self.needed = self._needed([*(value for value, _, form in results if form.size), *effects])
        self.order = sorted(self.needed)
        self.root: dict[int, int] = {}
        self.changed: set[int] = set()
        self.indexed: set[int] = set()
        """The roots that are read or written at a place that is a value."""
        for number in self.order:
            self._place(number)
        self.inlined = self._inlined({value for value, _, _ in results})
        """The maps of arrays that are computed where their one user reads them."""

    def _needed(self, pending: list[int]) -> set[int]:
        outputs = {
            variable: first + k
            for first in self.loops.values()
            for k, variable in enumerate(self.loop(first).variables)
        }
        needed: set[int] = set()
        while pending:
            if (number := pending.pop()) in needed:
                continue
            needed.add(number)
            op, _, _, output = node = self.nodes[number]
            pending += inputs_of(node)
            if op is VARIABLE:
                pending.append(outputs[number])
            elif isinstance(op, Repeat):
                pending += [number - output, op.variables[output], op.following[output]]
        return needed

    def loop(self, number: int) -> Repeat:
        op = self.nodes[number][0]
        assert isinstance(op, Repeat)
        return op

    def _place(self, number: int) -> None:
        op, reads, _, output = self.nodes[number]
        self.root[number] = number
        if op is UPDATE or op is VARIABLE or isinstance(op, Repeat):
            old = op.variables[output] if isinstance(op, Repeat) else reads[-1][0]
            self.root[number] = self.root[old]
            self.changed.add(self.root[old])
        for value, offset, view in reads:
            if value != NOWHERE and (isinstance(offset, Offset) or view.counts):
                self.indexed.add(self.root[value])

    def _inlined(self, kept: set[int]) -> set[int]:
        nodes = self.nodes
        users = Counter(value for number in self.order for value in set(inputs_of(nodes[number])))
        kept = kept | {i for first in self.loops.values() for i in self.loop(first).following}
        boundaries = sorted(i for pair in self.loops.items() for i in pair if i in self.needed)
        inlined = set()
        for number in self.order:
            op, reads, _, _ = nodes[number]
            if not (op is UPDATE or isinstance(op, Map | Reduce)):
                continue
            for value in set(inputs_of(nodes[number])) - kept - self.changed - self.indexed:
                source, _, layout, _ = node = nodes[value]
                if not isinstance(source, Map) or isinstance(source, Table) or layout.size == 1:
                    continue
                views = {(at, view.shape, view.strides) for i, at, view in reads if i == value}
                is_whole = views == {(0, layout.shape, layout.strides)}
                is_once = users[value] == 1 and len(outputs_of(nodes, value)) == 1
                is_stable = not any(
                    self.root[i] in self.changed and nodes[i][2].size > 1 for i in inputs_of(node)
                )
                is_beside = not any(value < i < number for i in boundaries)
                if is_whole and is_once and is_stable and is_beside:
                    inlined.add(value)
        return {value for value in inlined if not self._is_partial(value)}

    def _is_partial(self, number: int) -> bool:
        op = self.nodes[number][0]
        return isinstance(op, Map) and op.program.is_partial
