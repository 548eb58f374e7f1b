"""An elementwise call, planned once for operands of given forms and then run many times."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..backends import device_for
from ..dtypes import BOOL, WEAK_DEFAULTS, Casting, DType, can_cast
from ..expr import Element, Program, Value, cast, constant, select, trace
from ..interop.operands import new_form, presenter
from ..plan.cores import Placement
from ..plan.device import Device, Kernel, Memory
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import Layout, elementwise_layout
from ..plan.overlap import clobbers
from ..plan.shapes import Shape, broadcast_shape, memory_order
from ..scalars import packer
from ..typetable import Function, Row, Types
from .transfers import Conversion, bring, private_copy


class Options(NamedTuple):
    """A call's keywords, but for the arrays among them."""

    fixed: tuple[DType | None, ...] | None = None
    casting: Casting = "same_kind"
    order: str = "K"
    placement: Placement | None = None
    """For a function with core dimensions."""


class ElementwiseCall:
    """Everything that can be decided or refused without the operands' addresses and values.

    `sources` are the inputs and then the `where=` mask, if any. `targets` has an entry for each
    output: the form of its `out=`, or None.
    """

    def __init__(
        self,
        function: Function,
        sources: Sequence[Form],
        targets: Sequence[Form | None],
        options: Options,
    ) -> None:
        inputs, masks = sources[: function.nin], sources[function.nin :]
        given = [form for form in targets if form]
        self.row = function.resolve(tuple(f.dtype for f in inputs), options.fixed, options.casting)
        for mask in masks:
            check_mask(function.name, mask)
        check_outputs(function.name, self.row, targets, options.casting)
        shape = _result_shape(function.name, sources, given)
        self.device = device_for(function.name, sources, given)

        converted = [self._convert(function, i, form) for i, form in enumerate(sources)]
        self._conversions = [(i, step) for i, (step, _) in enumerate(converted) if step]
        self._sources = [form for _, form in converted]
        order = _result_order(options.order, [*sources, *given], len(shape))
        self._targets = [
            form or new_form(self.device.name, dtype, shape, order)
            for form, dtype in zip(targets, self.row.output_types)
        ]
        self._allocators = [
            self.device.allocator(form.dtype, shape, form.strides) for form in self._targets
        ]
        self._presenters = [presenter(form, [*sources, *given]) for form in self._targets]
        # Under a mask, an `out=` is an input too: where the mask is false it is written back.
        self._kept = [i for i, form in enumerate(targets) if form and masks]
        self._only_writes = all(targets) and not masks
        self._program = _program(
            self.row,
            tuple(form.dtype for form in self._sources),
            tuple(form.dtype for form in self._targets),
            tuple(self._kept),
        )
        self._hazards = [
            (i, j)
            for i, source in enumerate(sources)
            for j, target in enumerate(targets)
            if target and source.device == target.device
        ]
        self._kernels: dict[tuple[Form, ...], Kernel] = {}
        self._launch = self._kernel(self._sources).launch
        self.run: Callable[..., Any] = self._run_for_several
        """Run the call on the sources' memories, with no `out=`."""
        if len(targets) == 1:
            steps = [step for step, _ in converted]
            self.run = _runner(steps, self._launch, self._allocators[0], self._presenters[0])

    def _run_for_several(self, *memories: Memory) -> Any:
        return tuple(self.run_into(list(memories), [None] * len(self._allocators)))

    def run_into(self, memories: list[Memory], outputs: Sequence[Memory | None]) -> list[Any]:
        """Run the call. Returns the results that it had to allocate, and None for the others."""
        for position, convert in self._conversions:
            memories[position] = convert(memories[position])
        forms, launch = self._sources, self._launch
        for i, j in self._hazards:
            if memories[i] is not outputs[j] and forms[i] is self._sources[i]:
                distance = self.device.distance(memories[i], outputs[j])
                if distance is not None and clobbers(forms[i], self._targets[j], distance):
                    forms = list(forms)
                    copy, forms[i] = private_copy(forms[i], self.device)
                    memories[i] = copy(memories[i])
        if forms is not self._sources:
            launch = self._kernel(forms).launch
        if self._only_writes:
            launch(*memories, *outputs)
            return [None] * len(outputs)
        return self._finish(launch, memories, outputs)

    def explain(self) -> str:
        layout = self._layout(self._forms(self._sources))
        return explanation(self.row, self.device, layout, self._kernel(self._sources))

    def _finish(
        self, launch: Any, memories: list[Memory], outputs: Sequence[Memory | None]
    ) -> list[Any]:
        results = [new() if out is None else out for out, new in zip(outputs, self._allocators)]
        launch(*memories, *(results[i] for i in self._kept), *results)
        return [
            None if out is not None else present(result) if present else result
            for out, result, present in zip(outputs, results, self._presenters)
        ]

    def _convert(
        self, function: Function, position: int, form: Form
    ) -> tuple[Conversion | None, Form]:
        if form.dtype not in WEAK_DEFAULTS:
            return bring(form, self.device)
        row, check = self.row, function.check_scalar
        dtype = row.input_types[position] if position < function.nin else BOOL
        pack = packer(form.dtype, dtype)

        def check_and_pack(value: Any) -> bytes:
            assert check is not None
            check(row, position, value)
            return pack(value)

        return check_and_pack if check else pack, shared_form(IMMEDIATE, dtype, (), ())

    def _forms(self, sources: Sequence[Form]) -> list[Form]:
        return [*sources, *(self._targets[i] for i in self._kept), *self._targets]

    def _layout(self, forms: Sequence[Form]) -> Layout:
        shape = forms[-1].shape
        return elementwise_layout(shape, [form.strides_for(len(shape)) for form in forms])

    def _kernel(self, sources: Sequence[Form]) -> Kernel:
        key = tuple(sources)
        if key not in self._kernels:
            forms = self._forms(sources)
            self._kernels[key] = (
                self.device.elementwise(self._program, forms, self._layout(forms))
                if forms[-1].size
                else NO_KERNEL
            )
        return self._kernels[key]


