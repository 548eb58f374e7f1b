"""A compiled method for arrays: it takes basic views, and repeats calls that it has a `Step` for.

Python takes a microsecond or two to find a plan and wrap its result, which is several times what
NumPy takes for a whole small call. This decides nothing: whatever it has no step for goes to the
Python method that it stands in for.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from .. import compiler
from ..float_mode import default_mode
from ..ir import Counter, Word
from ..objects import built_in, items_of, length_of, type_of
from ..target import host
from . import arrays, picking
from .arrays import Place
from .forms import new_form, of_form
from .frame import Context, Frame, Style
from .keys import MOST_ARGUMENTS, Keys, Operands
from .running import Runner
from .views import basic_view

__all__ = ["Context", "Style", "compiled"]

_MOST_COPIED = 4096
"""Elements. For more, Python finds out whether operands that interleave really overlap."""


def compiled(context: Context) -> Callable[..., Any]:
    """What to call in place of `context.slow`."""
    return built_in(_code(), context.name, context, like=context.slow)


@cache
def _code() -> compiler.Code:
    return compiler.load(_Source().text())


class _Source:
    def __init__(self) -> None:
        self._frame = frame = Frame()
        self._builder = builder = frame.builder
        self._operands = Operands(frame)
        self._keys = Keys(frame, self._operands)
        self._arguments, self._count = builder.buffer(8 * MOST_ARGUMENTS), Counter(builder, 0)
        """The positional arguments, and then each keyword and its value."""

    def text(self) -> str:
        frame, builder = self._frame, self._builder
        with builder.block() as frame.end_if:
            with builder.block() as frame.miss_if:
                self._quickly(*builder.arguments[1:])
            frame.release(0)
            slow = frame.the("slow")
            frame.result.set(frame.python("PyObject_Vectorcall", slow, *builder.arguments[1:]))
        frame.release(0)
        return builder.finish(frame.result.get())

    def _quickly(self, given: Word, count: Word, keywords: Word) -> None:
        frame, builder, keys = self._frame, self._builder, self._keys
        style, verbatim = (frame.number(frame.the(name)) for name in ("style", "verbatim"))
        with builder.when(style.equals(Style.FORM.value)):
            frame.miss_if(keywords > 0)
            frame.give_if("true", new_form(frame, given, count))
        method = Counter(builder, frame.the("plain_call"))
        with builder.when(verbatim > 1):  # `__array_ufunc__`, whose other methods are routines
            frame.miss_if(count < verbatim)
            frame.miss_if(frame.is_not_the(type_of(given[0]), "array"))
            frame.miss_if(frame.is_not_the(type_of(given[2]), "str_type"))
            method.set(frame.interned(given[2]))
        style = builder.choose(frame.is_the(method.get(), "plain_call"), style, Style.ROUTINE.value)
        find, number = Counter(builder, frame.the("find")), Counter(builder, count)
        by_value = Counter(builder, builder.choose(style < Style.ROUTINE.value, 0, 1))
        with builder.when(keywords > 0), builder.when(style.differs(Style.UFUNC.value)):
            frame.miss_if(style.differs(Style.ROUTINE.value))
        frame.miss_if(count < 1)
        with builder.when(style.equals(Style.OPERATOR.value)):
            frame.miss_if(frame.is_not_the(type_of(given[0]), "array"))
        target = Counter(builder, given[0])
        is_assignment = style.equals(Style.SET_ITEM.value)
        self._operands.read_scope()
        with builder.when(style.equals(Style.NUMBER.value)):
            frame.miss_if(count > 1)
            self._number(arrays.place_of(frame, given[0]))
        with builder.block() as gathered_if:
            with builder.when((style | 1).equals(Style.GET_ITEM.value)):  # or `SET_ITEM`
                frame.miss_if(count.differs(builder.choose(is_assignment, 3, 2)))
                self._index(given, count, gathered_if)
                gathered_if("true")
            frame.miss_if(self._operands.most.get() < 0)
            with builder.when(style.equals(Style.IN_PLACE.value)):
                frame.miss_if(count.differs(2))
                form = arrays.place_of(frame, given[0]).form
                with builder.when(length_of(of_form(form, "shape")) < 1):
                    frame.miss_if(frame.is_the(arrays.role_of(given[0]), "true"))
            with builder.when(style.equals(Style.FUNCTION.value)):
                frame.miss_if(count.differs(5))
                number.set(self._unpack(given[1], given[3], given[4]))
                self._operands.check(arrays.place_of(frame, given[0]))  # it may be `like=`
                finder = frame.python("PyDict_GetItem", frame.the("finders"), given[1])
                with builder.when(finder > 0), builder.when(number.get().equals(self._count.get())):
                    find.set(finder)
                    by_value.set(0)
                gathered_if("true")
            self._extend(given, count)
            with builder.when(verbatim > 1):
                self._arguments[0] = frame.the("none")  # it comes again, as an operand
                self._arguments[2] = method.get()
            gathered_if(keywords.equals(0))
            with builder.when(style.equals(Style.UFUNC.value)):
                target.set(self._out(keywords, given[count]))
                self._append(target.get())
                gathered_if("true")
            with builder.counting(length_of(keywords)) as i:
                self._append(items_of(keywords)[i])
                self._append(given[count + i])
        keys.begin(find.get(), number.get())
        with builder.counting(verbatim) as i:
            keys.add(self._arguments[i])
        with builder.counting(self._count.get(), start=verbatim) as i:
            is_shape = i.equals(frame.number(frame.the("shape_place")))
            keys.add_argument(self._arguments[i], by_value.get() > 0, is_shape)
        frame.miss_if((keys.has_ours.get() | by_value.get()) < 1)  # NumPy in gives NumPy out
        runner = Runner(frame, self._operands, keys, lambda: self._with_a_copy(style, given, count))
        runner.take(runner.choose(), builder.choose(is_assignment, frame.the("none"), target.get()))

    def _number(self, array: Place) -> None:
        frame = self._frame
        self._operands.check(array)
        frame.miss_if(length_of(of_form(array.form, "shape")) > 0)
        dtype = frame.attribute(of_form(array.form, "dtype"), "numpy")
        frame.miss_if(frame.python("PyDict_GetItem", frame.the("elements"), dtype).equals(0))
        memory = arrays.as_ndarray(frame, array)
        with default_mode(self._builder, host()):
            number = frame.python("PyObject_CallOneArg", frame.the("find"), memory)
        frame.miss_if_raised(number.equals(0))
        frame.give_if("true", frame.own(number))

    def _with_a_copy(self, style: Word, given: Word, count: Word) -> None:
        """Call the method again, on a copy of its last argument, which overlaps the first."""
        frame, python = self._frame, self._frame.python
        frame.miss_if(style > Style.SET_ITEM.value)
        frame.miss_if(self._operands.count.get() > 2)
        frame.miss_if(frame.number(of_form(self._operands[1].form, "size")) > _MOST_COPIED)
        last = given + (count - 1) * 8
        copy = frame.own(python("PyObject_VectorcallMethod", frame.the("copy"), last, 1, 0))
        again = frame.words([given[0], given[1], copy])
        again[count - 1] = copy
        result = python("PyObject_VectorcallMethod", frame.the("name"), again, count, 0)
        frame.give_if("true", frame.own(result))

    def _index(self, given: Word, count: Word, gathered_if: Callable[[str], None]) -> None:
        """Give a view, or what an index array picks; or else make the view the first operand.

        If a number is assigned by an array, all three are operands.
        """
        frame, builder, operands = self._frame, self._builder, self._operands
        array = arrays.place_of(frame, given[0])
        with builder.when(frame.is_the(type_of(given[1]), "array")), builder.block() as is_0d_if:
            key = arrays.place_of(frame, given[1])
            is_0d_if(length_of(of_form(key.form, "shape")) < 1)
            with builder.when(count > 2):
                with builder.when(frame.is_not_the(type_of(given[2]), "array")):
                    self._extend(given, count)
                    gathered_if("true")
                picking.assign(frame, operands, array, key, arrays.place_of(frame, given[2]))
            picking.take(frame, operands, array, key)
        view, ndim = basic_view(frame, array, given[1], operands.check)
        with builder.when(count.equals(2)), builder.when(ndim > 0):
            frame.give_if("true", arrays.as_array(frame, view))
        with builder.when(count > 2), builder.block() as other_if:  # as after `x[1:] += 1`
            other_if(frame.is_not_the(type_of(given[2]), "array"))
            for ours, theirs in zip(view, arrays.place_of(frame, given[2])):
                other_if(ours.differs(theirs))
            frame.give_if(frame.is_the(of_form(view.form, "readonly"), "false"), frame.the("none"))
        self._keys.add_array(view)
        self._keys.has_ours.set(1)
        self._extend(given + 16, count - 2)

    def _unpack(self, function: Word, arguments: Word, keywords: Word) -> Word:
        """Gives how many arguments are positional, with the function."""
        frame, builder = self._frame, self._builder
        frame.miss_if(frame.is_not_the(type_of(arguments), "tuple_type"))
        frame.miss_if(frame.is_not_the(type_of(keywords), "dict_type"))
        self._append(function)
        self._extend(items_of(arguments), length_of(arguments))
        entry = frame.words([builder.word(0)] * 3)
        with builder.as_long_as(
            lambda: (frame.python("PyDict_Next", keywords, entry, entry + 8, entry + 16) & 1) > 0
        ):
            self._extend(entry + 8, 2)
        return length_of(arguments) + 1

    def _out(self, keywords: Word, value: Word) -> Word:
        frame, out = self._frame, Counter(self._builder, value)
        frame.miss_if(length_of(keywords).differs(1))
        frame.miss_if(frame.is_not_the(items_of(keywords)[0], "out"))
        with self._builder.when(frame.is_the(type_of(value), "tuple_type")):
            frame.miss_if(length_of(value).differs(1))
            out.set(items_of(value)[0])
        with self._builder.when(frame.is_not_the(type_of(out.get()), "array")):
            frame.miss_if(frame.is_not_the(type_of(out.get()), "ndarray"))
        return out.get()

    def _extend(self, items: Word, count: Word | int) -> None:
        with self._builder.counting(count) as i:
            self._append(items[i])

    def _append(self, x: Word) -> None:
        self._frame.miss_if(self._count.get().equals(MOST_ARGUMENTS))
        self._arguments[self._count.get()] = x
        self._count.advance(1)
