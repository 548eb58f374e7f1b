"""A reduction, scan or fold, planned once for operands of given forms and then run many times."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..backends import device_for
from ..expr.reducer import LeftFold, Reducer
from ..interop.operands import Wrapper, as_memory, check_writeable, new_form, presenter
from ..plan import passes
from ..plan.device import Device, Memory
from ..plan.form import Form
from ..plan.layout import elementwise_layout
from ..plan.overlap import clobbers, overlaps
from ..plan.reduction import Pieces, Steps, reduction_layout
from ..plan.shapes import Shape, broadcast_shape
from .transfers import bring, private_copy

Operand = tuple[Memory, Form]

_MOST_PLANS = 1024


class Work(NamedTuple):
    """What to do along which axes."""

    name: str
    worker: Reducer | LeftFold
    axes: tuple[int, ...]
    keepdims: bool = False
    scans: bool = False
    in_index_order: bool = False
    """Whether the leaves of several axes go in C order, rather than as they lie in memory."""


def read_axes(axis: Any, ndim: int) -> tuple[int, ...]:
    """NumPy's `axis=`: None, an integer or a tuple of them. A 0-d array takes 0 and -1."""
    if axis is None:
        return tuple(range(ndim))
    if type(axis) is int and -ndim <= axis < ndim:
        return (axis % ndim,)
    listed = axis if isinstance(axis, tuple) else (axis,)
    if any(isinstance(number, bool | np.bool_) for number in listed):
        raise TypeError("an axis is an integer, not a bool")
    numbers = [operator.index(number) for number in listed]
    if ndim == 0 and listed is not axis and numbers[0] in (0, -1):
        return ()
    for number in numbers:
        if not -ndim <= number < ndim:
            raise np.exceptions.AxisError(number, ndim)
    axes = sorted({number % ndim for number in numbers})
    if len(axes) < len(numbers):
        raise ValueError("duplicate value in 'axis'")
    return tuple(axes)


def leaf_count(form: Form, axes: Sequence[int]) -> int:
    return math.prod(map(form.shape.__getitem__, axes))


def read_out(name: str, out: Any) -> tuple[Any, Form | None]:
    """The array given as `out=`, which NumPy wraps in a tuple, and its form."""
    if isinstance(out, tuple):
        if len(out) != 1:
            raise ValueError(f"{name}: out= must have 1 entry; got {len(out)}")
        (out,) = out
    if out is None or out is ...:
        return out, None
    check_writeable(name, out)
    return out, as_memory(out)[1]


def check_out_shape(name: str, target: Form | None, shape: Shape) -> None:
    if target and target.shape != shape:
        raise ValueError(f"{name}: out= has shape {target.shape}, but the result has {shape}")


repeats: dict[Hashable, Callable[[Any], Any]] = {}
"""By `repeat_key`: a function of the array that does the same call again, with no checks."""


def repeat_key(what: Hashable, array: Any, axis: Any, keepdims: Any) -> Hashable:
    """For a call on a `gumathpy.Array` with no other argument; or else None."""
    if isinstance(array, Wrapper) and (axis is None or type(axis) is int):
        return what, array._form, axis, bool(keepdims)
    return None


def run(work: Work, operands: Sequence[Operand], out: Any = None, key: Hashable = None) -> Any:
    """Run `work` on its inputs and extras. `out` has been through `read_out`."""
    memories, forms = zip(*operands)
    if out is None or out is ...:
        call, constants = _call(work, forms, None), memories[1:]
        if key:
            if len(repeats) >= _MOST_PLANS:
                repeats.clear()
            repeats[key] = lambda array: call.run([array._memory, *constants])
        result = call.run(list(memories))
        return np.asarray(result) if out is ... and isinstance(result, np.generic) else result
    output, target = as_memory(out)
    call = _call(work, forms, target)
    if call.would_clobber(memories, output):
        call = _call(work, forms, target, apart=True)
    call.run(list(memories), output)
    return out


class _Call:
    """With `apart`, the inputs that are on the device are copied, as `out=` overlaps some."""

    def __init__(
        self, work: Work, sources: Sequence[Form], target: Form | None, *, apart: bool = False
    ) -> None:
        first = sources[0]
        for form in sources[1:]:
            if broadcast_shape([first.shape, form.shape]) != first.shape:
                raise ValueError(
                    f"{work.name}: an operand of shape {form.shape} could not be broadcast "
                    f"to the input's {first.shape}"
                )
        gone = () if work.scans else work.axes
        kept = [a for a in range(len(first.shape)) if work.keepdims or a not in gone]
        shape = tuple(1 if axis in gone else first.shape[axis] for axis in kept)
        check_out_shape(work.name, target, shape)
        given = [target] if target else []
        self._device = device = device_for(work.name, sources, given)
        order = [kept.index(axis) for axis in first.axis_order if axis in kept]
        self._target = target or new_form(device.name, work.worker.outputs[0], shape, order)
        self._allocate = device.allocator(self._target.dtype, shape, self._target.strides)
        self._present = presenter(self._target, sources)
        self._sources, self._scans = sources, work.scans

        brought = [(private_copy if apart else bring)(form, device) for form in sources]
        self._conversions = [(i, step) for i, (step, _) in enumerate(brought) if step]
        forms = [*(form for _, form in brought), self._target]
        steps = dict(zip(kept, self._target.strides_for(len(shape))))
        strides = [form.strides_for(len(first.shape)) for form in forms[:-1]]
        strides.append(tuple(steps.get(axis, 0) for axis in range(len(first.shape))))
        self._launch = _launcher(work, device, first, forms, strides)

    def would_clobber(self, memories: Sequence[Memory], output: Memory) -> bool:
        hazard = clobbers if self._scans else overlaps
        return any(
            form.device == self._target.device
            and (distance := self._device.distance(memory, output)) is not None
            and hazard(form, self._target, distance)
            for memory, form in zip(memories, self._sources)
        )

    def run(self, memories: list[Memory], output: Memory | None = None) -> Any:
        for position, convert in self._conversions:
            memories[position] = convert(memories[position])
        result = self._allocate() if output is None else output
        self._launch(*memories, result)
        return self._present(result) if self._present else result


_call = lru_cache(maxsize=_MOST_PLANS)(_Call)


def _launcher(
    work: Work, device: Device, first: Form, forms: Sequence[Form], strides: Sequence[Shape]
) -> Callable[..., object]:
    worker, target = work.worker, forms[-1]
    if target.size == 0:
        return lambda *operands: None
    if first.size == 0:
        assert isinstance(worker, Reducer)
        skipped, ndim = len(worker.inputs), len(target.shape)
        loops = elementwise_layout(target.shape, [f.strides_for(ndim) for f in forms[skipped:]])
        fill = device.elementwise(worker.of_nothing, forms[skipped:], loops).launch
        return lambda *operands: fill(*operands[skipped:])
    order = work.axes if work.in_index_order else [a for a in first.axis_order if a in work.axes]
    layout = reduction_layout(first.shape, strides, order)
    if isinstance(worker, LeftFold):
        whole = Pieces(1, layout.length, (0,) * len(forms))
        return device.fold(worker, forms, layout, whole, Steps(scans=work.scans)).launch
    plan = passes.scan if work.scans else passes.reduction
    return plan(device, worker, forms, layout).launcher()
