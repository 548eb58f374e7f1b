"""Small calls on shapes that have not been seen. Sizes and strides are the kernel's arguments.

A call serves as the example for all whose operands share their `structure`. Their *geometry* is
one flat tuple: 0, then each array's shape and strides. What the example fixes is where in that
tuple each loop finds its extent and its strides.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf, prod
from operator import itemgetter
from typing import Any

import numpy as np

from ..forks import cached_property
from ..plan.buffers import Buffer
from ..plan.device import Resizable
from ..plan.form import IMMEDIATE, Form, dense_form
from ..plan.layout import Axis
from ..plan.operations import Map, Reduce, Scan
from ..plan.steps import Launch, Resizing, Step, Use
from .call import Call, holds_ours, is_apart
from .scopes import graphs, skips
from .transfers import immediate
from .wrapper import Wrapper

_OFTEN = 64
"""A shape that comes this often is worth a call of its own. A large matrix counts several times,
as a planned loop would merge its rows or take it in tiles."""
_WORTH_COMPILING = 32
"""Shapes to plan first, if the kernel for all shapes is unlikely to be one of theirs."""
_MOST_SHAPES = 8192
_MOST_OPERANDS = 32
"""If they are not direct. A traced function may compute any number from its Python scalars."""


class Resized:
    """`run` and `into` are those of `Call`, but give None for operands that they cannot take."""

    def __init__(self, example: Call, *, has_out: bool, most: int = 1 << 30) -> None:
        self._arrange = example.arrange
        self._reads_numpys = any(map(_is_numpy_scalar, example.sources))
        """A 0-d array may be memory that a scope has yet to write to."""
        self._example = example = _with_immediates(example)
        self._has_out, self._most = has_out, most
        op, forms = example.op, [*example.sources, *example.targets]
        inputs = len(example.sources)
        self._moving = [i for i, form in enumerate(example.sources) if form.shape]
        self._shapes: dict[tuple[int, ...], list[Any]] = {}
        """For each: the results' forms, how often it has come, and how much each time counts."""
        self._to_plan = 0 if _is_basic(example) else _WORTH_COMPILING
        self._reduced: tuple[int, ...] = getattr(op, "axes", ())
        ndim = len(forms[-1 if isinstance(op, Map) else 0].shape)
        spans: list[Sequence[int]] = [range(ndim - len(form.shape), ndim) for form in forms]
        if len(spans[-1]) < ndim:
            spans[-1] = [axis for axis in range(ndim) if axis not in self._reduced]
        places, start = [[0] * len(forms) for _ in range(ndim)], 1
        """Of each operand's extent along each loop; 0 if it is broadcast."""
        for number, (form, span) in enumerate(zip(forms, spans)):
            for own, (axis, extent) in enumerate(zip(span, form.shape)):
                places[axis][number] = start + own if extent > 1 else 0
            start += 2 * len(span)
        self._loops = [
            Axis(
                max(each[:inputs]) or each[-1],
                tuple(p and p + len(f.shape) for p, f in zip(each, forms)),
            )
            for each in places
        ]
        self._result = tuple(places[axis][-1] and self._loops[axis].extent for axis in spans[-1])
        """The places of its extents."""
        self._order = fastest_first(forms[-1])
        given = [[p for p in each[: None if has_out else inputs] if p] for each in places]
        pairs = [(each[0], other) for each in given for other in each[1:]]
        self._equal = tuple(place for pair in pairs for place in pair)
        self._left, self._right = (itemgetter(0, *self._equal[side::2]) for side in (0, 1))
        self._extents = itemgetter(0, *(loop.extent for loop in self._loops))

    @staticmethod
    def suits(call: Call) -> bool:
        op, forms = call.op, [*call.sources, *call.targets]
        arrays = [form for form in forms if form.shape and not form.counts]
        if not isinstance(op, Map | Reduce | Scan):
            return False
        if len(call.targets) > 1 and not (isinstance(op, Map) and call.device.resizes_all):
            return False
        is_map = isinstance(op, Map) and all(_is_taken(form, call) for form in call.sources)
        if not (call.is_direct or (is_map and len(forms) <= _MOST_OPERANDS)):
            return False
        if not (call.device.resizes_all or _is_basic(call)):
            return False
        program = op.program if isinstance(op, Map) else op.worker.combine
        if program.is_partial or program.has_long_loops:  # a few elements may take long
            return False
        if not isinstance(op, Map) and all(forms[0].shape[axis] == 1 for axis in op.axes):
            return False
        if any(form.misalignment % form.itemsize for form in forms):
            return False
        is_ours = holds_ours(forms[-1]) and all(form.structure for form in arrays)
        return is_ours and any(extent > 1 for form in arrays for extent in form.shape)

    def run(self, *operands: Any) -> Any:
        if (found := self._prepared(operands)) is None:
            return None
        (geometry, inputs, forms), results = found, []
        for form in forms:
            geometry += form.shape + form.strides
            results.append(result := object.__new__(form.container))
            memory = self._example.device.allocate(form)
            result._buffer, result._offset, result._form = Buffer(memory, form), 0, form
            inputs = (*inputs, memory)
        self._kernel.bind(geometry)(*inputs)
        return result if len(results) == 1 else tuple(results)

    def into(self, operands: Sequence[Any], out: Wrapper) -> bool | None:
        found = self._prepared(operands, out)
        if found is None or not is_apart(found[1], self._example.resident, out):
            return None
        out._buffer.reach = None
        self._kernel.bind(found[0])(*found[1], out)
        return True

    def step(self, inputs: Sequence[Use], output: int) -> Step | None:
        """As `Call.step`, for all operands of this structure."""
        if len(self._example.targets) > 1:
            return None
        call, kernel = self._example, self._kernel
        (target,), uses = call.targets, (*call.packing(inputs), Use(output))
        extents, order = ((), ()) if self._has_out else (self._result, self._order)
        resizing = Resizing(self._equal, extents, order, min(self._most, kernel.most))
        launch = Launch(kernel.bind, uses, kernel.packed, kernel.factors)
        return Step.of_one(launch, None if self._has_out else target, resizing=resizing)

    def _prepared(self, operands: Sequence[Any], out: Wrapper | None = None) -> Any:
        """The geometry, the packed inputs and the results' forms."""
        if graphs and self._reads_numpys:
            return None
        if self._arrange:
            operands = self._arrange(operands, (out,))
        geometry: tuple[int, ...] = (0,)
        for position in self._moving:
            form = operands[position]._form
            geometry += form.shape + form.strides
        if out is not None:
            geometry += out._form.shape + out._form.strides
        if self._left(geometry) != self._right(geometry):
            return None
        if self._to_plan > 0:
            self._to_plan -= 1
            return None
        extents = self._extents(geometry)
        if graphs and not self._skips(extents, operands, out):
            return None
        entry = self._shapes.get(extents) or self._new_shape(extents, geometry)
        entry[1] += entry[2]
        if entry[0] is None or entry[1] >= _OFTEN:
            if entry[1] >= _OFTEN + entry[2]:  # a short way has asked, and now the way behind it
                entry[1] = 0
            return None
        if packers := self._example.packers:
            operands = list(operands)
            for position, pack in packers:
                operands[position] = pack(operands[position])
        return geometry, operands, entry[0]

    def _skips(self, extents: Iterable[int], operands: Sequence[Any], out: Wrapper | None) -> bool:
        is_on_host = self._example.size < inf
        return is_on_host and skips(prod(filter(None, extents)), operands, out)

    def _new_shape(self, extents: tuple[int, ...], geometry: tuple[int, ...]) -> list[Any]:
        if len(self._shapes) >= _MOST_SHAPES:
            self._shapes.clear()
        forms: Any = self._example.targets
        if (size := prod(filter(None, extents))) > min(self._most, self._kernel.most):
            forms = None
        elif self._result and not self._has_out:
            shape = tuple([geometry[place] or 1 for place in self._result])
            order = self._order[::-1]
            forms = [dense_form(x.device, x.dtype, shape, x.container, order) for x in forms]
        weight = 1 + (max(max(extents) >> 8, size >> 12) if len(extents) > 2 else 0)
        entry = self._shapes[extents] = [forms, 0, weight]
        return entry

    @cached_property
    def _kernel(self) -> Resizable:
        call = self._example
        op, forms = call.op, [*call.sources, *call.targets]
        assert isinstance(op, Map | Reduce | Scan)
        geometry = (0, *(number for form in forms for number in form.shape + form.strides))
        order = forms[-1 if isinstance(op, Map) else 0].axis_order
        outer, reduced = (
            [self._loops[axis] for axis in axes if self._loops[axis].extent]
            for axes in ([axis for axis in order if axis not in self._reduced], self._reduced)
        )
        return call.device.resizable(op, forms, outer, reduced, geometry)


