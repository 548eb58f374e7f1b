"""A serial trace as a map of elements, or as a kernel of core slices."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from ...dtypes import INT64, DType
from ...expr import Element, Program, Value, cast, trace
from ...plan.cores import Fit
from ...plan.device import Device, Kernel, Scratch
from ...plan.form import IMMEDIATE, Form
from ...plan.layout import Layout, axes_of, merged
from ...plan.nodes import SOURCE, Node, Read
from ...plan.operations import Map, Operation
from ...plan.shapes import Shape, Strides, dense_strides
from .analysis import Analysis
from .lowering import Lowering
from .nodes import from_bits, words_of
from .staging import interleaved, staged
from .storage import Computed, Index, Machine, Memory, Registers, Storage, weighted

LOOP = "loop"
"""The name of the one operation that a serial function is."""

_WORD = Form(IMMEDIATE, INT64, (), ())


class Slice(NamedTuple):
    """How an operand's core slice is reached. The program is compiled for this."""

    dtype: DType
    by_value: bool = False
    is_dense: bool = False
    """If not, its strides follow its address among the program's inputs."""
    is_even: bool = False
    """Whether its elements, in C order, are equally far apart."""
    aligned: bool = True


@dataclass(frozen=True, eq=False)
class Serial(Operation):
    analysis: Analysis
    inputs: Sequence[int | None]
    """The node of each of the kernel's inputs, or None for a placeholder."""
    literals: Mapping[int, bytes]
    results: Sequence[Read]
    _programs: dict[Any, tuple[Program, Scratch]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        nodes: Sequence[Node],
        inputs: Sequence[int | None],
        literals: Mapping[int, bytes],
        results: Sequence[Read],
        effects: Sequence[int],
    ) -> Serial:
        return cls(LOOP, Analysis(nodes, results, effects), inputs, literals, results)

    def as_map(self) -> Map:
        """For an elementwise function. It takes the inputs that are not placeholders."""
        nodes, inputs = self.analysis.nodes, [i for i in self.inputs if i is not None]

        def compute(*elements: Element) -> list[Element]:
            given = self._constants() | {i: Registers([x]) for i, x in zip(inputs, elements)}
            lowering = Lowering(self.analysis, Machine(None), given, {})
            return [lowering.finished(lowering.element(read, ())) for read in self.results]

        outputs = tuple(form.dtype for _, _, form in self.results)
        return Map(LOOP, compute, tuple(nodes[i][2].dtype for i in inputs), outputs, (self, None))

    def bind(self, fit: Fit, device: Device, forms: Sequence[Form]) -> Kernel:
        """The kernel of a function with core dimensions."""
        nin, count, layouts = len(fit.signature.inputs), len(self.inputs), {}
        loops = map(self.analysis.loop, self.analysis.loops.values())
        longest = max((loop.trips.most or 0 for loop in loops), default=0)
        for place, axes in enumerate(fit.placement.axes if device.coalesces else ()):
            position = place if place < nin else place - nin + count
            is_walked = 0 < max(fit.core_shape(place), default=0) <= 2 * longest
            if is_walked and (layout := interleaved(forms[position], axes, math.prod(fit.loop))):
                layouts[position] = layout
        bind = partial(self._bind, fit, device)
        return staged(device, bind, forms, layouts, count) if layouts else bind(forms)

    def _bind(self, fit: Fit, device: Device, forms: Sequence[Form]) -> Kernel:
        nin, count = len(fit.signature.inputs), len(self.inputs)
        slices, own, steps = [], [], []
        words: list[bytes] = []
        for position, form in enumerate(forms):
            loop: Strides = (0,) * len(fit.loop)
            shape: Shape = ()
            core: Strides = ()
            if not nin <= position < count:
                place = position if position < nin else position - count + nin
                (loop, core), shape = fit.split(place, form), fit.core_shape(place)
            slices.append(each := _slice(form, shape, core, is_input=position < count))
            address = Form(IMMEDIATE, INT64, form.shape, form.strides, counts=True)
            own.append(form if each.by_value else address)
            steps.append(loop)
            if not (each.by_value or each.is_dense):
                words += [step.to_bytes(8, "little", signed=True) for step in core]
        steps += [(0,) * len(fit.loop)] * len(words)
        layout = Layout(merged(axes_of(fit.loop, steps), len(steps)), (0,) * len(steps))
        own += [_WORD] * len(words)
        program, scratch = self._program(tuple(slices), [form.dtype for form in own])
        kernel = device.slices(program, own, layout, scratch)
        return kernel._replace(launch=lambda *operands: kernel.launch(*operands, *words))

    def _constants(self) -> dict[int, Storage]:
        types = {number: self.analysis.nodes[number][2].dtype for number in self.literals}
        return {
            number: Registers([from_bits(words_of(raw, types[number]), types[number])])
            for number, raw in self.literals.items()
        }

    def _program(self, slices: tuple[Slice, ...], types: list[DType]) -> tuple[Program, Scratch]:
        if slices not in self._programs:
            machines: list[Machine] = []

            def body(*elements: Any) -> list[Element]:
                machines.append(Machine(elements[-2:]))
                return [self._walk(machines[-1], slices, elements)]

            program = trace(body, [*types, INT64, INT64])
            self._programs[slices] = program, Scratch(machines[0].cells, machines[0].cell)
        return self._programs[slices]

    def _walk(self, machine: Machine, slices: Sequence[Slice], elements: Sequence[Any]) -> Value:
        analysis, words = self.analysis, iter(elements[len(slices) :])
        given, homes, copies = self._constants(), {}, []

        def strides(each: Slice, shape: Shape) -> Sequence[Index]:
            dense = dense_strides(shape, each.dtype.itemsize)
            return dense if each.is_dense or each.by_value else [next(words) for _ in shape]

        for number, each, x in zip(self.inputs, slices, elements):
            if number is not None:
                form = analysis.nodes[number][2]
                given[number] = _input(machine, form, each, x, strides(each, form.shape))
        count = len(self.inputs)
        for read, each, x in zip(self.results, slices[count:], elements[count:]):
            steps, form = strides(each, read[2].shape), read[2]
            root = analysis.root.get(read[0], -1)
            is_large = root in analysis.indexed or not machine.is_written_out(form.size)
            is_own = root not in homes and analysis.nodes[root][0] is not SOURCE
            if is_large and is_own and form.size > 1 and each.is_even and each.dtype is form.dtype:
                homes[root] = Memory(machine, each.dtype, x, _step(form, steps), each.aligned)
            elif form.size:
                copies.append((read, Memory(machine, each.dtype, x, 1, each.aligned), each, steps))
        lowering = Lowering(analysis, machine, given, homes)

        def put(read: Read, target: Memory, each: Slice, steps: Any, at: Any) -> None:
            target.set(weighted(0, at, steps), cast(lowering.element(read, at), each.dtype))

        for copy in copies:
            machine.each(copy[0][2].shape, partial(put, *copy))
        return machine.token


