"""Forms, as compiled code reads and finds them."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...plan.form import ALIGNMENT, MOST_RESIZED_AXES, Form
from ..ir import Counter, Word
from ..objects import items_of, length_of, list_items, slot, type_of
from .frame import MIXER, RECENT_FORMS, Frame, spread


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


def axes_of(frame: Frame, form: Word) -> Axes:
    shape, strides = of_form(form, "shape"), of_form(form, "strides")
    return Axes(length_of(shape), _Ints(frame, shape), _Ints(frame, strides))


def copied_axes(frame: Frame, form: Word, start: Word) -> Axes:
    """As words from `start`: the shape, and then the strides."""
    ndim, shape, strides = axes_of(frame, form)
    with frame.builder.counting(ndim) as i:
        start[i], start[ndim + i] = shape[i], strides[i]
    return Axes(ndim, start, start + ndim * 8)


def new_form(frame: Frame, given: Word, count: Word) -> Word:
    """As `Form`, for all its arguments but the last."""
    builder = frame.builder
    names = "device", "dtype", "shape", "strides", "misalignment", "container", "readonly"
    frame.miss_if(count.differs(len(names)))
    values = {name: given[place] for place, name in enumerate(names)}
    frame.miss_if(frame.is_not_the(type_of(shape := values["shape"]), "tuple_type"))
    frame.miss_if(length_of(shape) > MOST_RESIZED_AXES)
    size = Counter(builder, frame.boxed(1))
    with builder.counting(length_of(shape)) as i:
        size.set(frame.own(frame.python("PyNumber_Multiply", size.get(), items_of(shape)[i])))
    values |= {"size": size.get(), "itemsize": frame.attribute(values["dtype"], "itemsize")}
    form = frame.own(frame.python("PyType_GenericAlloc", frame.the("owner"), 0))
    for name, value in (values | {"counts": frame.the("false")}).items():
        slot(form, Form, name)[0] = frame.again(value)
    return form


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
        frame.is_new.set(1)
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
