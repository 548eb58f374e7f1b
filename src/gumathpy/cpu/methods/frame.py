"""One call of a compiled method: its context, the references that it owns, and its ways out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...dtypes import ALL
from ...plan.buffers import Buffer
from ...plan.cache import recent_steps, steps
from ...plan.form import Form, shared_form
from ..device import CPU
from ..ir import Builder, Counter, Word
from ..objects import items_of, numpy_function

MOST_OPERANDS = 32
RECENT_FORMS, SPARES = 4096, 256
MIXER = 0x1E3779B97F4A7C15
_MOST_REFERENCES = 16 * MOST_OPERANDS


_ELEMENTS = {t.numpy: Form(CPU.name, t, (), ()) for t in ALL if not t.is_extension}
_NUMPY_TYPES = frozenset({np.ndarray, *(dtype.type for dtype in _ELEMENTS)})


class Style(IntEnum):
    """How a method's arguments become the key of its step."""

    OPERATOR = 0
    """They are operands: arrays count by their forms, and numbers by their types."""
    IN_PLACE = 1
    """So too, unless the first is a 0-d array that is no scalar."""
    SET_ITEM = 2
    """So too, once the array and the key have become a view."""
    GET_ITEM = 3
    """So too, but the view is the result if it has axes."""
    UFUNC = 4
    """As an operator's, with `out=` last."""
    ROUTINE = 5
    """Whatever is no array counts by its value."""
    FUNCTION = 6
    """Those of `__array_function__`: an operator's if the function has a finder, or a routine's."""
    NUMBER = 7
    """There is no step: the finder is given a 0-d array's NumPy array, and gives the result."""
    FORM = 8
    """There is no step: they are those of `Form`, which is the owner."""


class Context(NamedTuple):
    """What one method is made of. It is the `self` of the compiled function."""

    slow: Callable[..., Any]
    find: Callable[..., Any]
    """From the rest of a key to its `Step`, or None."""
    style: Style
    verbatim: int
    """How many leading arguments stand in the key as themselves."""
    owner: type
    name: str
    finders: dict[Any, Any]
    """For those of NumPy's functions whose arguments are operands."""
    learn: Callable[[Any, Any, int], Any]
    """From a key, the exact key and whether they are one, to the finder's answer."""
    array: type
    alignments: dict[str, int]
    mode: Callable[[], Any]
    graphs: list[Any]
    scope: type
    value_types: frozenset[type]
    """Those whose values may be part of a key."""
    shape_place: int = -1
    """That of the argument which is a new array's shape, if there is one."""
    recent_forms: list[Any] = [None] * RECENT_FORMS
    recent_steps: list[Any] = recent_steps
    plain_call: str = "__call__"
    interned: dict[Any, Any] = {plain_call: plain_call}  # noqa: RUF012 (all methods share it)
    str_type: type = str
    spares: list[Any] = [None] * SPARES
    steps: dict[Any, Any] = steps
    shared_form: Callable[..., Any] = shared_form
    allocate: Callable[..., Any] = CPU.allocate
    new_ndarray: int = numpy_function(94)
    set_base: int = numpy_function(282)
    buffer: type = Buffer
    none: None = None
    false: bool = False
    true: bool = True
    ellipsis: Any = ...
    nan: float = np.nan
    negative_nan: float = -np.nan
    ndarray: type = np.ndarray
    slice_type: type = slice
    tuple_type: type = tuple
    list_type: type = list
    dict_type: type = dict
    int_type: type = int
    intp_type: type = np.intp
    float_type: type = float
    index_types: frozenset[Any] = frozenset(map(np.dtype, "?bhilBHI"))
    numpy_types: frozenset[Any] = _NUMPY_TYPES
    elements: dict[Any, Form] = _ELEMENTS
    as_numpy: Callable[[Any], Any] = np.asarray
    copy: str = "copy"
    numpy: str = "numpy"
    itemsize: str = "itemsize"
    nodes: str = "nodes"
    small: str = "small"
    out: str = "out"
    reach: str = "reach"
    is_variable: str = "_is_variable"

    def __reduce__(self) -> tuple[Any, ...]:
        """Python pickles a compiled function as an attribute of its `self`."""
        return next, (iter([self.owner]),)


