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

import numpy as np

from ..expr import Program
from ..plan.buffers import Buffer, View
from ..plan.device import Resizable
from ..plan.form import IMMEDIATE, Form
from ..plan.views import ARRAY_DATA
from . import compiler, threads
from .float_mode import default_mode
from .ir import NO_MEMORY, RAISED, Builder, Counter, Word
from .objects import BYTES_DATA, built_in, slot, type_of
from .target import host

PARAMETERS = ("operands", "words", "start", "stop", "abandoned")
"""A kernel's: its operands' addresses, its layout, the range of units of work to do, and the
address of a word that is set if the call is given up (0 for a short call)."""

_MOST_OPERANDS = 1024
_HOLD_GIL_NANOSECONDS = 5_000
_RANGE = struct.Struct("3q")
_TYPES = id(np.ndarray), id(int)
_WATCH_INSTRUCTIONS = 1 << 25


def element_time(program: Program) -> float:
    """A rough time in nanoseconds for one element: enough to tell when threads will pay."""
    traffic = sum(dtype.itemsize for dtype in program.inputs + program.outputs)
    return traffic / 50 + program.work * program.widest / 250


def bind(
    kernel: compiler.Code,
    forms: Sequence[Form],
    words: Sequence[int],
    *,
    units: int,
    nanoseconds: float,
    tables: int = 0,
    in_order: bool = False,
) -> Callable[..., object]:
    """A function of the operands that does all `units` of `kernel`, and keeps it loaded.

    `tables` vectors of indices follow the operands. With `in_order`, one thread does all the work.
    """
    immediate = [form.device == IMMEDIATE and not form.counts for form in forms] + [False] * tables
    if len(immediate) > _MOST_OPERANDS:
        raise ValueError(f"a kernel takes at most {_MOST_OPERANDS} operands and scalars")
    header = [*_TYPES, kernel.address, nanoseconds > _HOLD_GIL_NANOSECONDS, *immediate, *words]
    if max(header) >= 2**63:
        raise ValueError(f"an array of shape {max(forms, key=lambda x: x.size).shape} is too big")
    packed = struct.pack(f"{len(header)}q", *header)
    launch = _built_in()
    if nanoseconds < threads.WORTH_SHARING_NANOSECONDS:
        whole = kernel.kept_by(partial(launch, span := _RANGE.pack(0, units, 0), packed))
        vars(whole)["packed"] = span + packed
        return whole

    def launch_shared(*operands: Any) -> None:
        abandoned = ctypes.c_int64()

        def run(start: int, stop: int) -> None:
            launch(_RANGE.pack(start, stop, ctypes.addressof(abandoned)), packed, *operands)

        abandon = partial(setattr, abandoned, "value", 1)
        threads.share(run, units, nanoseconds, alone=in_order, abandon=abandon)

    return kernel.kept_by(launch_shared)


class Taken(tuple[int, ...]):
    """In place of a word: the places in a geometry whose product it is."""


def bind_resizable(
    kernel: compiler.Code,
    forms: Sequence[Form],
    words: Sequence[int | Taken],
    units: Taken,
    most: int,
) -> Resizable:
    """As `bind`, for a short call."""
    header = [*_TYPES, kernel.address, 0, *(form.device == IMMEDIATE for form in forms)]
    words = [0, units, 0, *header, *words]
    first = [1 if isinstance(word, Taken) else word for word in words]
    factors = [(i, n) for i, word in enumerate(words) if isinstance(word, Taken) for n in word]
    pack, launch, split = struct.Struct(f"{len(words)}q").pack, _built_in(), _RANGE.size

    def bound(geometry: tuple[int, ...]) -> Callable[..., object]:
        filled = first.copy()
        for word, place in factors:
            filled[word] *= geometry[place]
        packed = pack(*filled)
        return kernel.kept_by(partial(launch, packed[:split], packed[split:]))

    return Resizable(bound, most, pack(*first), sum(factors, ()))


