"""Sorts of real arrays along an axis, and `top_k`."""

from __future__ import annotations

import operator
from functools import lru_cache
from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from ..backends import get_device
from ..dtypes import INT64, DType
from ..graph.call import Call
from ..graph.ranges import within
from ..graph.repeating import is_tracing, numpys_call
from ..interop.operands import as_operand, new_form, wrap_result
from ..interop.overrides import is_masked
from ..maths import keys
from ..plan.cache import plans, remember
from ..plan.form import Form
from ..plan.indexing import FEW, Sort
from ..plan.operations import CallOut
from . import few

_WORTH_TRYING = 192


def top_k(x: Any, k: int, axis: int = -1, largest: bool = True) -> tuple[Any, Any]:
    """The `k` largest elements along `axis`, from the largest down, and their int64 indices.

    With `largest=False`, the `k` smallest, from the smallest up. Of equal elements the one with the
    lowest index comes first. As in `np.sort`, NaN is above every number, and -0 equals +0.
    """
    if is_masked(x):
        raise TypeError("top_k takes no mask: pass the masked array's filled() or data")
    x, form = as_operand(x)
    if form.dtype.kind == "c":
        raise TypeError(f"top_k takes real numbers; got {form.dtype}")
    axis, k = normalize_axis_index(operator.index(axis), len(form.shape)), operator.index(k)
    length = form.shape[axis]
    if not 0 <= k <= length:
        raise ValueError(f"top_k: k must be from 0 to {length}, the length of axis {axis}; got {k}")
    op = _sorting("top_k", form.dtype, axis, "reversed" if largest else "ascending", True)
    values, positions = _run(op, x, form, k)
    return values, within(positions, length)


def sort(x: Any, axis: int, *, descending: bool, stable: bool) -> Any:
    """`np.sort`, for an `Array`."""
    if (small := _vector(x, descending)) is not None:
        (small := small.copy()).sort(kind="stable" if stable else None)
        return few.adopted(small, x._form, x._form.dtype)
    op = _sorting("sort", x._form.dtype, axis, "descending" if descending else "ascending", stable)
    return _run(op, x, x._form, x._form.shape[axis])


def argsort(x: Any, axis: int, *, descending: bool) -> Any:
    """A stable `np.argsort`, for an `Array`."""
    length = x._form.shape[axis]
    if (small := _vector(x, descending)) is not None:
        return within(few.adopted(_stable_order(small), x._form, INT64), length)
    if is_tracing() and length <= FEW and _is_usual(x, descending):
        return numpys_call(_stable_order, x)
    op = _sorting("argsort", x._form.dtype, axis, "descending" if descending else "ascending", True)
    return within(_run(op, x, x._form, length), length)


def _stable_order(x: Any) -> Any:
    """Where nothing ties, NumPy's vectorised sort gives the same in a fraction of the time."""
    if len(x) >= _WORTH_TRYING and x.itemsize >= 4:
        ranked = x[order := x.argsort()]
        if (ranked[:-1] < ranked[1:]).all():
            return order
    return x.argsort(kind="stable")


def _vector(x: Any, descending: bool) -> Any:
    """`few.own`, if that sorts as we do."""
    return few.own(x) if _is_usual(x, descending) else None


def _is_usual(x: Any, descending: bool) -> bool:
    return len(x._form.shape) == 1 and not (descending or x._form.dtype.is_narrow)


def _run(op: CallOut, x: Any, form: Form, kept: int) -> Any:
    if (call := plans.get(key := (op, form, kept))) is None:
        work: Sort = op.origin
        shape = (*form.shape[: work.axis], kept, *form.shape[work.axis + 1 :])
        order = None if work.positions else form.axis_order
        types = [form.dtype] * work.values + [INT64] * work.positions
        new = (wrap_result(new_form(form.device, t, shape, order), [form]) for t in types)
        targets, present = zip(*new)
        call = remember(key, Call(op, get_device(form.device), [form], targets, present=present))
    return call.run(x)


@lru_cache(maxsize=1024)
def _sorting(name: str, dtype: DType, axis: int, order: keys.Order, stable: bool) -> CallOut:
    inverse = None
    if name == "sort" and order != "reversed" and not (stable and dtype.kind == "f"):
        inverse = keys.element(dtype, order)
    key = keys.key(dtype, order, zeros_tie=inverse is None)
    work = Sort(axis, key, inverse, name != "argsort", name != "sort", order == "ascending")
    return CallOut(
        name, lambda device, forms: device.indexer().sort(work, forms), origin=work, is_total=True
    )