def fastest_first(form: Form) -> tuple[int, ...]:
    """The axes of a new array. `axis_order` would not place those of extent 1."""
    shape, strides = form.shape, form.strides
    return tuple(sorted(range(len(shape)), key=lambda i: (strides[i], shape[i] > 1)))


def _is_taken(form: Form, call: Call) -> bool:
    """Whether a map's kernel can take an input as it is, or by value. Only a step counts."""
    if form.device == IMMEDIATE:
        return not form.counts or (form.strides == (1,) and call.device.resizes_all)
    return _is_numpy_scalar(form) or (holds_ours(form) and form.device == call.device.name)


def _is_numpy_scalar(form: Form) -> bool:
    return form.container is np.ndarray and not form.shape


def _with_immediates(call: Call) -> Call:
    """The call on its inputs, once they are arranged, with NumPy's scalars passed by value."""
    if call.is_direct:
        return call
    sources, packers = list(call.sources), dict(call.packers)
    for position, form in enumerate(sources):
        if _is_numpy_scalar(form):
            sources[position], packers[position] = immediate(form), np.ndarray.tobytes
    listed = list(map(packers.get, range(len(sources))))
    return Call(call.op, call.device, sources, call.targets, packers=listed)


def _is_basic(call: Call) -> bool:
    """Whether it is a map over one or two axes, or the total of a vector."""
    ranks = [len(form.shape) for form in (*call.sources, *call.targets)]
    if isinstance(call.op, Map):
        return max(ranks) <= 2
    return isinstance(call.op, Reduce) and max(ranks) == 1 and not ranks[-1]
