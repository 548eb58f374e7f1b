"""What a node of the graph can do. Each operation makes its own kernel for operands of given forms.

Slicing, transposing, reshaping and broadcasting are views, not operations. A gather is a map that
loads, and `roll`, `pad` and `concatenate` are assignments to the parts of a new array.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

from ..dtypes import DType
from ..expr import Element, Program, trace
from ..expr.reducer import LeftFold, Reducer
from ..forks import cached_property
from . import passes
from .device import Device, Kernel
from .form import Form
from .layout import Layout, elementwise_layout
from .reduction import Pieces, ReductionLayout, reduction_layout
from .shapes import Strides


@dataclass(frozen=True, eq=False)
class Operation:
    """Operations hash by identity, so the functions that make them are cached."""

    name: str

    works_in_place: ClassVar[bool] = False
    """Whether an output may be the very elements of an input."""

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        """The kernel for these inputs and outputs, of which one at least has an element."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Map(Operation):
    """A function of elements, whose inputs broadcast to its outputs' shape."""

    compute: Callable[..., Sequence[Element]]
    inputs: tuple[DType, ...]
    outputs: tuple[DType, ...]
    origin: Any = None
    """What it was made from, for transformations of the graph."""

    works_in_place = True

    @cached_property
    def program(self) -> Program:
        return trace(self.compute, self.inputs)

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        return map_kernel(device, self.program, forms)


def map_kernel(
    device: Device,
    program: Program,
    forms: Sequence[Form],
    arrays: tuple[tuple[int, int], ...] = (),
) -> Kernel:
    """See `Layout.arrays`."""
    shape = forms[-1].shape
    layout = elementwise_layout(shape, [form.strides_for(len(shape)) for form in forms])
    return device.elementwise(program, forms, Layout(layout.axes, layout.offsets, arrays))


@lru_cache(maxsize=64)
def copying(dtype: DType, count: int = 1) -> Map:
    """The map that gives its inputs, bit for bit."""
    return Map("copy", lambda *x: x, (dtype,) * count, (dtype,) * count)


@dataclass(frozen=True, eq=False)
class AlongAxes(Operation):
    """Its inputs broadcast to the first one's shape. It has one output."""

    worker: Any
    axes: tuple[int, ...]
    """In the order of the leaves: the slowest first."""

    def layout(self, forms: Sequence[Form]) -> ReductionLayout:
        shape = forms[0].shape
        strides = [form.strides_for(len(shape)) for form in forms[:-1]]
        return reduction_layout(shape, [*strides, self.spread(forms[-1], len(shape))], self.axes)

    def spread(self, output: Form, ndim: int) -> Strides:
        """The output's strides along the input's axes."""
        steps = output.strides_for(len(output.shape))
        if len(steps) == ndim:
            return steps
        kept = iter(steps)
        return tuple(0 if axis in self.axes else next(kept) for axis in range(ndim))


@dataclass(frozen=True, eq=False)
class Reduce(AlongAxes):
    """An associative reduction of one leaf or more."""

    worker: Reducer

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        return passes.reduction(device, self.worker, forms, self.layout(forms)).as_kernel()


@dataclass(frozen=True, eq=False)
class Scan(AlongAxes):
    worker: Reducer

    works_in_place = True

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        return passes.scan(device, self.worker, forms, self.layout(forms)).as_kernel()


@dataclass(frozen=True, eq=False)
class Fold(AlongAxes):
    """A reduction from the left; or, if it `scans`, each step of one."""

    worker: LeftFold
    scans: bool

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        layout = self.layout(forms)
        whole = Pieces(1, layout.length, (0,) * len(forms))
        return device.fold(self.worker, forms, layout, whole, scans=self.scans)


@lru_cache(maxsize=4096)
def along_axes(
    name: str, worker: Reducer | LeftFold, axes: tuple[int, ...], scans: bool
) -> AlongAxes:
    if isinstance(worker, LeftFold):
        return Fold(name, worker, axes, scans)
    return (Scan if scans else Reduce)(name, worker, axes)


@dataclass(frozen=True, eq=False)
class CallOut(Operation):
    """Work that nothing fuses with: a product, a copy between devices, a user's kernel."""

    bind: Callable[[Device, Sequence[Form]], Kernel]
    updates: bool = False
    """Whether it reads its outputs, or leaves some of their elements as they are. As a node it has
    one output, which is the view that it reads last; and like an assignment it gives the new value
    of that view's whole buffer, in the same memory."""
    origin: Any = None
    """What it was made from, for transformations of the graph."""
    is_total: bool = False
    """Whether it ends, raises nothing and stays within its operands, whatever values they hold;
    and launches the same kernels each time. So it may run before a check, or in a CUDA graph."""

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        return self.bind(device, forms)


@dataclass(frozen=True, eq=False)
class Subgraph(Operation):
    """Several nodes that a user calls as one, such as a traced gufunc."""

    def expand(
        self, graph: Any, reads: Sequence[Any], outputs: Sequence[Form]
    ) -> Iterator[tuple[int, Any]]:
        """Add the nodes to `graph`. Yields the position and a read of each output with elements."""
        raise NotImplementedError
