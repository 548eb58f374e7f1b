"""Our arrays and NumPy's, as compiled code reads and makes them."""

from __future__ import annotations

from typing import NamedTuple

from ...plan.buffers import Buffer, View
from ...plan.views import ARRAY_DATA
from .. import pool
from ..ir import Counter, Word
from ..objects import slot, type_of
from . import spares
from .forms import Axes, axes_of, copied_axes, form_like, of_form
from .frame import Frame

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

    with builder.when(size < spares.MOST_BYTES + 1), builder.when(frame.is_new.get() < 1):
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
