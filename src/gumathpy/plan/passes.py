"""Long reductions and scans as several kernels. A device only says how long a piece it takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..expr import Program
from ..expr.reducer import Reducer
from .device import Device, Kernel, Memory
from .form import Form
from .layout import Axis, Layout, elementwise_layout
from .reduction import Pieces, ReductionLayout, power_of_two_above
from .shapes import Strides, dense_strides


class Pipeline:
    """Kernels to run in turn on a call's operands and on temporary arrays, numbered after them."""

    def __init__(self, device: Device, forms: Sequence[Form]) -> None:
        self.device = device
        self.forms = list(forms)
        self._allocators: list[Callable[[], Memory]] = []
        self._kernels: list[tuple[Kernel, Sequence[int]]] = []

    def __call__(self, *operands: Memory) -> None:
        arrays = [*operands, *[allocate() for allocate in self._allocators]]
        for kernel, numbers in self._kernels:
            kernel.launch(*[arrays[number] for number in numbers])

    def temporary(self, form: Form) -> int:
        self._allocators.append(self.device.allocator(form.dtype, form.shape, form.strides))
        self.forms.append(form)
        return len(self.forms) - 1

    def add(self, make: Callable[[list[Form]], Kernel], numbers: Sequence[int]) -> None:
        self.append(make([self.forms[number] for number in numbers]), numbers)

    def append(self, kernel: Kernel, numbers: Sequence[int]) -> None:
        self._kernels.append((kernel, numbers))

    def add_elementwise(self, program: Program, numbers: Sequence[int], layout: Layout) -> None:
        self.add(lambda forms: self.device.elementwise(program, forms, layout), numbers)

    def add_reduction(
        self, reducer: Reducer, numbers: Sequence[int], layout: ReductionLayout
    ) -> None:
        whole = Pieces(1, power_of_two_above(layout.length), (0,) * len(numbers))
        _reduce(self, reducer, numbers, layout, whole)

    def as_kernel(self) -> Kernel:
        kernels = [kernel for kernel, _ in self._kernels]
        if len(kernels) == 1 and list(self._kernels[0][1]) == list(range(len(self.forms))):
            return kernels[0]
        loops = "; then ".join(kernel.loop for kernel in kernels)
        return Kernel(self, loops, lambda: "\n\n".join(kernel.source() for kernel in kernels))


class Partials(NamedTuple):
    """Where a pass leaves its states: an array for each part of the state."""

    outer: list[Strides]
    """For each outer loop, the stride of each array."""
    piece: Strides
    forms: list[Form]


def partials_for(device: Device, reducer: Reducer, layout: ReductionLayout, count: int) -> Partials:
    """Room for `count` states of each reduction, laid out as the input is."""
    shape = (*(axis.extent for axis in layout.outer), count)
    last = len(layout.outer)
    order = (last, *range(last)) if layout.across else None
    forms = [
        Form(device.name, dtype, shape, dense_strides(shape, dtype.itemsize, order))
        for dtype in reducer.state
    ]
    *outer, piece = zip(*(form.strides for form in forms))
    return Partials(outer, piece, forms)


def split_layout(
    layout: ReductionLayout, inputs: int, partials: Partials
) -> tuple[ReductionLayout, ReductionLayout]:
    """The loops of a pass from the inputs to `partials`, and of one from those to the rest."""
    outer = list(zip(layout.outer, partials.outer))
    still, count = (0,) * len(partials.forms), partials.forms[0].shape[-1]
    first = ReductionLayout(
        tuple(Axis(n, strides[:inputs] + new) for (n, strides), new in outer),
        tuple(Axis(n, strides[:inputs] + still) for n, strides in layout.reduced),
    )
    others = len(layout.outer[0].strides) - inputs
    second = ReductionLayout(
        tuple(Axis(n, new + strides[inputs:]) for (n, strides), new in outer),
        (Axis(count, partials.piece + (0,) * others),),
    )
    return first, second


def reduction(
    device: Device, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout
) -> Pipeline:
    """Reduces `forms`: the inputs, the extras, then the outputs."""
    pipeline = Pipeline(device, forms)
    pipeline.add_reduction(reducer, range(len(forms)), layout)
    return pipeline


def _reduce(
    pipeline: Pipeline,
    reducer: Reducer,
    numbers: Sequence[int],
    layout: ReductionLayout,
    pieces: Pieces,
) -> None:
    device, inputs = pipeline.device, len(reducer.inputs)
    span = device.reduction_span(reducer, [pipeline.forms[number] for number in numbers], layout)
    if span >= pieces.span:
        pipeline.add(lambda forms: device.reduce(reducer, forms, layout, pieces), numbers)
        return
    count = -(-layout.length // span)
    partials = partials_for(device, reducer, layout, count)
    states = [pipeline.temporary(form) for form in partials.forms]
    first, second = split_layout(layout, inputs, partials)
    short = Pieces(count, span, (0,) * inputs + partials.piece)
    pipeline.add(
        lambda forms: device.reduce(reducer.unfinished, forms, first, short),
        [*numbers[:inputs], *states],
    )
    rest = Pieces(pieces.total, pieces.span // span, (0,) * len(states) + pieces.strides[inputs:])
    _reduce(pipeline, reducer.resumed, [*states, *numbers[inputs:]], second, rest)


def scan(
    device: Device, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout
) -> Pipeline:
    """Scans `forms`: the inputs, then the outputs.

    A block of 2**k leaves is scanned as its two halves, after which the first half's last value is
    joined to each value of the second (Sklansky's scan). So a value is its leaf, joined to the
    total of each aligned block before it, the nearest first: the tree of a reduction up to there.
    """
    pipeline, numbers = Pipeline(device, forms), list(range(len(forms)))
    span = min(device.scan_span(reducer, forms, layout), power_of_two_above(layout.length))
    pieces = Pieces(-(-layout.length // span), span, (0,) * len(forms))
    if pieces.total > 1:
        inputs = len(reducer.inputs)
        totals = partials_for(device, reducer, layout, pieces.total)
        states = [pipeline.temporary(form) for form in totals.forms]
        to_totals = pieces._replace(strides=(0,) * inputs + totals.piece)
        first, _ = split_layout(layout, inputs, totals)
        _reduce(pipeline, reducer.unfinished, [*numbers[:inputs], *states], first, to_totals)
        _sweep_up(pipeline, reducer, states)
        numbers += states
        pieces = pieces._replace(strides=pieces.strides + totals.piece)
        layout = ReductionLayout(
            tuple(Axis(n, old + new) for (n, old), new in zip(layout.outer, totals.outer)),
            tuple(Axis(n, old + (0,) * len(states)) for n, old in layout.reduced),
        )
    pipeline.add(lambda forms: device.scan(reducer, forms, layout, pieces), numbers)
    return pipeline


def _sweep_up(pipeline: Pipeline, reducer: Reducer, states: Sequence[int]) -> None:
    """Make each piece's total that of the longest aligned block that ends with it (Fenwick)."""
    forms = [pipeline.forms[number] for number in states]
    *outer, count = forms[0].shape
    half = 1
    while 2 * half < count:  # nothing follows the last piece, so its total is not needed
        strides = [(*form.strides[:-1], 2 * half * form.strides[-1]) for form in forms]
        ends = [
            (end - 1) * form.strides[-1] for end in (half, 2 * half, 2 * half) for form in forms
        ]
        layout = elementwise_layout((*outer, count // (2 * half)), strides * 3)
        layout = replace(layout, offsets=tuple(ends))
        pipeline.add_elementwise(reducer.combine, [*states] * 3, layout)
        half *= 2
