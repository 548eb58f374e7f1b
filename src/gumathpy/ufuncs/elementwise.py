"""Checks an elementwise call, and makes its map."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..backends import device_for
from ..dtypes import BOOL, WEAK_DEFAULTS, Casting, DType, can_cast
from ..expr import Element, Value, cast, constant, only_where, select
from ..graph.call import Call
from ..graph.transfers import Conversion
from ..interop.operands import new_form, wrap_result
from ..plan.cores import Placement
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.layout import elementwise_layout
from ..plan.operations import Map
from ..plan.shapes import Shape, broadcast_shape, memory_order
from ..scalars import packer
from ..typetable import Function, Types, TypeSignature


class Options(NamedTuple):
    """A call's keywords, but for the arrays among them."""

    fixed: tuple[DType | None, ...] | None = None
    casting: Casting = "same_kind"
    order: str = "K"
    placement: Placement | None = None
    """For a function with core dimensions."""


def elementwise_call(
    function: Function,
    sources: Sequence[Form],
    targets: Sequence[Form | None],
    options: Options,
    expand: Callable[[Sequence[Any]], list[Any]] | None = None,
) -> Call:
    """`sources` are the inputs and then the `where=` mask, if any. `targets` has an entry for each
    output: the form of its `out=`, or None. `expand` makes the sources from a user's operands."""
    inputs, masks = sources[: function.nin], sources[function.nin :]
    given = [form for form in targets if form]
    sig = function.resolve(tuple(form.dtype for form in inputs), options.fixed, options.casting)
    for mask in masks:
        check_mask(function.name, mask)
    check_outputs(function.name, sig, targets, options.casting)
    shape = _result_shape(function.name, sources, given)
    device, operands = device_for(function.name, sources, given), [*sources, *given]
    order = _result_order(options.order, operands, len(shape))
    results, wrappers = zip(
        *(
            (form, None) if form else wrap_result(new_form(device.name, t, shape, order), operands)
            for form, t in zip(targets, sig.output_types)
        )
    )
    packers, forms = zip(*(_packed(function, sig, i, form) for i, form in enumerate(sources)))
    # Under a mask, an `out=` is an input too: where the mask is false it is written back.
    kept = tuple(i for i, form in enumerate(targets) if form and masks)
    forms += tuple(results[i] for i in kept)

    def arrange(operands: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
        return [*(expand(operands) if expand else operands), *(outputs[i] for i in kept)]

    def facts() -> dict[str, Any]:
        strides = [form.strides_for(len(shape)) for form in (*forms, *results)]
        return {"signature": sig, "layout": elementwise_layout(shape, strides)}

    types = (tuple(form.dtype for form in side) for side in (forms, results))
    return Call(
        _map(function.name, sig, *types, kept),
        device,
        forms,
        results,
        packers=packers,
        arrange=arrange if kept or expand else None,
        present=wrappers,
        facts=facts,
    )


def _packed(
    function: Function, sig: TypeSignature, position: int, form: Form
) -> tuple[Conversion | None, Form]:
    """How to make a Python scalar into bytes of the signature's type, and the form of those."""
    if form.dtype not in WEAK_DEFAULTS:
        return None, form
    check = function.check_scalar
    dtype = sig.input_types[position] if position < function.nin else BOOL
    pack = packer(form.dtype, dtype)

    def check_and_pack(value: Any) -> bytes:
        assert check is not None
        check(sig, position, value)
        return pack(value)

    return check_and_pack if check else pack, shared_form(IMMEDIATE, dtype, (), ())


def check_outputs(
    name: str, sig: TypeSignature, targets: Sequence[Form | None], casting: Casting
) -> None:
    """Refuse an `out=` that the signature's result may not be cast to."""
    for position, (dtype, target) in enumerate(zip(sig.output_types, targets)):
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
def _map(
    name: str, sig: TypeSignature, sources: Types, targets: Types, kept: tuple[int, ...]
) -> Map:
    """The signature with its casts. Under a mask, outputs in `kept` keep their values; others get
    0."""
    count = len(sig.input_types)

    def body(*elements: Element) -> list[Element]:
        def computed() -> list[Element]:
            return [cast(y, dtype) for y, dtype in zip(sig.compute(*elements[:count]), targets)]

        if len(elements) == count:
            return computed()
        mask, old = elements[count], dict(zip(kept, elements[count + 1 :]))
        assert isinstance(mask, Value)
        with only_where(mask):
            results = computed()
        others = [old.get(i, cast(constant(0, BOOL), dtype)) for i, dtype in enumerate(targets)]
        return list(select(mask, tuple(results), tuple(others)))

    return Map(name, body, sources, targets, origin=(sig, kept))
