"""Python's objects as compiled code sees them, and compiled code as a Python function."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

from ..plan.buffers import Buffer, View
from ..plan.views import ARRAY_DATA
from .compiler import Code
from .ir import Builder, Word

BYTES_DATA = bytes.__basicsize__ - 1
_HEADER = object.__basicsize__
_METH_FASTCALL, _METH_KEYWORDS = 0x80, 0x2


def type_of(x: Word) -> Word:
    return (x + (_HEADER - 8))[0]


def length_of(sequence: Word) -> Word:
    """Of a tuple or a list."""
    return (sequence + _HEADER)[0]


def items_of(x: Word) -> Word:
    """Where a tuple's items are."""
    return x + tuple.__basicsize__


def slot(x: Word, cls: Any, name: str) -> Word:
    """Where an object keeps an attribute. Python lays slots out in the order of their names."""
    return x + (_HEADER + 8 * sorted(set(cls.__slots__) - {"__weakref__"}).index(name))


def view_address(builder: Builder, view: Word) -> Word:
    """Of a `View` whose memory is a NumPy array."""
    memory = slot(slot(view, View, "_buffer")[0], Buffer, "memory")[0]
    offset = builder.call_python("PyLong_AsSsize_t", slot(view, View, "_offset")[0])
    return (memory + ARRAY_DATA)[0] + offset


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def built_in(
    code: Code, name: str, self: object = None, *, takes_keywords: bool = False
) -> Callable[..., Any]:
    """A function that calls `code(self, arguments, count[, names of keywords])`. It never dies."""
    flags = _METH_FASTCALL | _METH_KEYWORDS * takes_keywords
    definition = code.kept_by(_MethodDefinition(name.encode(), code.address, flags, None))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))  # the function only points to it
    new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    function: Callable[..., Any] = new(("PyCFunction_NewEx", ctypes.pythonapi))(
        ctypes.addressof(definition), self, None
    )
    return function