def _runner(
    conversions: Sequence[Conversion | None],
    launch: Callable[..., object],
    allocate: Callable[[], Memory],
    present: Conversion | None,
) -> Callable[..., Any]:
    """A call with one result. The commonest have no loop, which would be a third of their time."""
    first, last = conversions[0], conversions[-1]

    def unary(x: Memory) -> Any:
        launch(first(x) if first else x, result := allocate())
        return present(result) if present else result

    def binary(x: Memory, y: Memory) -> Any:
        launch(first(x) if first else x, last(y) if last else y, result := allocate())
        return present(result) if present else result

    def general(*memories: Memory) -> Any:
        converted = [step(x) if step else x for step, x in zip(conversions, memories)]
        launch(*converted, result := allocate())
        return present(result) if present else result

    return unary if len(conversions) == 1 else binary if len(conversions) == 2 else general


NO_KERNEL = Kernel(lambda *operands: None, "none, as there are no elements", lambda: "")


def explanation(row: Row, device: Device, layout: object, kernel: Kernel) -> str:
    facts = {"row": row, "device": device.name, "layout": layout, "kernel": kernel.loop}
    return (
        "".join(f"{name + ':':8}{fact}\n" for name, fact in facts.items()) + f"\n{kernel.source()}"
    )


def check_outputs(name: str, row: Row, targets: Sequence[Form | None], casting: Casting) -> None:
    """Refuse an `out=` that the row's result may not be cast to."""
    for position, (dtype, target) in enumerate(zip(row.output_types, targets)):
        if target and not can_cast(dtype, target.dtype, casting):
            raise TypeError(
                f"{name}: cannot cast output {position} from {dtype} to {target.dtype} "
                f"with casting={casting!r}"
            )


def check_mask(name: str, mask: Form) -> None:
    """Refuse a `where=` that is neither a bool array nor a Python scalar."""
    if mask.dtype is not BOOL and mask.dtype not in WEAK_DEFAULTS:
        raise TypeError(f"{name}: where= must have dtype bool; got {mask.dtype}")


def _result_shape(name: str, sources: Sequence[Form], given: Sequence[Form]) -> Shape:
    shapes = [form.shape for form in (*sources, *given)]
    shape = broadcast_shape(shapes)
    if shape is None:
        raise ValueError(
            f"{name}: operands could not be broadcast together with shapes "
            + " ".join(map(str, shapes))
        )
    for form in given:
        if form.shape != shape:
            raise ValueError(f"{name}: out= has shape {form.shape}, but the result has {shape}")
    return shape


def _result_order(order: str, operands: Sequence[Form], ndim: int) -> Sequence[int]:
    if ndim < 2:
        return range(ndim)
    if order == "K":
        return memory_order([form.strides_for(ndim) for form in operands], ndim)
    if order == "A":
        order = "F" if all(form.is_contiguous("F") for form in operands) else "C"
    return range(ndim) if order == "C" else range(ndim)[::-1]


@lru_cache(maxsize=4096)
def _program(row: Row, sources: Types, targets: Types, kept: tuple[int, ...]) -> Program:
    """The row with its casts. Under a mask, outputs in `kept` keep their values; others get 0."""
    count = len(row.input_types)

    def body(*elements: Element) -> list[Element]:
        results = [cast(y, dtype) for y, dtype in zip(row.compute(*elements[:count]), targets)]
        if len(elements) == count:
            return results
        mask, old = elements[count], dict(zip(kept, elements[count + 1 :]))
        assert isinstance(mask, Value)
        others = [old.get(i, cast(constant(0, BOOL), dtype)) for i, dtype in enumerate(targets)]
        return list(select(mask, tuple(results), tuple(others)))

    return trace(body, [*sources, *(targets[i] for i in kept)])
