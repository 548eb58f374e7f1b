"""Binary search of a sorted vector, as a map that loads. It has no branch, so it is vectorised."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from ..backends import get_device
from ..dtypes import INT64, DType
from ..expr import Element, Value, cast, constant, load, select
from ..graph.call import Call
from ..graph.ranges import WORD, word
from ..graph.resizing import Resized
from ..interop.operands import Wrapper
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, dense_form, shared_form
from ..plan.operations import Map
from . import few


def search(table: Wrapper, values: Wrapper, dtype: DType, *, right: bool) -> Any:
    """For each value, how many of `table` are below it, or with `right` not above it.

    They are compared as the real `dtype`, with NaN last. Both arrays are on one device, and
    `table` is aligned.
    """
    form, shape = table._form, values._form.shape
    (length,), (stride,) = form.shape, form.strides
    steps = -(-length.bit_length() // 4) * 4  # rounded up, so that there are few kernels
    op = _searching(form.dtype, values._form.dtype, dtype, steps, right)
    address = shared_form(IMMEDIATE, INT64, shape, (0,) * len(shape), 0, None, False, True)
    forms, words = [address, values._form, WORD, WORD], (word(length), word(stride))
    if (call := plans.get(key := (op, *forms))) is None:
        device, general = get_device(form.device), (op, values._form.structure)
        resized = plans.get(general) if few.suits(values._form) else None
        if (
            resized
            and (found := resized.run(word(device.address(table)), values, *words)) is not None
        ):
            return found
        target = dense_form(form.device, INT64, shape, type(values))
        call = remember(key, Call(op, device, forms, [target]))
        if few.suits(values._form) and Resized.suits(
            example := Call(op, device, [WORD, *forms[1:]], [target])
        ):
            plans.setdefault(general, Resized(example, has_out=False))
    return call.run(table, values, *words)


@lru_cache(maxsize=256)
def _searching(stored: DType, given: DType, dtype: DType, steps: int, right: bool) -> Map:
    def comparable(x: Element) -> Any:
        return cast(cast(x, dtype), INT64 if dtype.kind == "b" else dtype.working)

    def precedes(a: Value, b: Value) -> Value:
        return (a < b) | ((b != b) & (a == a)) if dtype.kind == "f" else a < b

    def body(address: Value, value: Element, length: Value, stride: Value) -> list[Element]:
        x, count = comparable(value), constant(0, INT64)
        for bit in reversed(range(steps)):
            more = count + (1 << bit)
            present = more <= length
            y = comparable(load(address + (more - 1) * stride, present, stored))
            count = select(present & (~precedes(x, y) if right else precedes(y, x)), more, count)
        return [count]

    return Map("searchsorted", body, (INT64, given, INT64, INT64), (INT64,))
