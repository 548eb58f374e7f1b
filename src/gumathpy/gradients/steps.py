"""What a rule is, what it is given, and the arithmetic that all rules share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..backends import get_device
from ..dtypes import FLOATS, DType
from ..encoding import encode
from ..expr import Value, select
from ..graph.call import Call, mapping
from ..graph.wrapper import new_form
from ..maths.declare import derivative, function
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import Map, Operation, copying
from ..typetable import Function, TypeSignature
from ..ufuncs.elementwise import _map
from ..ufuncs.registry import built_in
from ..ufuncs.ufunc import Ufunc


class NoDerivative(Exception):
    """Raised by a rule. The argument names what has none."""


@dataclass
class Step:
    """One call, as its rule sees it."""

    op: Any
    device: str
    sources: Sequence[Form]
    targets: Sequence[Form]
    wanted: Sequence[bool]
    """For each input, whether it depends on the arguments."""
    saved: list[Any]
    """The inputs that the rule keeps, as they were: each an `Array`, a scalar's bytes, or None."""
    extra: Any = None
    """What the rule's `before` gave."""

    def operand(self, position: int) -> Any:
        """An input, as an `Array`."""
        x = self.saved[position]
        return constant(x, self.sources[position], self.device) if type(x) is bytes else x


class Rule(NamedTuple):
    pull: Callable[..., Sequence[Any]] | None
    """From the step and each output's cotangent, or None, to each input's. It may leave out the
    last ones, and need not sum what was broadcast. An operation that updates its output is given
    a view of that cotangent, to change into the old value's. None: the outputs are constant."""
    keeps: slice = slice(None)
    """The inputs whose values it needs."""
    before: Callable[[Step, Sequence[Any]], Any] | None = None
    """Called with the outputs, before they are written."""


CONSTANT = Rule(None)
NOTHING = slice(0)

_HELPERS: dict[str, Function] = {}


@function(FLOATS, name="times", table=_HELPERS)
@derivative(lambda f, x, y: (y, x))
def _times(x: Value, y: Value) -> Value:
    """x * y, which is 0 if either is, whatever the other."""
    return select((x == 0) | (y == 0), 0, x * y)


times = Ufunc(_HELPERS["times"])


@cache
def _signature_of(body: Callable[..., Value], dtype: DType) -> TypeSignature:
    return TypeSignature((dtype,) * body.__code__.co_argcount, (dtype,), body)


class _Functions:
    """The `f` of `maths.declare.derivative`."""

    times = times

    def applied(self, body: Callable[..., Value], *operands: Any) -> Any:
        """A body that is no function of the table, on operands of one type."""
        return applied(body.__name__, _signature_of(body, operands[0]._form.dtype), *operands)

    def __getattr__(self, name: str) -> Any:
        found = built_in.get(name) or (name != "i0" and vars(np).get(name))
        return found or getattr(import_module("gumathpy.special"), name)


functions = _Functions()


def widened(x: Any) -> Any:
    """Rules compute 16-bit types in float32."""
    return as_type(x, x._form.dtype.working)


def as_type(x: Any, dtype: DType) -> Any:
    return x if x._form.dtype is dtype else x.astype(dtype.numpy)


def copied(x: Any) -> Any:
    """A copy, which the planner leaves out if nothing could tell."""
    copy = mapping(copying(x._form.dtype), [x])
    return copy if x.shape else copy._as_variable(not x._is_scalar)


def applied(name: str, sig: TypeSignature, *operands: Any) -> Any:
    """A function's signature, on arrays."""
    types = tuple(x._form.dtype for x in operands)
    return mapping(_map(name, sig, types, sig.output_types, ()), operands)


def run(
    op: Operation, inputs: Sequence[Any], forms: tuple[Form, ...], targets: tuple[Form, ...]
) -> list[Any]:
    """Any operation, into new `Array`s."""
    if (call := plans.get(key := (run, op, forms, targets))) is None:
        held = [form.held_by(Array) for form in targets]
        call = remember(key, Call(op, get_device(targets[0].device), forms, held))
    return call.run_into(inputs, [None] * len(targets))


def encoded(number: int, dtype: DType) -> bytes:
    return encode(number, dtype).to_bytes(dtype.itemsize, "little")


def constant(raw: bytes, form: Form, device: str) -> Any:
    """A value that kernels take as an argument, as an `Array` that fusion need never store."""
    dtype = form.dtype
    forms = shared_form(IMMEDIATE, dtype, (), ()), new_form(device, dtype, ())
    (x,) = run(copying(dtype), [raw], forms[:1], forms[1:])
    spread = shared_form(device, dtype, form.shape, (0,) * len(form.shape), 0, Array)
    return Array._at(x._buffer, 0, spread) if form.shape else x


def stopping(x: Any) -> Any:
    """A copy that no gradient passes, even once it is part of a traced function."""
    copy = mapping(_stop(x._form.dtype), [x])
    return copy if x.shape else copy._as_variable(not x._is_scalar)


@cache
def _stop(dtype: DType) -> Map:
    return Map("stop_gradient", lambda x: [x], (dtype,), (dtype,))
