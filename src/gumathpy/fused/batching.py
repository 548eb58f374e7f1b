"""A traced gufunc's graph, with loop dimensions put before the axes of every node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..backends import get_device
from ..dtypes import DType
from ..expr import cast
from ..graph.pending import Graph, planner
from ..graph.wrapper import new_form
from ..plan.cores import Fit
from ..plan.device import Device, Kernel
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.nodes import NOWHERE, SCALAR, SOURCE, UPDATE, Read, outputs_of, without_layout
from ..plan.operations import AlongAxes, Map, Scan, Subgraph, along_axes
from ..plan.shapes import dense_strides
from .tracing import Traced


@dataclass(frozen=True, eq=False)
class Batched(Subgraph):
    """Its inputs are the function's, then the trace's parameters."""

    traced: Traced
    fit: Fit
    pullback: Any = None
    """What the function's body declares; see `library.pullback`."""

    def expand(
        self, graph: Any, reads: Sequence[Read], outputs: Sequence[Form]
    ) -> Iterator[tuple[int, Read]]:
        for position, (value, _, layout) in self._added(graph, reads, outputs):
            yield position, (value, 0, self._placed(position, layout))

    def kernel(self, device: Device, forms: Sequence[Form]) -> Kernel:
        graph, count = Graph(), len(forms) - len(self.traced.results)
        reads = []
        for form in forms:
            is_scalar = form.device == IMMEDIATE
            node = (SCALAR, (), form) if is_scalar else (SOURCE, (), without_layout(form))
            reads.append((graph.add(*node), 0, form))
        roots = []
        for position, read in self._added(graph, reads[:count], forms[count:]):
            source, _, form = reads[count + position]
            split = self.fit.split(len(self.traced.arguments) + position, form)
            target = source, 0, form.laid_out(read[2].shape, split.loop + split.core)
            roots.append((graph.add(UPDATE, (read, target), graph.nodes[source][2]), source))
        plan = planner().Plan(graph.nodes, roots, get_device, frugal=True)
        literals, address = graph.inputs, device.address
        kernels = [launch.kernel for _, launches in plan.kernels for launch in launches]

        def launch(*operands: Any) -> None:
            plan.run([x if type(x) is bytes else address(x) for x in operands] + literals)

        loops = "; then ".join(kernel.loop for kernel in kernels)
        return Kernel(launch, loops, lambda: "\n\n".join(kernel.source() for kernel in kernels))

    def _added(
        self, graph: Any, reads: Sequence[Read], outputs: Sequence[Form]
    ) -> Iterator[tuple[int, Read]]:
        """Yields each output, with its core axes last, as soon as its node is made."""
        nodes, arguments, results, literals, parameters, _ = self.traced
        loop, device = self.fit.loop, outputs[0].device
        values = {number: read[0] for number, read in zip(parameters, reads[len(arguments) :])}
        values[NOWHERE] = NOWHERE

        def batched(form: Form, ndim: int, pitch: int) -> Form:
            """`form`, with `ndim` axes, in each of the slices that lie `pitch` bytes apart."""
            shape = (*loop, *(1,) * (ndim - len(form.shape)), *form.shape)
            strides = (*dense_strides(loop, pitch), *(0,) * (ndim - len(form.shape)), *form.strides)
            place = IMMEDIATE if form.device == IMMEDIATE else device
            return shared_form(place, form.dtype, shape, strides, 0, None, False, form.counts)

        def pitch(value: int) -> int:
            is_array = value != NOWHERE and nodes[value][0] is not SCALAR
            return nodes[value][2].size * nodes[value][2].dtype.itemsize if is_array else 0

        for number, (op, inputs, form, output) in enumerate(nodes):
            layout = batched(form, len(form.shape), pitch(number))
            if number in literals:
                values[number] = graph.scalar(literals[number], form)[0]
            elif op is SOURCE:
                value, offset, given = reads[position := arguments.index(number)]
                split = self.fit.split(position, given)
                view = given.laid_out(layout.shape, split.loop + split.core)
                converting = _converting(given.dtype, form.dtype)
                values[number] = graph.add(converting, ((value, offset, view),), layout)
            elif op is not SCALAR:
                ndim = len(inputs[0][2].shape if inputs and not isinstance(op, Map) else form.shape)
                if isinstance(op, AlongAxes):
                    axes = tuple(len(loop) + axis for axis in op.axes)
                    op = along_axes(op.name, op.worker, axes, isinstance(op, Scan))
                moved = ((values[i], at, batched(view, ndim, pitch(i))) for i, at, view in inputs)
                values[number] = graph.add(op, tuple(moved), layout, output)
            siblings = outputs_of(nodes, number)
            for position, (value, _, view) in enumerate(results):
                if value in siblings and number == siblings[-1] and view.size:
                    read = values[value], 0, batched(view, len(view.shape), pitch(value))
                    yield position, _converted(graph, read, outputs[position].dtype)

    def _placed(self, position: int, layout: Form) -> Form:
        """A result whose core axes are last, with them where the call wants them."""
        position += len(self.traced.arguments)
        shape, loops = self.fit.shape(position), len(self.fit.loop)
        places = [axis % len(shape) for axis in self.fit.placement.axes[position]]
        core, loop = (
            dict(zip(places, layout.strides[loops:] or (0,) * len(places))),
            iter(layout.strides),
        )
        strides = tuple(core[axis] if axis in core else next(loop) for axis in range(len(shape)))
        return shared_form(layout.device, layout.dtype, shape, strides)


def _converted(graph: Any, read: Read, dtype: DType) -> Read:
    form = read[2]
    if form.dtype is dtype:
        return read
    dense = new_form(form.device, dtype, form.shape)
    return graph.add(_converting(form.dtype, dtype), (read,), dense), 0, dense


@cache
def _converting(source: DType, target: DType) -> Map:
    return Map("cast", lambda x: [cast(x, target)], (source,), (target,))