class Frame:
    """Each new reference is `own`ed until the end. A null one ends the call with its error."""

    end_if: Callable[[str], None]
    miss_if: Callable[[str], None]
    """Leaves the call to the Python method. Nothing may have been written yet."""

    def __init__(self) -> None:
        self.builder = builder = Builder("context", "arguments", "count", "keywords")
        self.python = builder.call_python
        self.owned, self.held = builder.buffer(8 * _MOST_REFERENCES), Counter(builder, 0)
        self.result, self.scratch = Counter(builder, 0), builder.buffer(1024)
        self.is_new = Counter(builder, 0)
        """Whether the call has a form that is new, so that nothing is kept for its exact forms."""

    def the(self, name: str) -> Word:
        return field(self.builder.arguments[0], Context, name)

    def is_the(self, x: Word, name: str) -> str:
        return x.equals(self.the(name))

    def is_not_the(self, x: Word, name: str) -> str:
        return x.differs(self.the(name))

    def number(self, x: Word) -> Word:
        return self.python("PyLong_AsSsize_t", x)

    def boxed(self, number: Word | int) -> Word:
        return self.own(self.python("PyLong_FromSsize_t", number))

    def attribute(self, x: Word, name: str) -> Word:
        return self.own(self.python("PyObject_GetAttr", x, self.the(name)))

    def call(self, function: Word, *arguments: Word) -> Word:
        words = self.words(arguments)
        return self.own(self.python("PyObject_Vectorcall", function, words, len(arguments), 0))

    def words(self, values: Sequence[Word]) -> Word:
        start = self.builder.buffer(8 * len(values))
        for place, value in enumerate(values):
            start[place] = value
        return start

    def tuple_of(self, count: Word, item: Callable[[Word], Word]) -> Word:
        """`item` gives a new reference."""
        made = self.own(self.python("PyTuple_New", count))
        with self.builder.counting(count) as i:
            items_of(made)[i] = item(i)
        return made

    def own(self, reference: Word) -> Word:
        self.end_if(reference.equals(0))
        self.owned[self.held.get()] = reference
        self.held.advance(1)
        return reference

    def release(self, mark: Word | int) -> None:
        """Let go of all that has been owned since `held` was `mark`."""
        with self.builder.counting(self.held.get(), start=mark) as i:
            self.python("Py_DecRef", self.owned[i])
        self.held.set(mark)

    def again(self, x: Word) -> Word:
        """A new reference to `x`."""
        self.python("Py_IncRef", x)
        return x

    def interned(self, x: Word) -> Word:
        """The first object that equalled `x`, as `recent_steps` compares addresses."""
        first = self.python("PyDict_SetDefault", self.the("interned"), x, x)
        self.end_if(first.equals(0))
        return first

    def give_if(self, condition: str, result: Word) -> None:
        with self.builder.when(condition):
            self.result.set(self.again(result))
            self.end_if("true")

    def miss_if_raised(self, has_raised: str) -> None:
        """The Python method will say what is wrong. Ctrl-C and the like go on."""
        with self.builder.when(has_raised, seldom=True):
            exception = self.builder.python_object("Exception")
            self.end_if((self.python("PyErr_ExceptionMatches", exception) & 1) < 1)
            self.python("PyErr_Clear")
            self.miss_if("true")


def spread(word: Word, count: int) -> Word:
    """A hash below `count`, a power of two."""
    return word * MIXER >> 65 - count.bit_length()


def field(record: Word, cls: Any, name: str) -> Word:
    """Of a named tuple."""
    return items_of(record)[cls._fields.index(name)]
