"""The plan of a graph: its kernels in order, and the memory between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, compress
from operator import itemgetter
from typing import Any, NamedTuple

from ..compiling import side_by_side
from . import cache
from .affine import Use
from .bodies import LITERAL
from .costs import is_cheap as is_cheap
from .device import Device, Memory
from .form import IMMEDIATE, Form
from .grouping import Grouping
from .groups import Group
from .kernels import Launch, launches
from .nodes import GIVEN, NOWHERE, Node, Root, is_total, simplified
from .operations import copying
from .storage import Storage


class Step(NamedTuple):
    made: list[tuple[int, Callable[[], Memory], Callable[[Memory], int]]]
    """Slots to fill first: each with its allocator, and the way to its address."""
    shifted: list[tuple[int, int, int]]
    """Then those that point into others: each with that other, and an offset."""
    launches: list[tuple[Callable[..., object], Callable[[list[Any]], Sequence[Any]]]]
    """Each with what takes its operands from the slots."""
    freed: list[int]


class Plan:
    """`run` takes the address of each source and the value of each scalar, in the graph's order."""

    def __init__(
        self,
        nodes: Sequence[Node],
        roots: Sequence[Root],
        device_of: Callable[[str], Device],
        *,
        frugal: bool = False,
    ) -> None:
        self.nodes, needed = simplified(nodes, roots)
        grouping = Grouping(self.nodes, needed, roots, device_of, frugal=frugal)
        in_place = {each.value: old for old, each in grouping.overwritten.items()}
        self._storage = storage = Storage(self.nodes, grouping.groups, roots, in_place)
        self._device_of = device_of
        given = [number for number, node in enumerate(nodes) if node[0] in GIVEN]
        self._slots: dict[Any, int] = {number: slot for slot, number in enumerate(given)}
        self.input_devices = [nodes[number][2].device for number in given]
        self._constants: list[Any] = []
        self.kernels = self._compiled(grouping.groups)
        self.kernels.append((None, [self._copy(*root) for root in storage.copies]))
        self._steps = self._schedule()
        new = [value for value, home in roots if home == NOWHERE]
        self._results = [self._slots[storage.memory_of(value)] for value in new]
        self.is_total = all(is_total(node[0]) for node in compress(self.nodes, needed))
        self.run: Callable[[Sequence[Any]], list[Memory]] = self._launch
        """Gives the memory of each root that has no source to go to."""
        devices = {node[2].device for node in compress(self.nodes, needed)} - {IMMEDIATE}
        if self.is_total and len(devices) == 1:
            allocators = {slot: new for step in self._steps for slot, new, _ in step.made}
            makers = [allocators[slot] for slot in self._results]
            self.run = device_of(*devices).repeating(self._launch, makers)

    def _launch(self, inputs: Sequence[Any], results: Sequence[Memory] = ()) -> list[Memory]:
        places = [*inputs, *self._constants]
        memories = dict(zip(self._results, results)) if results else {}
        for made, shifted, kernels, freed in self._steps:
            for slot, allocate, address in made:
                if slot not in memories:
                    memories[slot] = allocate()
                places[slot] = address(memories[slot])
            for slot, base, offset in shifted:
                places[slot] = places[base] + offset
            for launch, operands in kernels:
                launch(*operands(places))
            for slot in freed:
                del memories[slot]
        return [memories[slot] for slot in self._results]

    def _compiled(self, groups: Sequence[Group]) -> list[tuple[Group | None, list[Launch]]]:
        wanted = [
            list(launches(self._device_of(group.device), group, self.nodes, self._misalignment))
            for group in groups
        ]
        made = iter(side_by_side([make for each in wanted for make in each]))
        return [(group, [next(made) for _ in each]) for group, each in zip(groups, wanted)]

    def _misalignment(self, value: int) -> int:
        memory = self._storage.memory_of(value)
        return 0 if self._storage.is_new(memory) else self.nodes[memory][2].misalignment

    def _copy(self, value: int, home: int) -> Launch:
        layout = self.nodes[value][2]
        forms = [
            Form(layout.device, layout.dtype, layout.shape, layout.strides, self._misalignment(end))
            for end in (value, home)
        ]
        kernel = copying(layout.dtype).kernel(self._device_of(layout.device), forms)
        return Launch(kernel, [Use(end, 0, (), layout.dtype) for end in (value, home)])

    def _schedule(self) -> list[Step]:
        """Memory that is finished with goes to the next node of its layout, or else is freed."""
        storage, steps = self._storage, [Step([], [], [], []) for _ in self.kernels]
        idle: dict[object, list[tuple[int, int, int]]] = defaultdict(list)
        for memory in filter(storage.is_new, storage.first):
            born, last, form = storage.first[memory], storage.last[memory], self.nodes[memory][2]
            spare = idle[form.device, form.dtype, form.shape, form.strides]
            read = (x for x in spare if x[0] == born and storage.takes_over(memory, x[2]))
            if found := next(chain(read, (x for x in spare if x[0] < born)), None):
                spare.remove(found)
                slot = self._slots[memory] = found[1]
            else:
                device, slot = self._device_of(form.device), self._slot(memory, None)
                allocate = device.allocator(form.dtype, form.shape, form.strides)
                steps[born].made.append((slot, allocate, device.address))
            spare.append((last, slot, memory))
        for last, slot, _ in (entry for spare in idle.values() for entry in spare):
            if last < len(steps):
                steps[last].freed.append(slot)
        for step, (_, kernels) in zip(steps, self.kernels):
            for kernel, operands in kernels:
                slots = [self._operand(use, step) for use in operands]
                step.launches.append((kernel.launch, _taking(slots)))
        return _joined(steps)

    def _operand(self, use: Use, step: Step) -> int:
        if use.value == NOWHERE:
            return self._slot(("index", use.offset), use.offset)
        if use.value == LITERAL:
            raw = use.offset.to_bytes(use.dtype.itemsize, "little")
            return self._slot(raw, raw)
        base = self._slots[self._storage.memory_of(use.value)]
        if use.offset and (base, use.offset) not in self._slots:
            step.shifted.append((self._slot((base, use.offset), None), base, use.offset))
        return self._slots[base, use.offset] if use.offset else base

    def _slot(self, name: object, constant: object) -> int:
        if name not in self._slots:
            self._slots[name] = len(self.input_devices) + len(self._constants)
            self._constants.append(constant)
        return self._slots[name]


def _taking(slots: Sequence[int]) -> Callable[[list[Any]], Sequence[Any]]:
    return itemgetter(*slots) if len(slots) > 1 else itemgetter(slice(slots[0], slots[0] + 1))


def _joined(steps: Sequence[Step]) -> list[Step]:
    """Steps between which no memory comes or goes, as one."""
    joined: list[Step] = []
    for step in steps:
        if step.made or not joined or joined[-1].freed:
            joined.append(step)
        else:
            for ours, theirs in zip(joined[-1], step):
                ours.extend(theirs)  # type: ignore[attr-defined]
    return joined


def plan_of(
    nodes: Sequence[Node], roots: Sequence[Root], device_of: Callable[[str], Device]
) -> Plan:
    """The plan of a graph, which is made when it is first seen."""
    key = Plan, tuple(nodes), tuple(roots)
    plan: Plan | None = cache.plans.get(key)
    return plan or cache.remember(key, Plan(nodes, roots, device_of), 1 + len(nodes) // 16)