class Watch:
    """Lets Ctrl-C end a kernel of which one unit of work may be long."""

    def __init__(self, builder: Builder, program: Program) -> None:
        self._builder, self._period = builder, _WATCH_INSTRUCTIONS // max(program.cost, 1)
        self._left = Counter(builder, self._period)

    def count(self, elements: Word | int) -> None:
        builder, abandoned = self._builder, self._builder.arguments[-1]
        self._left.set(self._left.get() - elements)
        with builder.when(self._left.get() < 0, seldom=True), builder.when(abandoned > 0):
            self._left.set(self._period)
            state = builder.call_python("PyGILState_Ensure")
            status = builder.call_python("PyErr_CheckSignals")
            builder.call_python("PyGILState_Release", state)
            builder.leave_if((status & 1) > 0, RAISED)  # it gives a C int, 0 or -1
            builder.leave_if(abandoned[0] > 0, 0)


def _address(builder: Builder, operand: Word, types: Word) -> Word:
    """Of an `Operand`. A view whose memory is no array raises, as it is asked for an index."""
    is_array = type_of(operand).equals(types[0])
    is_int = type_of(operand).equals(types[1])
    memory, offset = Counter(builder, operand), Counter(builder, 0)
    with builder.when(is_int):
        offset.set(builder.call_python("PyLong_AsSsize_t", operand))
        memory.set(0)
    with builder.when(builder.let(f"icmp eq i1 {is_array}, {is_int}")):
        offset.set(builder.call_python("PyLong_AsSsize_t", slot(operand, View, "_offset")[0]))
        memory.set(slot(slot(operand, View, "_buffer")[0], Buffer, "memory")[0])
        is_other = type_of(memory.get()).differs(types[0])
        with builder.when(is_other, seldom=True):
            builder.call_python("PyNumber_AsSsize_t", memory.get(), 0)
        builder.leave_if(is_other, 0)
    with builder.when(memory.get() > 0):
        offset.advance((memory.get() + ARRAY_DATA)[0])
    return offset.get()


def call_kernel(builder: Builder, span: Word, header: Word, count: Word, addresses: Word) -> Word:
    """Run the kernel that `bind` packed on `count` operands. Gives 0, or else it has raised."""
    header = header + 8 * len(_TYPES)
    release, state = header[1] > 0, Counter(builder, 0)
    kernel, words = header[0], (addresses, header + (count + 2) * 8, span[0], span[1], span[2])
    with builder.when(release):
        state.set(builder.call_python("PyEval_SaveThread"))
    with default_mode(builder, host()):
        status = kernel.call(*words)
    with builder.when(release):
        builder.call_python("PyEval_RestoreThread", state.read())
    with builder.when(status.equals(NO_MEMORY), seldom=True):
        builder.call_python("PyErr_NoMemory")
    return status


def call_packed(builder: Builder, packed: Word, count: Word, addresses: Word) -> Word:
    """`call_kernel`, for a launch's `packed`: its range and then its header."""
    return call_kernel(builder, packed, packed + _RANGE.size, count, addresses)


def _source() -> str:
    """`launch(range: bytes, header: bytes, *operands: Operand | bytes)`, by METH_FASTCALL."""
    builder = Builder("self", "arguments", "count")
    _, arguments, count = builder.arguments
    span, header = arguments[0] + BYTES_DATA, arguments[1] + BYTES_DATA
    addresses = builder.buffer(8 * _MOST_OPERANDS)
    with builder.counting(count, start=2) as i:
        addresses[i - 2] = arguments[i] + BYTES_DATA
        with builder.when(header[i + len(_TYPES)].equals(0)):
            addresses[i - 2] = _address(builder, arguments[i], header)
    builder.leave_if(call_kernel(builder, span, header, count - 2, addresses) > 0, 0)
    return builder.finish(builder.call_python("PyBool_FromLong", 1))


@cache
def _built_in() -> Callable[..., object]:
    return built_in(compiler.load(_source()), "launch")
