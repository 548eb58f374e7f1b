"""Finds what a routine does to arrays of given forms, by running it on arrays with no values.

If it only makes calls on the CPU, and writes to no argument, a `Step` can repeat it.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..backends import HOST
from ..dtypes import as_dtype
from ..nests import leaves
from ..plan.buffers import Buffer
from ..plan.device import Kernel
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.indexing import FEW
from ..plan.operations import CallOut, copying
from ..plan.steps import NO_OPERAND, Launch, Step, Use
from . import deferring
from .call import Call, holds_ours, mapping
from .pending import MISSING, Graph
from .resizing import Resized
from .scopes import graphs, recording_into, thread
from .wrapper import Wrapper, arrays_among

_MOST_CALLS = 16
_MOST_ELEMENTS = 1 << 16
"""In any call of several. Larger ones may fuse, or need their memory back sooner."""


class Unrepeatable(BaseException):
    """No routine catches it."""


def is_tracing() -> bool:
    """Whether this thread is finding a routine's step."""
    return bool(graphs) and type(thread.tape) is Trace


def warn(message: str, category: type[Warning], stacklevel: int) -> None:
    """`warnings.warn`, for a routine. A step would be silent, so the call gets none."""
    if isinstance(thread.tape, Trace):
        raise Unrepeatable
    warnings.warn(message, category, stacklevel=stacklevel + 1)


def holds_now(flags: Any) -> bool:
    """Whether a routine may skip work that it needs only if some of `flags` are false.

    In a scope it may not, as the scope would have to wait. A step takes them to be true, and leaves
    a call in which they are not to Python.
    """
    if graphs and not is_tracing():
        return False
    flag = flags.all() if flags.ndim else flags
    return thread.tape.guard(flag) if graphs else bool(flag)


def require(holds: Any, error: type[Exception], message: str) -> None:
    """`deferring.require`, for a routine that a step may repeat."""
    if not (is_tracing() and isinstance(holds, Wrapper) and holds_now(holds)):
        deferring.require(holds, error, message)


def numpys_call(function: Callable[..., Any], *arrays: Wrapper) -> Any:
    """While `is_tracing`: make a function of NumPy's arrays part of the step.

    It must give one new array, whose form depends on no values. A call on stand-ins finds that.
    """
    forms = [x._form for x in arrays]
    if any(form.device != HOST.name or not 0 < form.size <= _MOST_ELEMENTS for form in forms):
        raise Unrepeatable
    stand_ins = list(map(_stand_in, forms))
    if not isinstance(example := function(*stand_ins), np.ndarray | np.generic):
        raise Unrepeatable
    if any(np.may_share_memory(example, x) for x in stand_ins):
        raise Unrepeatable
    layout = as_dtype(example.dtype), example.shape, example.strides
    target = shared_form(HOST.name, *layout, 0, Wrapper._public, False)
    if not target.is_dense or target.size > _MOST_ELEMENTS:
        raise Unrepeatable

    def launch(*operands: Any) -> None:
        operands[-1][...] = function(*operands[:-1])

    op = CallOut("NumPy's function", lambda *_: Kernel(launch, "NumPy's", str))
    return Call(op, HOST, forms, [target]).run(*arrays)


def _stand_in(form: Form) -> Any:
    """Identity matrices, or else ones, which every solver takes."""
    low, high = form.span
    x = np.ndarray(form.shape, form.dtype.numpy, np.empty(high - low, np.uint8), -low, form.strides)
    x[...] = np.eye(*form.shape[-2:], dtype=np.bool_) if x.ndim > 1 else 1
    return x


