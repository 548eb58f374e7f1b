"""Forms, views and NumPy arrays, as compiled code reads and makes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ...plan.buffers import Buffer, View
from ...plan.form import ALIGNMENT, MOST_RESIZED_AXES, Form
from ...plan.views import ARRAY_DATA
from .. import pool
from ..ir import Counter, Word
from ..objects import items_of, length_of, list_items, slot, type_of
from . import spares
from .frame import MIXER, RECENT_FORMS, Frame, spread

MOST_AXES = 64
_LONGEST_STEP = 1 << 20
_NDIM, _SHAPE, _STRIDES, _DTYPE, _FLAGS = (ARRAY_DATA + 8 * field for field in (1, 2, 3, 5, 6))
"""NumPy's ABI: where an array has them. The first and the last are C ints."""
C_CONTIGUOUS, _WRITEABLE = 1, 0x400


class Place(NamedTuple):
    """A `View` that need not be an object."""

    buffer: Word
    offset: Word
    form: Word

    @property
    def memory(self) -> Word:
        return slot(self.buffer, Buffer, "memory")[0]

    @property
    def address(self) -> Word:
        return (self.memory + ARRAY_DATA)[0] + self.offset


class _Ints:
    """A tuple of Python's ints, read as words."""

    def __init__(self, frame: Frame, items: Word) -> None:
        self._frame, self._items = frame, items_of(items)

    def __getitem__(self, index: Word | int) -> Word:
        return self._frame.number(self._items[index])


class Axes(NamedTuple):
    ndim: Word
    shape: Any
    strides: Any
    """Each is `_Ints`, or the address of words."""


def of_form(form: Word, name: str) -> Word:
    return slot(form, Form, name)[0]


def place_of(frame: Frame, array: Word) -> Place:
    frame.miss_if(frame.is_not_the(type_of(array), "array"))
    buffer, offset, form = (slot(array, View, name)[0] for name in ("_buffer", "_offset", "_form"))
    frame.miss_if(frame.is_not_the(type_of(offset), "int_type"))  # in a trace, it may vary
    return Place(buffer, frame.number(offset), form)


def role_of(array: Word) -> Word:
    """`Wrapper._is_variable`, or 0. It is the first slot after those of `View`."""
    return (slot(array, View, max(View.__slots__)) + 8)[0]


def borrowed(frame: Frame, x: Word) -> Place:
    """One of NumPy's arrays or scalars, as if it were wrapped."""
    builder, found = frame.builder, Counter(frame.builder, x)
    with builder.when(frame.is_not_the(type_of(x), "ndarray")):
        found.set(frame.call(frame.the("as_numpy"), x))
    memory = found.get()
    like = frame.python("PyDict_GetItem", frame.the("elements"), (memory + _DTYPE)[0])
    frame.miss_if(like.equals(0))
    is_writeable = (flags_of(memory) & _WRITEABLE) > 0
    readonly = builder.choose(is_writeable, frame.the("false"), frame.the("true"))
    form = form_like(frame, like, numpys_axes(memory), 0, readonly)
    return holding(frame, memory, form, shared="true")


def numpys_axes(memory: Word) -> Axes:
    return Axes((memory + _NDIM)[0] & 0xFF, (memory + _SHAPE)[0], (memory + _STRIDES)[0])


def flags_of(memory: Word) -> Word:
    return (memory + _FLAGS)[0]


def axes_of(frame: Frame, form: Word) -> Axes:
    shape, strides = of_form(form, "shape"), of_form(form, "strides")
    return Axes(length_of(shape), _Ints(frame, shape), _Ints(frame, strides))


def copied_axes(frame: Frame, form: Word, start: Word) -> Axes:
    """As words from `start`: the shape, and then the strides."""
    ndim, shape, strides = axes_of(frame, form)
    with frame.builder.counting(ndim) as i:
        start[i], start[ndim + i] = shape[i], strides[i]
    return Axes(ndim, start, start + ndim * 8)


