"""A list of kernel launches over lines in memory, which is planned once and run many times."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

from ..dtypes import UINT64, DType
from ..encoding import encode
from ..expr import Element, Program, cast, trace
from ..plan.butterflies import Pass, Stage
from ..plan.device import Device, Kernel, Memory
from ..plan.form import IMMEDIATE, Form
from ..plan.layout import Axis, Layout, axes_of, elementwise_layout, merged
from ..plan.shapes import Shape, Strides, dense_strides

Body = Callable[..., Sequence[Element]]


class Lines(NamedTuple):
    """A line of elements for each place in the batch, in one of a schedule's operands."""

    operand: int
    form: Form
    """The whole operand's, with the lines along the last axis."""
    step: int
    offset: int = 0
    outer: Strides = ()
    """For a line that is seen as having several axes: the strides of all but the last."""

    @property
    def dtype(self) -> DType:
        return self.form.dtype

    @property
    def is_aligned(self) -> bool:
        strides = self.form.strides_for(len(self.form.shape))
        return math.gcd(self.form.misalignment, *strides) % self.dtype.itemsize == 0

    def sliced(self, start: int, step: int = 1) -> Lines:
        """Elements `start`, `start + step` and so on."""
        return self._replace(step=step * self.step, offset=self.offset + start * self.step)

    def folded(self, start: int, *steps: int) -> Lines:
        """From element `start`, along several axes, each with a step in elements."""
        outer = tuple(step * self.step for step in steps[:-1])
        return self.sliced(start, steps[-1])._replace(outer=outer)

    def paired(self, dtype: DType) -> Lines | None:
        """Neighbouring real numbers as the complex `dtype`, if they lie as such numbers would."""
        form, size = self.form, dtype.itemsize
        shape, strides = (*form.shape[:-1], form.shape[-1] // 2), (*form.strides[:-1], size)
        pairs = Lines(
            self.operand, Form(form.device, dtype, shape, strides, form.misalignment), size
        )
        return pairs if 2 * self.step == size and pairs.is_aligned else None


class Schedule:
    """Its first operands are given to `run`. It makes the others anew for each run."""

    def __init__(self, device: Device, batch: Shape = (), order: Sequence[int] = (0,)) -> None:
        self.device, self.batch = device, batch
        self.kernels: list[Kernel] = []
        self._order = order
        self._count = 0
        self._makers: list[Callable[[], Any]] = []
        self._launches: list[tuple[Callable[..., object], Callable[[Any], Any]]] = []

    def run(self, *given: Memory) -> None:
        operands = [*given, *[make() for make in self._makers]]
        for launch, pick in self._launches:
            launch(*pick(operands))

    def given(self, form: Form) -> Lines:
        """The next operand of `run`."""
        self._count += 1
        return Lines(self._count - 1, form, form.strides[-1])

    def scratch(self, dtype: DType, length: int) -> Lines:
        shape = (*self.batch, length)
        strides = dense_strides(shape, dtype.itemsize, self._order)
        self._makers.append(self.device.allocator(dtype, shape, strides))
        return self.given(Form(self.device.name, dtype, shape, strides))

    def table(self, dtype: DType, length: int, find: Callable[..., Memory], *key: Any) -> Lines:
        """One line for the whole batch: `find(device, dtype, *key)`, which keeps it or not."""
        self._makers.append(partial(find, self.device, dtype, *key))
        return self.given(Form(self.device.name, dtype, (length,), (dtype.itemsize,)))

    def number(self, value: float, dtype: DType = UINT64) -> Lines:
        """The same real number everywhere."""
        return self._immediate(value, Form(IMMEDIATE, dtype, (1,), (0,)))

    def positions(self, length: int) -> Lines:
        """The uint64 0, 1, 2 and so on."""
        self._makers.append(int)
        return self.given(Form(IMMEDIATE, UINT64, (length,), (1,), counts=True))

    def map(
        self, body: Body, shape: int | Shape, inputs: Sequence[Lines], outputs: Sequence[Lines]
    ) -> None:
        """Run `body` on this many elements of each line, and cast what it gives."""
        shape = (shape,) if isinstance(shape, int) else shape
        if 0 in shape:
            return
        operands = [*inputs, *outputs]
        strides = [(*self._batch_strides(x), *x.outer, x.step) for x in operands]
        layout = elementwise_layout((*self.batch, *shape), strides)
        offsets = tuple(offset + x.offset for offset, x in zip(layout.offsets, operands))
        program = _traced(body, tuple(x.dtype for x in inputs), outputs[0].dtype)
        forms = [x.form for x in operands]
        self._add(self.device.elementwise(program, forms, Layout(layout.axes, offsets)), operands)

    def butterflies(
        self,
        stages: Sequence[Stage],
        operands: Sequence[Lines],
        before: int,
        after: int,
        inverse: bool,
        scale: float,
    ) -> None:
        """Run a `Pass`. `before` and `after` are the products of the other passes' radices."""
        source, twiddles, target = lines = operands[:3]
        length = math.prod(stage.radix for stage in stages)
        loops = [
            *axes_of(self.batch, [self._batch_strides(x) for x in lines]),
            Axis(after, (before * source.step, 0, before * length * target.step)),
            Axis(before, tuple(x.step for x in lines)),
        ]
        loops.sort(key=lambda loop: -abs(loop.strides[0] or loop.strides[2]))
        steps = after * before * source.step, before * twiddles.step, before * target.step
        offsets = tuple(x.offset for x in lines)
        work = Pass(tuple(stages), offsets, steps, merged(loops, 3), inverse, scale)
        self._add(self.device.butterflies(work, [x.form for x in operands]), operands)

    def _immediate(self, value: float, form: Form) -> Lines:
        bits = encode(value, form.dtype).to_bytes(form.dtype.itemsize, "little")
        self._makers.append(lambda: bits)
        return self.given(form)

    def _batch_strides(self, x: Lines) -> Strides:
        return x.form.strides_for(len(self.batch) + 1)[:-1]

    def _add(self, kernel: Kernel, operands: Sequence[Lines]) -> None:
        self.kernels.append(kernel)
        self._launches.append((kernel.launch, itemgetter(*(x.operand for x in operands))))


@cache
def _traced(body: Body, inputs: tuple[DType, ...], output: DType) -> Program:
    return trace(lambda *x: [cast(y, output) for y in body(*x)], inputs)
