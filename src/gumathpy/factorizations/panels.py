"""The steps that factorizations are made of, besides products, as calls on arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ..array import Array
from ..backends import get_device
from ..creation import empty
from ..dtypes import INT64, DType
from ..expr import Element, Value, load
from ..graph.call import Call, mapping
from ..interop.operands import new_form
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import CallOut, Map
from ..plan.sweeps import LARGEST_TRIANGLE, Sweep
from . import programs

PANEL = 32
"""With another width, or another `LARGEST_TRIANGLE`, results would have other bits."""

_WORD = shared_form(IMMEDIATE, INT64, (), ())


def is_one_sweep(a: Array) -> bool:
    return a.shape[-1] <= PANEL or max(a.shape[-2:]) <= LARGEST_TRIANGLE


def split(n: int) -> int:
    """About half of `n` columns, in whole panels."""
    return -(-n // (2 * PANEL)) * PANEL


def adjoint(a: Any) -> Any:
    """The conjugate transpose. Of a real matrix it is a view."""
    return (a.conj() if a.dtype.kind == "c" else a).mT


def sweep(kind: Callable[[DType], Sweep], a: Array, *into: Array) -> tuple[Array, Array, Array]:
    """The swept matrices, the notes, and the order of the rows.

    The first two may go `into` parts of arrays in C order.
    """
    forms = [x._form for x in into]
    if (call := plans.get(key := (kind, a._form, *forms))) is None:
        (*stack, m, n), dtype, work = a.shape, a._form.dtype, kind(a._form.dtype)
        outputs = (dtype, a.shape), (dtype, (*stack, min(m, n))), (INT64, (*stack, m))
        new = [new_form(a.device, *each).held_by(Array) for each in outputs[len(into) :]]
        operation = CallOut if work.mirrored else _InPlace
        op = operation(
            kind.__name__, lambda device, forms: device.sweep(work, forms), is_total=True
        )
        call = remember(key, Call(op, get_device(a.device), [a._form], forms + new))
    if not into:
        return call.run(a)  # type: ignore[no-any-return]
    return into[0], into[1], call.run_into((a,), (*into, None))[-1]


class _InPlace(CallOut):
    works_in_place = True


def substitute(t: Array, b: Array, x: Array | None = None, *, upper: bool, unit: bool) -> Array:
    """The solution of t x = b, for one triangle of `t`. The stacks broadcast."""
    if x is None:
        shape = np.broadcast_shapes(t.shape[:-2], b.shape[:-2]) + b.shape[-2:]
        x = empty(shape, b.dtype, device=b.device)
    if (n := t.shape[-1]) <= LARGEST_TRIANGLE:
        _substitution(t._form, b._form, x._form, upper, unit).run_into((t, b), (x,))
        return x
    halves = slice(split(n)), slice(split(n), n)
    first, second = halves[::-1] if upper else halves
    solved = partial(substitute, upper=upper, unit=unit)
    known = solved(t[..., first, first], b[..., first, :], x[..., first, :])
    rest = b[..., second, :] - t[..., second, first] @ known
    solved(t[..., second, second], rest, x[..., second, :])
    return x


def _substitution(t: Form, b: Form, x: Form, upper: bool, unit: bool) -> Call:
    if (call := plans.get(key := (substitute, t, b, x, upper, unit))) is None:
        work = programs.substitution(b.dtype, upper, unit)
        op = CallOut(
            "substitution", lambda device, forms: device.substitution(work, forms), is_total=True
        )
        call = remember(key, Call(op, get_device(t.device), [t, b], [x]))
    return call


def in_order(x: Array, order: Array) -> Any:
    """Each matrix's rows in its `order`. Indexing would wait for a GPU to check the bounds."""
    form, column = x._form, order[..., None]
    *outer, stride, step = form.strides
    tops = shared_form(IMMEDIATE, INT64, form.shape, (*outer, 0, step), 0, None, False, True)
    words = (number.to_bytes(8, "little", signed=True) for number in (form.shape[-2], stride))
    forms = tops, column._form, _WORD, _WORD
    return mapping(_picking(form.dtype), [x, column, *words], forms)


@cache
def _picking(dtype: DType) -> Map:
    def body(top: Value, row: Value, count: Value, stride: Value) -> list[Element]:
        return [load(top + row * stride, row.bits < count.bits, dtype, aligned=True)]

    return Map("rows in order", body, (INT64,) * 4, (dtype,))
