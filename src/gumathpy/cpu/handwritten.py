"""Runs a user's Numba function on each core slice. A unit of work is one call of it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from time import perf_counter_ns
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.types.containers import Tuple, UniTuple
from numba.extending import intrinsic, is_jitted
from numba.np.arrayobj import populate_array
from numba.np.unsafe.ndarray import to_fixed_tuple

from ..dtypes import DType
from ..float_mode import default_mode
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.shapes import is_dense
from ..plan.slices import Slices
from ..plan.views import host_array, operand_address
from . import threads

_LEAST_NANOSECONDS = 0.25
"""For each element that a kernel sees, until it has been timed."""
_PROBED_SHARE = 64


class Operand(NamedTuple):
    """What is fixed about an operand when the loop is compiled."""

    dtype: DType
    ndim: int
    written: bool
    dense: bool
    step: int | None
    """The inner loop's stride, where knowing it lets LLVM vectorise that loop."""

    @property
    def type(self) -> Any:
        element = numba.from_dtype(self.dtype.numpy)
        if not self.ndim:
            return element
        return types.Array(
            element, self.ndim, "C" if self.dense else "A", readonly=not self.written
        )


def handwritten(function: Callable[..., Any], forms: Sequence[Form], layout: Slices) -> Kernel:
    """See `Device.handwritten`."""
    if numba.config.DISABLE_JIT:
        launch_in_python = partial(_interpret, function, forms, layout)
        return Kernel(launch_in_python, "hand-written, in Python", lambda: _source(function))
    slices, steps = layout.slices, layout.axes[-1].strides
    dense = all(
        is_dense(each.shape, each.strides, form.dtype.itemsize, range(len(each.shape)))
        for each, form in zip(slices, forms)
    )
    streams = all(
        math.prod(each.shape) == 1 and step in (0, form.dtype.itemsize)
        for each, form, step in zip(slices, forms, steps)
    )
    operands = tuple(
        Operand(form.dtype, len(each.shape), each.written, dense, step if streams else None)
        for each, form, step in zip(slices, forms, steps)
    )
    loop = _loop(function, operands, layout.mask)
    axes = np.array([(axis.extent, *axis.strides) for axis in layout.axes], np.int64)
    cores = tuple(word for each in slices for word in (*each.shape, *each.strides))
    elements = sum(math.prod(each.shape) for each in slices)
    pace = _Pace(layout.size, elements * _LEAST_NANOSECONDS)

    def launch(*memories: Any) -> None:
        arrays = [np.frombuffer(x, np.uint8) if type(x) is bytes else x for x in memories]
        origins = tuple(map(operand_address, arrays))
        pace.share(lambda start, stop: loop(origins, axes, cores, start, stop))

    description = f"hand-written, on {'contiguous' if dense else 'strided'} slices"
    return Kernel(launch, description, lambda: _source(function))


def _interpret(function: Any, forms: Sequence[Form], layout: Slices, *memories: Any) -> None:
    """Run the kernel as plain Python, as `NUMBA_DISABLE_JIT` asks, so that a debugger sees it."""
    extents, views = tuple(axis.extent for axis in layout.axes), []
    for position, (memory, form, each) in enumerate(zip(memories, forms, layout.slices)):
        array = np.frombuffer(memory, np.uint8) if type(memory) is bytes else memory
        strides = (*(axis.strides[position] for axis in layout.axes), *each.strides)
        shape, readonly = extents + each.shape, not each.written
        views.append(
            host_array(operand_address(array), form.dtype, shape, strides, readonly, array)
        )
    mask = None if layout.mask is None else views.pop(layout.mask)
    with default_mode(), np.errstate(all="ignore"):
        for index in np.ndindex(extents):
            if mask is None or mask[index]:
                function(*(view[index] for view in views))


class _Pace:
    """Shares calls between threads. Only timing a kernel can tell whether that will pay."""

    def __init__(self, units: int, least_nanoseconds: float) -> None:
        self._units = units
        self._least = self._each = least_nanoseconds
        self._probed = units * least_nanoseconds >= threads.WORTH_SHARING_NANOSECONDS

    def share(self, run: Callable[[int, int], None]) -> None:
        failures: list[BaseException] = []
        done = 0

        def timed(start: int, stop: int) -> None:
            if failures:
                return
            began = perf_counter_ns()
            try:
                with default_mode():
                    run(done + start, done + stop)
            except BaseException as error:  # it must reach the caller, and spare the worker
                failures.append(error)
            self._each = max((perf_counter_ns() - began) / (stop - start), self._least)

        if not self._probed:
            self._probed, first = True, self._units // _PROBED_SHARE + 1
            timed(0, first)
            done = first
        left = self._units - done
        if left * self._each >= threads.WORTH_SHARING_NANOSECONDS:
            threads.share(timed, left, left * self._each)
        elif left:
            timed(0, left)
        if failures:
            raise failures.pop(0)


