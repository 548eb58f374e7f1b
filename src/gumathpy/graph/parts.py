"""Views in another dtype, such as `z.real` and `x.view("int32")`, as maps of whole elements.

So they fuse, where the planner would otherwise have to store the array and read its bytes.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ..dtypes import DType
from ..expr import Complex, Element, Value
from ..plan.form import Form, shared_form
from ..plan.operations import Map


class Part(NamedTuple):
    offset: int
    form: Form
    """With `offset`, the view of the whole elements."""
    extract: Map
    insert: Map
    """From a new part and the old element to the new element."""


def part_of(layout: Form, offset: int, view: Form) -> Part | None:
    """None unless each element of `view` is one of `layout`, or its real or imaginary part."""
    whole, dtype = layout.dtype, view.dtype
    number, stray = divmod(offset % whole.itemsize, dtype.itemsize)
    is_cast = dtype.itemsize == whole.itemsize and {dtype.kind, whole.kind} <= set("iuf")
    steps = view.strides_for(len(view.shape))
    if stray or view.counts or any(step % whole.itemsize for step in steps) or not layout.size:
        return None
    if not is_cast and dtype is not whole.part:
        return None
    form = shared_form(view.device, whole, view.shape, view.strides)
    return Part(offset - offset % whole.itemsize, form, *_maps(whole, dtype, number))


@cache
def _maps(whole: DType, dtype: DType, number: int) -> tuple[Map, Map]:
    def extract(x: Element) -> list[Element]:
        return [x[number] if isinstance(x, Complex) else x.view(dtype)]

    def insert(part: Value, x: Element) -> list[Element]:
        if isinstance(x, Complex):
            return [Complex(x.real, part) if number else Complex(part, x.imag)]
        return [part.view(whole)]

    return Map("view", extract, (whole,), (dtype,)), Map("view", insert, (dtype, whole), (whole,))
