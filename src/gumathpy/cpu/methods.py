"""A compiled method for arrays: it takes basic views, and repeats calls that it has a `Step` for.

Python takes a microsecond or two to find a plan and wrap its result, which is several times what
NumPy takes for a whole small call. This decides nothing: whatever it has no step for goes to the
Python method that it stands in for.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..plan.buffers import Buffer, View
from ..plan.cache import steps
from ..plan.device import Step
from ..plan.form import ALIGNMENT
from . import compiler
from .ir import Builder, Counter, Word
from .objects import BYTES_DATA, built_in, items_of, length_of, slot, type_of, view_address

_MOST_ARGUMENTS, _MOST_AXES, _LONGEST_STEP = 6, 32, 1 << 20


class Style(IntEnum):
    """How a method's arguments become those of its step."""

    PLAIN = 0
    INDEX = 1
    """The array and the key become a view."""
    UFUNC = 2
    """`out=` is the output."""
    FUNCTION = 3
    """Those of `__array_function__` become the function and its own arguments."""


class Context(NamedTuple):
    """What one method is made of. It is the `self` of the compiled function."""

    slow: Callable[..., Any]
    find: Callable[..., Any]
    """With the mode, `out=`'s form or None, and the arguments' forms or types: a key of `steps`."""
    style: Style
    verbatim: int
    """How many leading arguments stand in that key as themselves."""
    array: type
    view_form: Callable[..., Any]
    """With an element's form and a view's words (offset, then each extent and stride): a key."""
    picked_form: Callable[..., Any]
    """With the forms of an array, an index array and any value, another: see `few.picked_form`."""
    mode: Callable[[], Any]
    graphs: list[Any]
    steps: dict[Any, Any] = steps
    buffer: type = Buffer
    none: None = None
    ellipsis: Any = ...
    slice_type: type = slice
    tuple_type: type = tuple
    int_type: type = int
    intp_type: type = np.intp
    overflow: type = OverflowError
    shape: str = "shape"
    strides: str = "strides"
    element: str = "element"
    out: str = "out"
    reach: str = "reach"


def method(context: Context) -> Any:
    """What to put in a class in place of `context.slow`."""
    bind = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)
    function = built_in(_code(), context.slow.__name__, context, takes_keywords=True)
    return bind(("PyInstanceMethod_New", ctypes.pythonapi))(function)


@cache
def _code() -> compiler.Code:
    return compiler.load(_Source().text())