def _slice(form: Form, shape: Shape, strides: Strides, *, is_input: bool) -> Slice:
    if is_input and (form.device == IMMEDIATE or all(extent == 1 for extent in shape)):
        return Slice(form.dtype, by_value=True)
    moving = [(extent, stride) for extent, stride in zip(shape, strides) if extent > 1]
    is_even = all(outer == n * inner for (_, outer), (n, inner) in pairwise(moving))
    is_dense = is_even and (not moving or moving[-1][1] == form.dtype.itemsize)
    steps = form.misalignment, *form.strides_for(len(form.shape))
    aligned = not any(step % form.dtype.part.itemsize for step in steps)
    return Slice(form.dtype, False, is_dense, is_even, aligned)


def _step(form: Form, strides: Sequence[Index]) -> Index:
    return next((step for n, step in zip(form.shape[::-1], strides[::-1]) if n > 1), 0)


def _input(machine: Machine, form: Form, each: Slice, x: Any, strides: Sequence[Index]) -> Storage:
    if each.by_value:
        x = cast(x, form.dtype)
        return Registers([x]) if form.size == 1 else Computed(lambda _: x)
    if each.is_even:
        source = Memory(None, each.dtype, x, _step(form, strides), each.aligned)
        return Computed(lambda index: cast(source.get(index), form.dtype))
    source, steps = Memory(None, each.dtype, x, 1, each.aligned), dense_strides(form.shape, 1)
    copy = machine.allocate(form.dtype, form.size, indexed=True)

    def put(at: Sequence[Index]) -> None:
        copy.set(weighted(0, at, steps), cast(source.get(weighted(0, at, strides)), form.dtype))

    machine.each(form.shape, put)
    return copy
