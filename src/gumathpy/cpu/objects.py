"""Python's objects as compiled code sees them, and compiled code as a Python function."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Callable
from typing import Any

from numpy._core.multiarray import _ARRAY_API

from .compiler import Code
from .ir import Word

BYTES_DATA = bytes.__basicsize__ - 1
FLOAT_DATA = _HEADER = object.__basicsize__
_METH_FASTCALL, _METH_KEYWORDS = 0x80, 0x2


def type_of(x: Word) -> Word:
    return (x + (_HEADER - 8))[0]


def references_to(x: Word) -> Word:
    return x[0] & 0xFFFFFFFF


def length_of(sequence: Word) -> Word:
    """Of a tuple or a list."""
    return (sequence + _HEADER)[0]


def items_of(x: Word) -> Word:
    """Where a tuple's items are."""
    return x + tuple.__basicsize__


def list_items(x: Word) -> Word:
    """Where a list's items are, until it changes."""
    return (x + _HEADER)[1]


def slot(x: Word, cls: Any, name: str) -> Word:
    """Where an object keeps an attribute. Python lays slots out in the order of their names."""
    names = sorted(set(cls.__slots__) - {"__dict__", "__weakref__"})
    return x + (_HEADER + 8 * names.index(name))


def numpy_function(number: int) -> int:
    """The address of a function of NumPy's C API, whose ABI gives each a number."""
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    table = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(_ARRAY_API, None)
    return ctypes.c_size_t.from_address(table + 8 * number).value


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def built_in(
    code: Code, name: str, self: object = None, *, like: Callable[..., Any] | None = None
) -> Callable[..., Any]:
    """A function that calls `code(self, arguments, count)`. It never dies.

    One that is `like` a Python function has its help, and is also given the names of keywords.
    """
    flags, doc = _METH_FASTCALL, None
    if like:
        flags, doc = flags | _METH_KEYWORDS, f"{name}{_literal(like)}\n--\n\n{like.__doc__ or ''}"
    fields = name.encode(), code.address, flags, doc and doc.encode()
    definition = code.kept_by(_MethodDefinition(*fields))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))  # the function only points to it
    new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    function: Callable[..., Any] = new(("PyCFunction_NewEx", ctypes.pythonapi))(
        ctypes.addressof(definition), self, None
    )
    return function


def as_method(function: Callable[..., Any]) -> Any:
    """What to put in a class so that a built-in function is given the instance."""
    bind = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)
    return bind(("PyInstanceMethod_New", ctypes.pythonapi))(function)


def _literal(function: Callable[..., Any]) -> inspect.Signature:
    """Its signature as a built-in may state it: with no annotations, and literals for defaults."""
    parameters = [
        x.replace(annotation=x.empty, default=x.default if _is_literal(x.default) else _Dots())
        for x in inspect.signature(function).parameters.values()
    ]
    return inspect.Signature(parameters)


def _is_literal(default: Any) -> bool:
    return default in (None, inspect.Parameter.empty) or isinstance(default, int | float | str)


class _Dots:
    def __repr__(self) -> str:
        return "..."