class Trace(Graph):
    """Stands for both the thread's graph and its tape, and so is told of all that a call does."""

    def __init__(self, is_variable: bool) -> None:
        """`is_variable` is that of each 0-d argument."""
        super().__init__()
        self._is_variable = is_variable
        self._buffers: list[Buffer] = []
        """The arguments', and then the new ones."""
        self._arguments: list[Wrapper] = []
        self._calls: list[tuple[Call | None, list[Use]]] = []
        """None for a `guard`."""

    def argument(self, form: Form) -> Wrapper:
        self._buffers.append(buffer := Buffer(MISSING, form))
        self._arguments.append(Wrapper._public._at(buffer, 0, form))
        return self._arguments[-1]._as_variable(self._is_variable)

    def step_for(self, routine: Callable[[], Any], *, resized: bool) -> Step | None:
        """With `resized`, for all arguments of this structure, which the routine treats alike."""
        with suppress(Unrepeatable, Exception):
            result = self.follow(lambda: self._own(routine()))
            with recording_into(None):  # binding a kernel may compute a table
                return self._resized(result) if resized else self._exact(result)
        return None

    def follow(self, routine: Callable[[], Any]) -> Any:
        outer, thread.tape = thread.tape, self
        try:
            with recording_into(self), np.errstate(all="raise"):  # as in `warn`
                return routine()
        finally:
            thread.tape = outer

    def _exact(self, result: Any) -> Step | None:
        size = max((int(call.size) for call, _ in self._calls if call), default=0)
        if len(self._calls) > 1 and size > _MOST_ELEMENTS:
            return None
        if result._form.size > FEW and getattr(result._buffer, "reach", None):
            return None  # the routine notes its range, which spares a check
        made = tuple(buffer.form for buffer in self._buffers[len(self._arguments) :])
        use = self._use(result)
        launches = tuple(
            call.launch(uses) if call else Launch(bool, tuple(uses), None)
            for call, uses in self._calls
        )
        size = max([size, *(form.size for form in made)])
        is_variable = None if result._form.shape else getattr(result, "_is_variable", None)
        return Step(launches, made, use, NO_OPERAND, is_variable, size)

    def _resized(self, result: Any) -> Step | None:
        ((call, (*inputs, output)),) = self._calls
        if not call or self._use(result) != output or not Resized.suits(call):
            return None
        if not all(map(self._is_as_given, inputs, call.sources)):
            return None
        whole = [use._replace(form=None) for use in inputs]
        most = FEW if result._form.shape and getattr(result._buffer, "reach", None) else 1 << 30
        return Resized(call, has_out=False, most=most).step(whole, output.operand)

    def _is_as_given(self, use: Use, form: Form) -> bool:
        """Whether an input is an argument as it was given, or else a constant with no axes."""
        if use.operand == NO_OPERAND:
            return not form.shape
        return form is use.form is self._buffers[use.operand].form and not use.offset

    def _own(self, result: Any) -> Wrapper:
        """A result that the step can make anew each time."""
        if type(result) is not Wrapper._public or any(result is x for x in self._arguments):
            raise Unrepeatable
        if self._use(result).operand != NO_OPERAND:
            return result
        copy: Wrapper = mapping(copying(result._form.dtype), [result])
        if copy._form is not result._form or result._form is not result._buffer.form:
            raise Unrepeatable
        return copy._as_variable(not result._is_scalar)

    def _use(self, x: Any) -> Use:
        if type(x) in (bytes, int, np.ndarray):
            return Use(NO_OPERAND, constant=x)
        if not isinstance(x, Wrapper) or x._buffer.graph:
            raise Unrepeatable
        if x._buffer.shared and x._buffer.form.size > FEW:  # the step would keep it
            raise Unrepeatable
        if x._buffer in self._buffers:
            return Use(self._buffers.index(x._buffer), x._offset, x._form)
        form = x._form
        return Use(NO_OPERAND, constant=HOST.view(x, form.dtype, form.shape, form.strides))

    def empty(self, form: Form) -> Wrapper:
        if form.device != HOST.name or not form.size or not holds_ours(form):
            raise Unrepeatable
        if len(self._buffers) - len(self._arguments) == _MOST_CALLS:
            raise Unrepeatable
        self._buffers.append(buffer := Buffer(MISSING, form))
        return Wrapper._public._at(buffer, 0, form)

    def call(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
        forms = [*call.sources, *call.targets]
        if len(self._calls) >= _MOST_CALLS or len(forms) > _MOST_CALLS:
            raise Unrepeatable
        if any(form.device not in (HOST.name, IMMEDIATE) or not form.size for form in forms):
            raise Unrepeatable
        made = [self.empty(form) if x is None else None for x, form in zip(outputs, call.targets)]
        reads = list(map(self._use, inputs))
        writes = [self._use(x if new is None else new) for x, new in zip(outputs, made)]
        for out in writes:
            overlapping = {use for use in reads if use.operand == out.operand != NO_OPERAND}
            overlapping -= {out} if call.op.works_in_place else set()
            if overlapping or out.operand < len(self._arguments):
                raise Unrepeatable
        self._calls.append((call, reads + writes))
        return made

    def guard(self, flag: Wrapper) -> bool:
        """Let the step go on only if a 0-d array is true."""
        self._calls.append((None, [self._use(flag)]))
        return True

    def look_at(self, buffer: Buffer, purpose: str, writes: bool) -> None:
        if writes or buffer.memory is MISSING or buffer.shared:
            raise Unrepeatable

    def step(self, key: Any, function: Any, arguments: Any, keywords: Any, *writes: Any) -> Any:
        """A routine that has a gradient rule of its own is followed like any other."""
        if not isinstance(key, str) and key is not function:
            return function(*arguments, **keywords)
        # Work done at once, or a move to a device. That on constants need not be done again.
        uses = map(self._use, arrays_among(leaves(arguments)))
        if key is function or any(use.operand != NO_OPERAND for use in uses):
            raise Unrepeatable
        thread.tape = None
        try:
            return function(*arguments, **keywords)
        finally:
            thread.tape = self