class _Source:
    """Each new reference is `_own`ed until the end. A null one ends the call with its error."""

    def __init__(self) -> None:
        self._builder = builder = Builder("context", "arguments", "count", "keywords")
        self._python = builder.call_python
        self._owned, self._held = builder.buffer(8 * (_MOST_ARGUMENTS + 16)), Counter(builder, 0)
        self._result = Counter(builder, 0)

    def text(self) -> str:
        builder = self._builder
        _, arguments, count, keywords = builder.arguments
        with builder.block() as self._end_if:
            with builder.block() as self._miss_if:
                self._quickly(arguments, count, keywords)
            slow = self._the("slow")
            self._result.set(self._python("PyObject_Vectorcall", slow, arguments, count, keywords))
        with builder.counting(self._held.get()) as i:
            self._python("Py_DecRef", self._owned[i])
        return builder.finish(self._result.get())

    def _quickly(self, given: Word, count: Word, keywords: Word) -> None:
        builder, miss_if = self._builder, self._miss_if
        style = self._python("PyLong_AsSsize_t", self._the("style"))
        arguments, number = Counter(builder, given), Counter(builder, count)
        out, made = Counter(builder, self._the("none")), builder.buffer(8 * _MOST_ARGUMENTS)
        with builder.when(keywords > 0):
            miss_if(style.differs(Style.UFUNC.value))
            miss_if(length_of(keywords).differs(1))
            miss_if(items_of(keywords)[0].differs(self._the("out")))
            out.set(given[count])
            with builder.when(type_of(out.get()).equals(self._the("tuple_type"))):
                miss_if(length_of(out.get()).differs(1))
                out.set(items_of(out.get())[0])
            miss_if(type_of(out.get()).differs(self._the("array")))
        with builder.when(style.equals(Style.INDEX.value)):
            miss_if(count < 2)
            miss_if(count > 3)
            with builder.when(type_of(given[1]).equals(self._the("array"))):
                with builder.when(count > 2):
                    self._assign(given[0], given[1], given[2])
                self._give_if("true", self._picked(given[0], given[1]))
            view, is_view = self._view(given[0], given[1])
            with builder.when(count.equals(2)):
                self._give_if(is_view > 0, view)
            made.store("i64", view)
            (made + 8).store("i64", given[count - 1])
            arguments.set(made)
            number.set(count - 1)
        with builder.when(style.equals(Style.FUNCTION.value)):
            miss_if(count.differs(5))
            miss_if(type_of(given[3]).differs(self._the("tuple_type")))
            miss_if(length_of(given[3]) > _MOST_ARGUMENTS - 1)
            miss_if((self._python("PyObject_IsTrue", given[4]) & 1) > 0)
            made.store("i64", given[1])
            with builder.counting(length_of(given[3])) as i:
                (made + (i + 1) * 8).store("i64", items_of(given[3])[i])
            arguments.set(made)
            number.set(length_of(given[3]) + 1)
        miss_if(number.get() > _MOST_ARGUMENTS)
        miss_if(length_of(self._the("graphs")) > 0)
        step = self._step(arguments.get(), number.get(), out.get())
        with builder.when(out.get().equals(self._the("none"))):
            out.set(arguments.get()[0])
        self._take(step, arguments.get(), out, style.equals(Style.INDEX.value))

    def _view(self, array: Word, key: Word) -> tuple[Word, Word]:
        """As `basic_view`; and whether NumPy would give a view too, and no scalar."""
        builder, python = self._builder, self._python
        self._miss_if(type_of(array).differs(self._the("array")))
        form = slot(array, View, "_form")[0]
        shape, strides, element = (
            self._own(python("PyObject_GetAttr", form, self._the(name)))
            for name in ("shape", "strides", "element")
        )
        (alone := builder.buffer(8)).store("i64", key)
        items, count = Counter(builder, alone), Counter(builder, 1)
        with builder.when(type_of(key).equals(self._the("tuple_type"))):
            items.set(items_of(key))
            count.set(length_of(key))
        ndim, words, bounds = (
            length_of(shape),
            builder.buffer(16 * _MOST_AXES + 8),
            builder.buffer(24),
        )
        self._miss_if(ndim + count.get() > _MOST_AXES)
        axis, offset, end = Counter(builder, 0), Counter(builder, 0), Counter(builder, words + 8)
        ellipses = Counter(builder, 0)

        def next_axis() -> list[Word]:
            self._miss_if(axis.get().equals(ndim))
            pair = [python("PyLong_AsSsize_t", items_of(x)[axis.get()]) for x in (shape, strides)]
            axis.advance(1)
            return pair

        def add_axis(extent: Word, stride: Word | int) -> None:
            self._miss_if(extent < 1)
            end.get().store("i64", extent)
            (end.get() + 8).store("i64", stride)
            end.advance(16)

        with builder.counting(count.get()) as i, builder.block() as continue_if:
            item = items.get()[i]
            with builder.when(type_of(item).equals(self._the("slice_type"))):
                extent, stride = next_axis()
                self._end_if(
                    (python("PySlice_Unpack", item, bounds, bounds + 8, bounds + 16) & 1) > 0
                )
                step = bounds[2]
                self._miss_if((step + _LONGEST_STEP) // (2 * _LONGEST_STEP) > 0)
                add_axis(
                    python("PySlice_AdjustIndices", extent, bounds, bounds + 8, step), stride * step
                )
                offset.advance(bounds[0] * stride)
                continue_if("true")
            with builder.when(item.equals(self._the("none"))):
                add_axis(builder.word(1), 0)
                continue_if("true")
            with builder.when(item.equals(self._the("ellipsis"))):
                self._miss_if(ellipses.get() > 0)
                ellipses.set(1)
                stop = Counter(builder, ndim)
                with builder.counting(count.get(), start=i + 1) as later:
                    stop.advance(
                        builder.choose(items.get()[later].equals(self._the("none")), 0, -1)
                    )
                with builder.as_long_as(lambda: axis.get() < stop.get()):
                    add_axis(*next_axis())
                continue_if("true")
            with builder.when(type_of(item).differs(self._the("int_type"))):
                self._miss_if(type_of(item).differs(self._the("intp_type")))
            extent, stride = next_axis()
            index = python("PyNumber_AsSsize_t", item, 0)
            index = builder.choose(index < 0, index + extent, index)
            self._miss_if(index < 0)
            self._miss_if(index > extent - 1)
            offset.advance(index * stride)
        with builder.as_long_as(lambda: axis.get() < ndim):
            add_axis(*next_axis())
        axes = end.get() - words - 8
        with builder.when(axes.equals(0)):
            self._miss_if(ellipses.get() > 0)
        words.store("i64", offset.get() & (ALIGNMENT - 1))
        packed = self._own(python("PyBytes_FromStringAndSize", words, axes + 8))
        entry = self._tuple(3)
        for place, part in enumerate((self._the("view_form"), element, packed)):
            self._put(items_of(entry) + 8 * place, part)
        found = self._own(python("PyObject_GetItem", self._the("steps"), entry))
        origin = slot(array, View, "_offset")[0]
        self._miss_if(type_of(origin).differs(self._the("int_type")))  # in a trace, it may vary
        start = python("PyLong_AsSsize_t", origin) + offset.get()
        return self._array(slot(array, View, "_buffer")[0], start, found), axes

    def _picked(self, array: Word, key: Word) -> Word:
        """As `few.taken`."""
        python, (form_of, memories) = self._python, self._memories(array, key)
        memory = python("PyObject_GetItem", *memories)
        self._miss_if_raised(memory.equals(0))
        length = self._own(python("PyLong_FromSsize_t", python("PyObject_Size", self._own(memory))))
        return self._new_array(memory, self._own(python("PyObject_CallOneArg", form_of, length)))

    def _assign(self, array: Word, key: Word, value: Word) -> None:
        """As `few.assigned`."""
        memories, none = self._memories(array, key, value)[1], self._the("none")
        written, *others = (slot(x, View, "_buffer")[0] for x in (array, key, value))
        for buffer in others:
            self._miss_if(buffer.equals(written))
            ranges = [slot(each, Buffer, "shared")[0] for each in (written, buffer)]
            with self._builder.block() as apart_if:
                for each in ranges:
                    apart_if(each.equals(none))
                for ours, theirs in (ranges, ranges[::-1]):
                    start, stop = items_of(ours)[0], items_of(theirs)[1]
                    start, stop = (self._python("PyLong_AsSsize_t", end) for end in (start, stop))
                    apart_if(start > stop - 1)
                self._miss_if("true")
        self._will_write(array)
        self._miss_if_raised((self._python("PyObject_SetItem", *memories) & 1) > 0)
        self._give_if("true", none)

    def _memories(self, *arrays: Word) -> tuple[Word, list[Word]]:
        """What `picked_form` gives, and the memory of each array, which must be all of it."""
        python, entry, memories = self._python, self._tuple(1 + len(arrays)), []
        self._miss_if(length_of(self._the("graphs")) > 0)
        self._put(items_of(entry), self._the("picked_form"))
        for place, x in enumerate(arrays, 1):
            self._miss_if(type_of(x).differs(self._the("array")))
            buffer, form = slot(x, View, "_buffer")[0], slot(x, View, "_form")[0]
            self._miss_if(form.differs(slot(buffer, Buffer, "form")[0]))
            self._miss_if(python("PyLong_AsSsize_t", slot(x, View, "_offset")[0]).differs(0))
            self._put(items_of(entry) + 8 * place, form)
            memories.append(slot(buffer, Buffer, "memory")[0])
        found = self._own(python("PyObject_GetItem", self._the("steps"), entry))
        self._miss_if(found.equals(self._the("none")))
        return found, memories

    def _miss_if_raised(self, has_raised: str) -> None:
        with self._builder.when(has_raised):  # the Python method says what is wrong
            self._python("PyErr_Clear")
            self._miss_if("true")

    def _will_write(self, array: Word) -> None:
        buffer = slot(array, View, "_buffer")[0]
        with self._builder.when(slot(buffer, Buffer, "reach")[0] > 0):
            self._python("PyObject_SetAttr", buffer, self._the("reach"), 0)  # deletes it

    def _step(self, arguments: Word, count: Word, out: Word) -> Word:
        builder, python = self._builder, self._python
        verbatim = python("PyLong_AsSsize_t", self._the("verbatim"))
        mode, key = (
            self._own(python("PyObject_CallNoArgs", self._the("mode"))),
            self._tuple(count + 3),
        )

        def put(place: Word | int, x: Word, other: Word) -> None:
            part = Counter(builder, other)
            with builder.when(type_of(x).equals(self._the("array"))):
                part.set(slot(x, View, "_form")[0])
            self._put(items_of(key) + place * 8, part.get())

        self._put(items_of(key), self._the("find"))
        self._put(items_of(key) + 8, mode)
        put(2, out, out)
        with builder.counting(count) as i:
            put(i + 3, x := arguments[i], builder.choose(i < verbatim, x, type_of(x)))
        step = self._own(self._python("PyObject_GetItem", self._the("steps"), key))
        self._miss_if(step.equals(self._the("none")))
        return step

    def _take(self, step: Word, arguments: Word, out: Counter, is_index: str) -> None:
        builder, python, none = self._builder, self._python, self._the("none")
        launch, make, form, packers, words = (items_of(step)[i] for i in range(len(Step._fields)))
        count, operands = length_of(packers), builder.buffer(8 * _MOST_ARGUMENTS + 8)
        with builder.counting(count) as i:
            place, low, high, in_step = ((words + BYTES_DATA + i * 32)[k] for k in range(4))
            x, pack = arguments[place], items_of(packers)[i]
            (operands + i * 8).store("i64", x)
            with builder.when(pack.differs(none)):
                packed = python("PyObject_Vectorcall", pack, arguments + place * 8, 1, 0)
                with builder.when(packed.equals(0)):  # a comparison takes any Python int
                    self._end_if((python("PyErr_ExceptionMatches", self._the("overflow")) & 1) < 1)
                    python("PyErr_Clear")
                    self._miss_if("true")
                (operands + i * 8).store("i64", self._own(packed))
            with builder.when(low < high), builder.block() as apart_if:
                distance = view_address(builder, out.get()) - view_address(builder, x)
                apart_if(distance < low + 1)
                apart_if(distance > high - 1)
                self._miss_if(distance.differs(0))
                self._miss_if(in_step < 1)
                self._give_if(is_index, none)  # an assignment to itself, as after `x[1:] += 1`
        with builder.when(make.differs(none)):
            out.set(self._new_array(self._own(python("PyObject_CallNoArgs", make)), form))
        self._will_write(out.get())
        (operands + count * 8).store("i64", out.get())
        self._own(python("PyObject_Vectorcall", launch, operands, count + 1, 0))
        with builder.when(make.equals(none)):
            self._give_if(is_index, none)
        self._give_if("true", out.get())

    def _new_array(self, memory: Word, form: Word) -> Word:
        none = self._the("none")
        buffer = self._own(self._python("PyType_GenericAlloc", self._the("buffer"), 0))
        for name, value in {"memory": memory, "form": form, "shared": none, "graph": none}.items():
            self._put(slot(buffer, Buffer, name), value)
        return self._array(buffer, 0, form)

    def _array(self, buffer: Word, offset: Word | int, form: Word) -> Word:
        start = self._own(self._python("PyLong_FromSsize_t", offset))
        array = self._own(self._python("PyType_GenericAlloc", self._the("array"), 0))
        for name, value in {"_buffer": buffer, "_offset": start, "_form": form}.items():
            self._put(slot(array, View, name), value)
        return array

    def _tuple(self, length: Word | int) -> Word:
        return self._own(self._python("PyTuple_New", length))

    def _the(self, name: str) -> Word:
        return items_of(self._builder.arguments[0])[Context._fields.index(name)]

    def _own(self, reference: Word) -> Word:
        self._end_if(reference.equals(0))
        (self._owned + self._held.get() * 8).store("i64", reference)
        self._held.advance(1)
        return reference

    def _put(self, place: Word, value: Word) -> None:
        self._python("Py_IncRef", value)
        place.store("i64", value)

    def _give_if(self, condition: str, result: Word) -> None:
        with self._builder.when(condition):
            self._python("Py_IncRef", result)
            self._result.set(result)
            self._end_if("true")
