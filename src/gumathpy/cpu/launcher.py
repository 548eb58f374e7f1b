"""Calls kernels from Python.

ctypes would cost a microsecond a call and more for each array's address. So one small built-in
function, compiled like a kernel, finds the addresses, releases the GIL and calls the kernel.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from ..expr import Program
from ..plan.form import IMMEDIATE, Form
from . import compiler, threads
from .ir import Builder, Counter, Word

PARAMETERS = ("operands", "words", "start", "stop")
"""A kernel's: its operands' addresses, its layout, and the range of units of work to do."""

_MOST_OPERANDS = 1024
_HOLD_GIL_NANOSECONDS = 5_000
_ARRAY_DATA = object.__basicsize__  # NumPy's ABI: the data pointer follows the object header
_BYTES_DATA = bytes.__basicsize__ - 1
_METH_FASTCALL = 0x80
_RANGE = struct.Struct("2q")


def element_time(program: Program) -> float:
    """A rough time in nanoseconds for one element: enough to tell when threads will pay."""
    traffic = sum(dtype.itemsize for dtype in program.inputs + program.outputs)
    return traffic / 50 + program.cost * program.widest / 250


def bind(
    kernel: int,
    forms: Sequence[Form],
    words: Sequence[int],
    *,
    units: int,
    nanoseconds: float,
    tables: int = 0,
    in_order: bool = False,
) -> Callable[..., object]:
    """A function of the operands that does all `units` of the kernel at address `kernel`.

    `tables` vectors of indices follow the operands. With `in_order`, one thread does all the work.
    """
    immediate = [form.device == IMMEDIATE for form in forms] + [False] * tables
    if len(immediate) > _MOST_OPERANDS:
        raise ValueError(f"a kernel takes at most {_MOST_OPERANDS} operands and scalars")
    header = [kernel, nanoseconds > _HOLD_GIL_NANOSECONDS, *immediate, *words]
    packed = struct.pack(f"{len(header)}q", *header)
    launch = _built_in()
    if nanoseconds < threads.WORTH_SHARING_NANOSECONDS or units == 1:
        return partial(launch, _RANGE.pack(0, units), packed)

    def launch_shared(*operands: Any) -> None:
        def run(start: int, stop: int) -> None:
            launch(_RANGE.pack(start, stop), packed, *operands)

        threads.share(run, units, nanoseconds, alone=in_order)

    return launch_shared


def _source() -> str:
    """`launch(range: bytes, header: bytes, *operands: ndarray | bytes)`, by METH_FASTCALL."""
    builder = Builder("self", "arguments", "count")
    _, arguments, count = builder.arguments
    span, header = arguments[0] + _BYTES_DATA, arguments[1] + _BYTES_DATA
    addresses = builder.buffer(8 * _MOST_OPERANDS)
    with builder.counting(count, start=2) as i:
        is_bytes = header[i] > 0
        address = builder.choose(
            is_bytes, arguments[i] + _BYTES_DATA, (arguments[i] + _ARRAY_DATA)[0]
        )
        (addresses + (i - 2) * 8).store("i64", address)
    passed = ", ".join(f"i64 {word}" for word in (addresses, header + count * 8, span[0], span[1]))
    release, state = header[1] > 0, Counter(builder, 0)
    with builder.when(release):
        state.set(builder.call_python("PyEval_SaveThread"))
    status = Word(builder, builder.let(f"call i64 {header[0].pointer()}({passed})"))
    with builder.when(release):
        builder.call_python("PyEval_RestoreThread", state.read())
    with builder.when(status.equals(0)):
        state.set(builder.call_python("PyBool_FromLong", 1))
    with builder.when(status > 0, seldom=True):
        state.set(builder.call_python("PyErr_NoMemory"))
    return builder.finish(state.read())


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _built_in() -> Callable[..., object]:
    definition = _MethodDefinition(b"launch", compiler.load(_source()), _METH_FASTCALL, None)
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    # The function only points to its definition; being its `self` keeps that alive.
    launch: Callable[..., object] = prototype(("PyCFunction_NewEx", ctypes.pythonapi))(
        ctypes.addressof(definition), definition, None
    )
    return launch
