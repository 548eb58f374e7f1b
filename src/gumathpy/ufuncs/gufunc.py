"""`Gufunc`: a function with core dimensions, with NumPy's calling convention.

This does all that every such function shares. A subclass supplies the kernels.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..backends import device_for
from ..interop.operands import new_form, presenter
from ..interop.overrides import is_masked
from ..plan.cores import Fit, Placement, Signature
from ..plan.device import Device, Kernel, Memory
from ..plan.form import Form
from ..plan.overlap import overlaps
from ..typetable import Function, Row, Types
from .axiswise import check_out_shape
from .elementwise import NO_KERNEL, Options, check_outputs, explanation
from .keywords import read_options
from .transfers import bring, private_copy
from .ufunc import Ufunc


class Binding(NamedTuple):
    """One call, as far as it is known without addresses and values."""

    row: Row
    device: Device
    fit: Fit
    forms: Sequence[Form]
    """The inputs, then the outputs. An input may be of any dtype that the row accepts, and an
    output of any that it casts to. An input may be `IMMEDIATE`: its memory is then `bytes`, or a
    Python scalar if its dtype is weak. No output overlaps an input."""


class Gufunc(Ufunc):
    """A function of core slices. It takes `axis=`, `axes=` and `keepdims=`, and no `where=`."""

    def __init__(self, function: Function, cores: Signature) -> None:
        super().__init__(function)
        self._cores = cores
        self.signature = str(cores)

    def _bind(self, binding: Binding) -> Kernel:
        """The kernel for a call that has an element to write."""
        raise NotImplementedError

    def _output_sizes(self, sizes: dict[str, int]) -> Mapping[str, int]:
        """The sizes of dimensions that only outputs have, given those of the inputs."""
        return {}

    def _resolve(self, types: Types, options: Options, sizes: Mapping[str, int]) -> Row:
        return self._function.resolve(types, options.fixed, options.casting)

    def _prepare(self, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if self.signature and any(map(is_masked, inputs)):
            raise TypeError(f"{self.__name__} takes no mask: pass the masked array's filled()")
        return super()._prepare(inputs, keywords)

    def _read_options(self, keywords: dict[str, Any]) -> Options:
        rest = dict(keywords)
        if "where" in rest:
            raise TypeError(f"{self.__name__} has core dimensions, so it takes no where=")
        if rest.get("axis", 0) is None:
            raise TypeError(
                f"{self.__name__} works along one axis, so axis= cannot be None: "
                "leave it out for the last, or pass the array's ravel()"
            )
        given = rest.pop("axis", None), rest.pop("axes", None), rest.pop("keepdims", False)
        options = read_options(self._function, rest)
        if given == (None, None, False):
            return options
        return options._replace(placement=Placement.read(self.__name__, self._cores, *given))

    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Any:
        return CoreCall(self, sources, targets, options)


class CoreCall:
    """A gufunc's call, planned once. Its methods are those of `ElementwiseCall`."""

    def __init__(
        self,
        owner: Gufunc,
        sources: Sequence[Form],
        targets: Sequence[Form | None],
        options: Options,
    ) -> None:
        name, cores, nin = owner.__name__, owner._cores, len(sources)
        placement = options.placement or Placement.read(name, cores, None, None, False)
        fit = Fit.of(name, cores, placement, [*sources, *targets], owner._output_sizes)
        row = owner._resolve(tuple(form.dtype for form in sources), options, fit.sizes)
        check_outputs(name, row, targets, options.casting)
        given = [form for form in targets if form]
        device = device_for(name, sources, given)
        made = []
        for position, (target, dtype) in enumerate(zip(targets, row.output_types), nin):
            shape = fit.shape(position)
            check_out_shape(name, target, shape)
            made.append(
                target or new_form(device.name, dtype, shape, _order(options.order, shape, sources))
            )
        brought = [bring(form, device) for form in sources]
        self._conversions = [(i, step) for i, (step, _) in enumerate(brought) if step]
        self._binding = Binding(row, device, fit, [*(form for _, form in brought), *made])
        self._allocators = [device.allocator(f.dtype, f.shape, f.strides) for f in made]
        self._presenters = [presenter(form, [*sources, *given]) for form in made]
        self._hazards = [
            (i, j)
            for i, source in enumerate(sources)
            for j, target in enumerate(targets)
            if target and source.device == target.device
        ]
        self._bind: Callable[[Binding], Kernel] = (
            owner._bind if any(form.size for form in made) else lambda binding: NO_KERNEL
        )
        self._kernels = {tuple(self._binding.forms): self._bind(self._binding)}

    def run(self, *memories: Memory) -> Any:
        results = self.run_into(list(memories), [None] * len(self._allocators))
        return results[0] if len(results) == 1 else tuple(results)

    def run_into(self, memories: list[Memory], outputs: Sequence[Memory | None]) -> list[Any]:
        for position, convert in self._conversions:
            memories[position] = convert(memories[position])
        device, forms = self._binding.device, list(self._binding.forms)
        for i, j in self._hazards:
            distance = device.distance(memories[i], outputs[j])
            if distance is not None and overlaps(forms[i], forms[len(memories) + j], distance):
                copy, forms[i] = private_copy(forms[i], device)
                memories[i] = copy(memories[i])
        if (key := tuple(forms)) not in self._kernels:
            self._kernels[key] = self._bind(self._binding._replace(forms=forms))
        results = [new() if out is None else out for out, new in zip(outputs, self._allocators)]
        self._kernels[key].launch(*memories, *results)
        return [
            None if out is not None else present(result) if present else result
            for out, result, present in zip(outputs, results, self._presenters)
        ]

    def explain(self) -> str:
        row, device, fit, forms = self._binding
        layout = f"loop {fit.loop}, core {dict(fit.sizes)}"
        return explanation(row, device, layout, self._kernels[tuple(forms)])


def _order(order: str, shape: tuple[int, ...], sources: Sequence[Form]) -> Sequence[int] | None:
    if order == "F" or (order == "A" and all(form.is_contiguous("F") for form in sources)):
        return range(len(shape))[::-1]
    alike = (form.axis_order for form in sources if form.shape == shape)
    return next(alike, None) if order == "K" else None
