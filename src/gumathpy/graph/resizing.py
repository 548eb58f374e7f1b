"""Small calls on shapes that have not been seen. Sizes and strides are the kernel's arguments.

A call on arrays of one or two axes serves as the example for all that share their `structure`.
Their *geometry* is one flat tuple: 0, then each array's shape and strides. What the example fixes
is where in that tuple each loop finds its extent and its strides.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from ..forks import cached_property
from ..plan.buffers import Buffer
from ..plan.device import Resizable
from ..plan.form import Form, shared_form
from ..plan.layout import Axis
from ..plan.operations import Map, Reduce
from ..plan.shapes import dense_strides
from ..plan.steps import Launch, Resizing, Step, Use
from .call import Call, holds_ours, is_apart
from .scopes import graphs
from .wrapper import Wrapper

_OFTEN = 64
"""A shape that comes this often is worth a call of its own. A large matrix counts several times,
as a planned loop would merge its rows or take it in tiles."""
_MOST_SHAPES = 8192


class Resized:
    """`run` and `into` are those of `Call`, but give None for operands that they cannot take."""

    def __init__(
        self, example: Call, *, has_out: bool, constants: Sequence[Any] = (), most: int = 1 << 30
    ) -> None:
        self._example, self._constants, self._most = example, tuple(constants), most
        sources, (target,) = example.sources, example.targets
        self._is_map, self._has_out = isinstance(example.op, Map), has_out
        self._moving = [i for i, form in enumerate(sources) if form.shape]
        self._shapes: dict[tuple[int, ...], list[Any]] = {}
        """For each: the result's form, how often it has come, and how much each time counts."""
        forms, starts = [*sources, target], [1]
        for form in forms:
            starts.append(starts[-1] + 2 * len(form.shape))
        ndim = len((target if self._is_map else sources[0]).shape)

        def place(number: int, axis: int) -> int:
            """Of an operand's extent along an axis of the loops; 0 if it is broadcast."""
            own = axis - ndim + len(forms[number].shape)
            return starts[number] + own if own >= 0 and forms[number].shape[own] > 1 else 0

        places = [[place(number, axis) for number in range(len(forms))] for axis in range(ndim)]
        self._loops = [
            Axis(
                max(each[:-1]) or each[-1],
                tuple(p and p + len(f.shape) for p, f in zip(each, forms)),
            )
            for each in places
        ]
        given = [[p for p in each[: None if has_out else -1] if p] for each in places]
        pairs = [(0, 0), *((each[0], other) for each in given for other in each[1:]), (0, 0)]
        self._left, self._right = (itemgetter(*side) for side in zip(*pairs))
        self._extents = itemgetter(0, *(loop.extent for loop in self._loops))
        self._equal = tuple(place for pair in pairs[1:-1] for place in pair)

    @staticmethod
    def suits(call: Call) -> bool:
        forms = [*call.sources, *call.targets]
        arrays = [form for form in forms if form.shape]
        if len(call.targets) > 1 or not call.is_direct or not arrays:
            return False
        is_vector_total = isinstance(call.op, Reduce) and all(len(f.shape) == 1 for f in arrays)
        if not isinstance(call.op, Map) and not (is_vector_total and not forms[-1].shape):
            return False
        program = call.op.program if isinstance(call.op, Map) else call.op.worker.combine  # type: ignore[attr-defined]
        if program.is_partial or program.has_long_loops:  # a few elements may take long
            return False
        is_ours = holds_ours(forms[-1]) and all(form.structure for form in arrays)
        return is_ours and any(extent > 1 for form in arrays for extent in form.shape)

    def run(self, *operands: Any) -> Any:
        found = self._prepared(operands := operands + self._constants)
        if found is None:
            return None
        geometry, inputs, form = found
        memory = self._example.device.allocate(form)
        self._kernel.bind(geometry + form.shape + form.strides)(*inputs, memory)
        result: Any = object.__new__(form.container)
        result._buffer, result._offset, result._form = Buffer(memory, form), 0, form
        return result

    def into(self, operands: Sequence[Any], out: Wrapper) -> bool | None:
        found = self._prepared(operands, out._form)
        if found is None or not is_apart(operands, self._example.resident, out):
            return None
        out._buffer.reach = None
        self._kernel.bind(found[0])(*found[1], out)
        return True

    def step(self, inputs: Sequence[Use], output: int) -> Step:
        """As `Call.step`, for all operands of this structure."""
        call, kernel = self._example, self._kernel
        (target,), uses = call.targets, (*call.packing(inputs), Use(output))
        is_new = self._is_map and not self._has_out
        extents = tuple(loop.extent for loop in self._loops) if is_new else ()
        order = target.axis_order[::-1] if is_new else ()
        resizing = Resizing(self._equal, extents, order, min(self._most, kernel.most))
        launch = Launch(kernel.bind, uses, kernel.packed, kernel.taken)
        return Step.of_one(launch, None if self._has_out else target, resizing=resizing)

    def planned(self, forms: Sequence[Form]) -> Call | None:
        """A call for these very forms, `out=`'s included; None unless it is a map that fits."""
        geometry, call = (
            (0, *(n for form in forms for n in form.shape + form.strides)),
            self._example,
        )
        if not self._is_map or self._left(geometry) != self._right(geometry):
            return None
        target = forms[-1] if self._has_out else self._new_shape(self._extents(geometry))[0]
        sources = [new if old.shape else old for old, new in zip(call.sources, forms)]
        packers = list(map(dict(call.packers).get, range(len(sources))))
        return Call(call.op, call.device, sources, [target], packers=packers) if target else None

    def _prepared(self, operands: Sequence[Any], out: Form | None = None) -> Any:
        """The geometry, the packed inputs and the result's form."""
        geometry: tuple[int, ...] = (0,)
        for position in self._moving:
            form = operands[position]._form
            geometry += form.shape + form.strides
        if out:
            geometry += out.shape + out.strides
        if graphs or self._left(geometry) != self._right(geometry):
            return None
        entry = self._shapes.get(extents := self._extents(geometry)) or self._new_shape(extents)
        entry[1] += entry[2]
        if entry[0] is None or entry[1] >= _OFTEN:
            entry[1] = 0
            return None
        if packers := self._example.packers:
            operands = list(operands)
            for position, pack in packers:
                operands[position] = pack(operands[position])
        return geometry, operands, entry[0]

    def _new_shape(self, extents: tuple[int, ...]) -> list[Any]:
        if len(self._shapes) >= _MOST_SHAPES:
            self._shapes.clear()
        form: Any = self._example.targets[0]
        shape: tuple[int, ...]
        if len(extents) == 2:
            shape, size = extents[1:], extents[1]
        else:
            shape = extents[1] or 1, extents[2] or 1
            size = shape[0] * shape[1]
        if size > min(self._most, self._kernel.most):
            form = None
        elif self._is_map and not self._has_out:
            item = form.dtype.itemsize
            strides = (item,) if len(shape) == 1 else dense_strides(shape, item, form.axis_order)
            form = shared_form(form.device, form.dtype, shape, strides, 0, form.container, False)
        weight = 1 + (max(max(shape) >> 8, size >> 12) if len(shape) > 1 else 0)
        entry = self._shapes[extents] = [form, 0, weight]
        return entry

    @cached_property
    def _kernel(self) -> Resizable:
        call = self._example
        forms = [*call.sources, *call.targets]
        geometry = (0, *(number for form in forms for number in form.shape + form.strides))
        order = forms[-1].axis_order if self._is_map else (0,)
        loops = [self._loops[axis] for axis in order if self._loops[axis].extent]
        worker = call.op.program if isinstance(call.op, Map) else call.op.worker  # type: ignore[attr-defined]
        return call.device.resizable(worker, forms, loops, geometry)