def span_of(frame: Frame, place: Place) -> tuple[Word, Word]:
    """As `Form.span`, in addresses."""
    builder, axes = frame.builder, axes_of(frame, place.form)
    low = Counter(builder, place.address)
    high = Counter(builder, place.address + frame.number(of_form(place.form, "itemsize")))
    with builder.counting(axes.ndim) as i:
        reach = (axes.shape[i] - 1) * axes.strides[i]
        low.advance(reach.at_most(0))
        high.advance(reach.at_least(0))
    return low.get(), high.get()


def structure_of(frame: Frame, form: Word) -> Word:
    """An int that forms share only if they share their `structure`; or else the form itself."""
    builder, known = frame.builder, slot(form, Form, "_compiled_structure")
    with builder.when(known[0].equals(0)), builder.block() as done_if:
        (ndim, shape, strides), size = axes_of(frame, form), frame.number(of_form(form, "itemsize"))
        done_if(ndim < 1)
        done_if(ndim > MOST_RESIZED_AXES)
        code = Counter(builder, of_form(form, "dtype") >> 4)

        def add(digit: Word, base: int) -> None:
            code.set(code.get() * base + digit)

        with builder.counting(ndim) as axis:
            extent, stride = shape[axis], strides[axis]
            done_if(extent < 1)
            done_if((stride & (size - 1)) > 0)
            kind = builder.choose(stride.equals(size), 2, stride.at_most(1).at_least(-1)) + 1
            add(builder.choose(extent > 1, kind, 4), 5)
        for backwards in (False, True):
            reach, is_nested = Counter(builder, 0), Counter(builder, 1)
            with builder.counting(ndim) as i:
                axis = ndim - i - 1 if backwards else i
                step = strides[axis].at_least(builder.word(0) - strides[axis])
                with builder.when((more := (shape[axis] - 1) * step) > 0):
                    is_nested.set(builder.choose(step > reach.get(), is_nested.get(), 0))
                reach.advance(more)
            add(is_nested.get(), 2)
        with builder.when(ndim > 1):
            dense = (frame.number(of_form(form, "size")) - 1) * size
            add(builder.choose(reach.get().equals(dense), 1, 0), 2)
        add(builder.choose(frame.is_the(of_form(form, "readonly"), "false"), 0, 1), 2)
        add(ndim - 1, MOST_RESIZED_AXES)
        known[0] = frame.again(frame.interned(frame.boxed(code.get())))
    return builder.choose(known[0].equals(0), form, known[0])


def form_like(frame: Frame, like: Word, axes: Axes, offset: Word | int, readonly: Word) -> Word:
    """`shared_form`, for an array with the device and dtype of `like`, `offset` bytes further."""
    builder, (device, dtype) = frame.builder, (of_form(like, name) for name in ("device", "dtype"))
    misalignment = Counter(builder, frame.number(of_form(like, "misalignment")))
    with builder.when((builder.word(offset) & (ALIGNMENT - 1)) > 0):
        alignment = frame.own(frame.python("PyObject_GetItem", frame.the("alignments"), device))
        misalignment.set((misalignment.get() + offset) & (frame.number(alignment) - 1))
    mixed = Counter(builder, dtype + readonly + misalignment.get())
    with builder.counting(axes.ndim) as i:
        mixed.set((mixed.get() * MIXER + axes.shape[i]) * MIXER + axes.strides[i])
    index = spread(mixed.get(), RECENT_FORMS)
    found = Counter(builder, list_items(frame.the("recent_forms"))[index])
    with builder.block() as done_if:
        with builder.block() as other_if:
            other_if(frame.is_the(recent := found.get(), "none"))
            for name, value in {"device": device, "dtype": dtype, "readonly": readonly}.items():
                other_if(of_form(recent, name).differs(value))
            other_if(frame.number(of_form(recent, "misalignment")).differs(misalignment.get()))
            other_if((theirs := axes_of(frame, recent)).ndim.differs(axes.ndim))
            with builder.counting(axes.ndim) as i:
                other_if(theirs.shape[i].differs(axes.shape[i]))
                other_if(theirs.strides[i].differs(axes.strides[i]))
            frame.own(frame.again(recent))
            done_if("true")

        def boxed(words: Any) -> Word:
            return frame.tuple_of(axes.ndim, lambda i: frame.python("PyLong_FromSsize_t", words[i]))

        kind = frame.boxed(misalignment.get()), frame.the("array"), readonly
        geometry = boxed(axes.shape), boxed(axes.strides)
        found.set(frame.call(frame.the("shared_form"), device, dtype, *geometry, *kind))
        frame.python("PyList_SetItem", frame.the("recent_forms"), index, frame.again(found.get()))
    return found.get()


