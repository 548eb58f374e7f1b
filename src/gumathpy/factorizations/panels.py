"""The steps that factorizations are made of, besides products, as calls on arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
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
from ..plan.shapes import Shape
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


def sweep(kind: Callable[[DType], Sweep], a: Array) -> tuple[Array, Array, Array]:
    """The swept matrices, the notes, and the order of the rows."""
    form = a._form
    if (call := plans.get((kind, form))) is None:
        work, (*stack, m, n) = kind(form.dtype), form.shape
        outputs = (form.dtype, form.shape), (form.dtype, (*stack, min(m, n))), (INT64, (*stack, m))
        op = CallOut(kind.__name__, lambda device, forms: device.sweep(work, forms))
        call = remember((kind, form), _call(op, [form], *outputs))
    return call.run(a)  # type: ignore[no-any-return]


def substitute(t: Array, b: Array, *, upper: bool, unit: bool) -> Array:
    """The solution of t x = b, for one triangle of `t`. The stacks broadcast."""
    if t.shape[-1] <= LARGEST_TRIANGLE:
        return _substitute(t, b, upper, unit)
    x = empty(_solution_shape(t, b), b.dtype, device=b.device)
    _by_halves(t, b, x, upper, unit)
    return x


def _by_halves(t: Array, b: Array, x: Array, upper: bool, unit: bool) -> None:
    if (n := t.shape[-1]) <= LARGEST_TRIANGLE:
        x[...] = _substitute(t, b, upper, unit)
        return
    halves = slice(split(n)), slice(split(n), n)
    first, second = halves[::-1] if upper else halves
    _by_halves(t[..., first, first], b[..., first, :], known := x[..., first, :], upper, unit)
    rest = b[..., second, :] - t[..., second, first] @ known
    _by_halves(t[..., second, second], rest, x[..., second, :], upper, unit)


def _solution_shape(t: Array, b: Array) -> Shape:
    return np.broadcast_shapes(t.shape[:-2], b.shape[:-2]) + b.shape[-2:]


def _substitute(t: Array, b: Array, upper: bool, unit: bool) -> Array:
    key = substitute, t._form, b._form, upper, unit
    if (call := plans.get(key)) is None:
        dtype, shape = b._form.dtype, _solution_shape(t, b)
        work = programs.substitution(dtype, upper, unit)
        op = CallOut("substitution", lambda device, forms: device.substitution(work, forms))
        call = remember(key, _call(op, [t._form, b._form], (dtype, shape)))
    return call.run(t, b)  # type: ignore[no-any-return]


def _call(op: CallOut, sources: list[Form], *outputs: tuple[DType, Shape]) -> Call:
    place = sources[0].device
    targets = [new_form(place, dtype, shape).held_by(Array) for dtype, shape in outputs]
    return Call(op, get_device(place), sources, targets)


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
