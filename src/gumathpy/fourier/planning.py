"""From an array and a transform to a schedule, which is kept."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..array import Array
from ..backends import get_device
from ..dtypes import COMPLEX64, FLOAT64, common_type
from ..float_mode import default_mode
from ..graph.call import Call
from ..interop.operands import new_form
from ..plan.cache import plans, remember
from ..plan.device import Device, Kernel
from ..plan.form import Form
from ..plan.layout import Axis
from ..plan.operations import CallOut
from .complex import Transform, of_complex, padded
from .radices import radices
from .real import of_real, to_real
from .schedule import Schedule


def transform(x: Array, n: int, axis: int, real: bool, inverse: bool, power: float) -> Array:
    """The transform of `n` points along `axis`, over `n` to the `power` 0, 1/2 or 1.

    `x` is cut, or padded with zeros. If `real`, the points are real, and the spectrum has
    n // 2 + 1 elements. Integers are transformed in float64, and 16-bit types in float32.
    """
    key = transform, x._form, n, axis, real, inverse, power
    result: Array = (plans.get(key) or remember(key, _call(*key[1:]))).run(x)
    return result


def _call(x: Form, n: int, axis: int, real: bool, inverse: bool, power: float) -> Call:
    inexact = x.dtype if x.dtype.kind in "fc" else FLOAT64
    dtype, device = common_type(inexact, COMPLEX64), get_device(x.device)
    shape = (*x.shape[:axis], n // 2 + 1 if real and not inverse else n, *x.shape[axis + 1 :])
    y = new_form(x.device, dtype.part if real and inverse else dtype, shape, x.axis_order)
    # Byte offsets, and the squares in a chirp, must fit 64 bits.
    if max(n, y.size) >= 1 << 50 or (n >= 1 << 32 and not radices(n)):
        raise ValueError(f"a Fourier transform of {n} points, to the shape {shape}, is too big")

    def bind(device: Device, forms: Sequence[Form]) -> Kernel:
        with default_mode():
            scale = {0: 1, 0.5: math.sqrt(1 / n), 1: 1 / n}[power]
            work = Transform(n, dtype, inverse, scale)
            return _kernel(device, work, real, forms, axis)

    return Call(CallOut("fft", bind), device, [x], [y.held_by(Array)])


def _kernel(
    device: Device, work: Transform, real: bool, forms: Sequence[Form], axis: int
) -> Kernel:
    """Several launches take the batch in blocks, where that keeps their arrays in a cache."""
    x, y = forms
    whole = scheduled(device, work, real, x, y, axis)
    launch: Callable[..., object] = whole.run
    outer = next((i for i in y.axis_order if i != axis and y.shape[i] > 1), None)
    if len(whole.kernels) > 1 and outer is not None:
        loop = Axis(y.shape[outer], (x.strides[outer], y.strides[outer]))

        def for_trips(count: int) -> Callable[..., object]:
            if count == loop.extent:
                return whole.run
            return scheduled(
                device, work, real, _cut(x, outer, count), _cut(y, outer, count), axis
            ).run

        launch = device.in_blocks(for_trips, loop, 2 * y.size * y.dtype.itemsize // loop.extent)
    loops = "; ".join(kernel.loop for kernel in whole.kernels)
    return Kernel(launch, loops, lambda: "\n".join(kernel.source() for kernel in whole.kernels))


def scheduled(device: Device, work: Transform, real: bool, x: Form, y: Form, axis: int) -> Schedule:
    """The launches that take an array of the form `x` to one of the form `y`."""
    axes = [*range(axis), *range(axis + 1, len(x.shape)), axis]
    order = [axes.index(i) for i in x.axis_order]
    x, y = (_transposed(form, axes) for form in (x, y))
    schedule = Schedule(device, y.shape[:-1], order)
    source, target = schedule.given(x), schedule.given(y)
    if not y.size:
        return schedule
    n, dtype = work.n, work.dtype
    if not real:
        of_complex(schedule, work, padded(schedule, source, dtype, n), target)
    elif work.inverse:
        to_real(schedule, work, padded(schedule, source, dtype, n // 2 + 1), target)
    else:
        of_real(schedule, work, padded(schedule, source, dtype.part, n), target)
    return schedule


def _cut(form: Form, axis: int, extent: int) -> Form:
    return replace(form, shape=(*form.shape[:axis], extent, *form.shape[axis + 1 :]))


def _transposed(form: Form, axes: list[int]) -> Form:
    shape, strides = (tuple(row[i] for i in axes) for row in (form.shape, form.strides))
    return replace(form, shape=shape, strides=strides)