@lru_cache(maxsize=256)
def _loop(function: Callable[..., Any], operands: tuple[Operand, ...], mask: int | None) -> Any:
    """The compiled `loop(origins, axes, cores, start, stop)`, which releases the GIL."""
    arguments = [i for i in range(len(operands)) if i != mask]
    kernel = _compiled(function, tuple(operands[i].type for i in arguments))
    slices_at = _slicer(operands, arguments)
    masks_at = _slicer(operands, [] if mask is None else [mask])
    count = len(operands)

    def loop(origins: Any, axes: Any, cores: Any, start: int, stop: int) -> None:
        extent, steps = axes[-1, 0], to_fixed_tuple(axes[-1, 1:], count)
        while start < stop:
            rest, first = divmod(start, extent)
            places = origins
            for axis in range(len(axes) - 2, -1, -1):
                rest, index = divmod(rest, axes[axis, 0])
                places = _moved(places, to_fixed_tuple(axes[axis, 1:], count), index)
            last = min(extent, first + stop - start)
            for i in range(first, last):
                if masks_at(places, steps, i, cores) != (False,):
                    kernel(*slices_at(places, steps, i, cores))
            start += last - first

    word = types.int64
    cores = UniTuple(word, 2 * sum(operand.ndim for operand in operands))
    signature = (UniTuple(word, count), word[:, ::1], cores, word, word)
    return numba.njit(nogil=True, error_model="numpy")(loop).compile(signature)


@lru_cache(maxsize=256)
def _compiled(function: Any, arguments: tuple[Any, ...]) -> Any:
    """A Python function divides as NumPy does. One that is jitted already keeps its options."""
    options: dict[str, Any] = {"error_model": "numpy"}
    if is_jitted(function):
        options = {**function.targetoptions, "locals": function.locals}
        options.pop("nopython", None)
        options.pop("parallel", None)  # Numba's own pool may abort when our threads call it at once
        function = function.py_func
    listed = ", ".join(map(str, arguments))
    try:
        kernel = numba.njit(arguments, **options)(function)
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise TypeError(
            f"Numba could not compile the CPU kernel for ({listed}):\n{error}"
        ) from None
    if kernel.nopython_signatures[0].return_type != types.none:
        raise TypeError(
            "the CPU kernel returns a value; it must write to its outputs: out[0] = ..."
        )
    return kernel


@intrinsic  # type: ignore[untyped-decorator]
def _moved(typing: Any, places: Any, strides: Any, index: Any) -> Any:
    """`places + index * strides`, for tuples."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, each) for each in values[:2]))
        moved = [builder.add(place, builder.mul(values[2], stride)) for place, stride in pairs]
        return context.make_tuple(builder, places, moved)

    return places(places, strides, types.int64), generate


def _slicer(operands: Sequence[Operand], wanted: Sequence[int]) -> Any:
    """An intrinsic that gives the slices of the operands `wanted`, `index` steps from `places`."""
    result = Tuple([operands[i].type for i in wanted])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places, steps, cores = (cgutils.unpack_tuple(builder, values[i]) for i in (0, 1, 3))
        index, words, made = values[2], iter(cores), []
        for operand, place, step in zip(operands, places, steps):
            shape, strides = ([next(words) for _ in range(operand.ndim)] for _ in range(2))
            offset = builder.mul(index, step if operand.step is None else index.type(operand.step))
            element = numba.from_dtype(operand.dtype.numpy)
            start = builder.gep(builder.inttoptr(place, cgutils.voidptr_t), [offset])
            data = builder.bitcast(start, context.get_data_type(element).as_pointer())
            if not operand.ndim:
                made.append(context.unpack_value(builder, element, data, align=1))
                continue
            array = context.make_array(operand.type)(context, builder)
            populate_array(array, data, shape, strides, operand.dtype.itemsize, meminfo=None)
            made.append(array._getvalue())
        return context.make_tuple(builder, result, [made[i] for i in wanted])

    def slices_at(typing: Any, places: Any, steps: Any, index: Any, cores: Any) -> Any:
        return result(places, steps, types.int64, cores), generate

    return intrinsic(slices_at)


def _source(function: Any) -> str:
    try:
        return inspect.getsource(getattr(function, "py_func", function))
    except OSError:  # typed at a prompt
        return repr(function)