def basic_view(
    frame: Frame, array: Place, key: Word, check: Callable[[Place], None]
) -> tuple[Place, Word]:
    """As `array.views.basic_view`; and its number of axes. A scalar in `key` is `check`ed."""
    builder, python, miss_if = frame.builder, frame.python, frame.miss_if
    items, count = Counter(builder, frame.words([key])), Counter(builder, 1)
    with builder.when(frame.is_the(type_of(key), "tuple_type")):
        items.set(items_of(key))
        count.set(length_of(key))
    miss_if(length_of(of_form(array.form, "shape")) + count.get() > MOST_AXES)
    whole, bounds = axes_of(frame, array.form), builder.buffer(24)
    shape, strides = (builder.buffer(8 * MOST_AXES) for _ in range(2))
    axis, offset, ndim, ellipses = (Counter(builder, 0) for _ in range(4))

    def next_axis() -> tuple[Word, Word]:
        miss_if((number := axis.get()).equals(whole.ndim))
        axis.advance(1)
        return whole.shape[number], whole.strides[number]

    def add_axis(extent: Word, stride: Word | int) -> None:
        miss_if(extent < 1)
        shape[ndim.get()], strides[ndim.get()] = extent, stride
        ndim.advance(1)

    with builder.counting(count.get()) as i, builder.block() as continue_if:
        item = items.get()[i]
        with builder.when(frame.is_the(type_of(item), "slice_type")):
            extent, stride = next_axis()
            frame.end_if((python("PySlice_Unpack", item, bounds, bounds + 8, bounds + 16) & 1) > 0)
            step = bounds[2]
            miss_if((step + _LONGEST_STEP) // (2 * _LONGEST_STEP) > 0)
            length = python("PySlice_AdjustIndices", extent, bounds, bounds + 8, step)
            add_axis(length, stride * step)
            offset.advance(bounds[0] * stride)
            continue_if("true")
        with builder.when(frame.is_the(item, "none")):
            add_axis(builder.word(1), 0)
            continue_if("true")
        with builder.when(frame.is_the(item, "ellipsis")):
            miss_if(ellipses.get() > 0)
            ellipses.set(1)
            stop = Counter(builder, whole.ndim)
            with builder.counting(count.get(), start=i + 1) as later:
                stop.advance(builder.choose(frame.is_the(items.get()[later], "none"), 0, -1))
            with builder.as_long_as(lambda: axis.get() < stop.get()):
                add_axis(*next_axis())
            continue_if("true")
        with builder.block() as is_integer_if:
            is_integer_if(frame.is_the(type_of(item), "int_type"))
            is_integer_if(frame.is_the(type_of(item), "intp_type"))
            check(scalar := place_of(frame, item))
            miss_if(length_of(of_form(scalar.form, "shape")) > 0)
            miss_if(frame.is_the(role_of(item), "true"))
        extent, stride = next_axis()
        index = python("PyNumber_AsSsize_t", item, 0)
        with builder.when(index.equals(-1)):
            frame.miss_if_raised(python("PyErr_Occurred") > 0)
        index = builder.choose(index < 0, index + extent, index)
        miss_if(index < 0)
        miss_if(index > extent - 1)
        offset.advance(index * stride)
    with builder.as_long_as(lambda: axis.get() < whole.ndim):
        add_axis(*next_axis())
    with builder.when(ndim.get().equals(0)):
        miss_if(ellipses.get() > 0)
    view, readonly = Axes(ndim.get(), shape, strides), of_form(array.form, "readonly")
    form = form_like(frame, array.form, view, offset.get(), readonly)
    return Place(array.buffer, array.offset + offset.get(), form), view.ndim


def as_array(frame: Frame, place: Place) -> Word:
    start = frame.boxed(place.offset)
    array = frame.own(frame.python("PyType_GenericAlloc", frame.the("array"), 0))
    for name, value in {"_buffer": place.buffer, "_offset": start, "_form": place.form}.items():
        slot(array, View, name)[0] = frame.again(value)
    return array


def as_ndarray(frame: Frame, place: Place) -> Word:
    builder, found = frame.builder, Counter(frame.builder, place.memory)
    with builder.block() as done_if:
        with builder.when(place.offset.equals(0)):
            done_if(place.form.equals(slot(place.buffer, Buffer, "form")[0]))
        is_writeable = frame.is_the(of_form(place.form, "readonly"), "false")
        flags = builder.choose(is_writeable, _WRITEABLE, 0)
        found.set(_ndarray(frame, place.form, place.address, flags))
        frame.number(frame.the("set_base")).call(found.get(), frame.again(place.memory))
    return found.get()


def allocated(frame: Frame, form: Word) -> Place:
    """As `Cpu.allocate`."""
    builder, buffer = frame.builder, Counter(frame.builder, 0)
    size = frame.number(of_form(form, "size")) * frame.number(of_form(form, "itemsize"))

    def make() -> Word:
        memory = Counter(builder, 0)
        with builder.when(size < pool.LEAST_BYTES):
            memory.set(_ndarray(frame, form, 0, 0))
        with builder.when(memory.get().equals(0), seldom=True):
            memory.set(frame.call(frame.the("allocate"), form))
        return holding(frame, memory.get(), form).buffer

    with builder.when(size < spares.MOST_BYTES + 1):
        buffer.set(spares.spare_or(frame, form, make))
    with builder.when(buffer.get().equals(0)):
        buffer.set(make())
    forget_reach(frame, place := Place(buffer.get(), builder.word(0), form))
    return place


def holding(frame: Frame, memory: Word, form: Word, shared: str = "none") -> Place:
    """All of a new buffer. One that is `shared` has no addresses, so Python must not see it."""
    values = {"memory": memory, "form": form, "shared": frame.the(shared)}
    buffer = frame.own(frame.python("PyType_GenericAlloc", frame.the("buffer"), 0))
    for name, value in (values | {"graph": frame.the("none")}).items():
        slot(buffer, Buffer, name)[0] = frame.again(value)
    return Place(buffer, frame.builder.word(0), form)


def forget_reach(frame: Frame, place: Place) -> None:
    """Before a write."""
    with frame.builder.when(slot(place.buffer, Buffer, "reach")[0] > 0):
        frame.python("PyObject_SetAttr", place.buffer, frame.the("reach"), 0)  # deletes it


def _ndarray(frame: Frame, form: Word, address: Word | int, flags: Word | int) -> Word:
    """By `PyArray_NewFromDescr`, which allocates if the address is 0."""
    dtype = frame.again(frame.attribute(of_form(form, "dtype"), "numpy"))
    arguments = (
        frame.the("ndarray"),
        dtype,
        *copied_axes(frame, form, frame.scratch),
        address,
        flags,
        0,
    )
    return frame.own(frame.number(frame.the("new_ndarray")).call(*arguments))
