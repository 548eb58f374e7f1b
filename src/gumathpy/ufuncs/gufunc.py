"""`Gufunc`: a function with core dimensions, with NumPy's calling convention.

This does all that every such function shares. A subclass supplies the kernels.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..backends import device_for
from ..graph.call import Call
from ..interop.operands import new_form, wrap_result
from ..interop.overrides import is_masked
from ..plan.cores import Fit, Placement, Signature
from ..plan.device import Device, Kernel
from ..plan.form import Form
from ..plan.operations import CallOut, Operation
from ..reproducibility import is_reproducible
from ..typetable import Function, TypeSignature
from .axiswise import check_out_shape
from .elementwise import Options, check_outputs
from .keywords import read_options
from .ufunc import Ufunc


class Binding(NamedTuple):
    """One call, as far as it is known without addresses and values."""

    sig: TypeSignature
    device: Device
    fit: Fit
    forms: Sequence[Form]
    """The inputs, then the outputs. An input may be of any dtype that the signature accepts, and an
    output of any that it casts to. An input may be `IMMEDIATE`: its memory is then `bytes`, or a
    Python scalar if its dtype is weak. No output overlaps an input."""
    reproducible: bool = False
    """Whether the call was made under `gm.reproducible()`. It may be bound much later."""


class Gufunc(Ufunc):
    """A function of core slices. It takes `axis=`, `axes=` and `keepdims=`, and no `where=`."""

    _updates = False
    """Whether its kernels read their outputs, or leave some elements as they are."""
    _is_total = False
    """See `CallOut.is_total`."""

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

    def _operation(
        self, sig: TypeSignature, fit: Fit, sources: Sequence[Form]
    ) -> tuple[Operation, Sequence[Form], Callable[[Sequence[Any]], list[Any]] | None]:
        """A call's operation, the forms of its inputs, and what makes those from the operands."""
        reproducible = is_reproducible()

        def bind(device: Device, forms: Sequence[Form]) -> Kernel:
            return self._bind(Binding(sig, device, fit, forms, reproducible))

        op = CallOut(self.__name__, bind, self._updates, (self, sig, fit), self._is_total)
        return op, sources, None

    def _resolve(
        self, sources: Sequence[Form], options: Options, sizes: Mapping[str, int]
    ) -> TypeSignature:
        types = tuple(form.dtype for form in sources)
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
    ) -> Call:
        return core_call(self, sources, targets, options)


def core_call(
    owner: Gufunc,
    sources: Sequence[Form],
    targets: Sequence[Form | None],
    options: Options,
    output_sizes: Callable[[dict[str, int]], Mapping[str, int]] | None = None,
) -> Call:
    """As `elementwise_call`, for a function with core dimensions."""
    name, cores, nin = owner.__name__, owner._cores, len(sources)
    placement = options.placement or Placement.read(name, cores, None, None, False)
    fit = Fit.of(name, cores, placement, [*sources, *targets], output_sizes or owner._output_sizes)
    sig = owner._resolve(sources, options, fit.sizes)
    check_outputs(name, sig, targets, options.casting)
    given = [form for form in targets if form]
    device, made = device_for(name, sources, given), []
    for position, (target, dtype) in enumerate(zip(targets, sig.output_types), nin):
        shape = fit.shape(position)
        check_out_shape(name, target, shape)
        form = new_form(device.name, dtype, shape, _order(options.order, shape, sources))
        made.append((target, None) if target else wrap_result(form, [*sources, *given]))
    results, wrappers = zip(*made)
    op, forms, expand = owner._operation(sig, fit, sources)
    return Call(
        op,
        device,
        forms,
        results,
        arrange=(lambda operands, outputs: expand(operands)) if expand else None,
        present=wrappers,
        facts=lambda: {"signature": sig, "layout": f"loop {fit.loop}, core {dict(fit.sizes)}"},
    )


def _order(order: str, shape: tuple[int, ...], sources: Sequence[Form]) -> Sequence[int] | None:
    if order == "F" or (order == "A" and all(form.is_contiguous("F") for form in sources)):
        return range(len(shape))[::-1]
    alike = (form.axis_order for form in sources if form.shape == shape)
    return next(alike, None) if order == "K" else None
