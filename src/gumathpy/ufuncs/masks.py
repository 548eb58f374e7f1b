"""The elements, or the positions, where a mask is true. Their number has to be waited for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..backends import get_device
from ..dtypes import INT64, DType
from ..graph.ranges import within
from ..graph.scopes import graphs, settle
from ..graph.transfers import allocate
from ..graph.wrapper import foreign
from ..interop.operands import Wrapper, new_form
from ..plan.buffers import Buffer
from ..plan.cache import plans, remember
from ..plan.device import Memory
from ..plan.form import IMMEDIATE, Form, shared_form
from . import few


def nonzero(mask: Any, form: Form) -> list[Any]:
    """An `Array` of positions for each axis of `mask`. A 0-d one counts as a vector."""
    if graphs and isinstance(mask, Wrapper):
        mask._contents("its shape depends on a mask")
    elif graphs:
        settle(foreign(mask, form), writes=False)
    shape = form.shape or (1,)
    if len(form.shape) == 1 and isinstance(mask, Wrapper) and (small := few.own(mask)) is not None:
        return [within(few.adopted(small.nonzero()[0], form, INT64), form.size)]
    if (run := plans.get(key := (nonzero, form))) is None:
        units = (tuple(int(i == axis) for i in range(len(shape))) for axis in range(len(shape)))
        counters = [Form(IMMEDIATE, INT64, shape, unit, counts=True) for unit in units]
        flags = Form(form.device, form.dtype, shape, form.strides or (0,), form.misalignment)
        run = remember(key, _compress([flags, *counters]))
    found = run(mask, *[0] * len(shape))
    return [within(_vector(Wrapper._public, x, form, INT64), n) for x, n in zip(found, shape)]


def masking(form: Form, mask: Form) -> Callable[[Wrapper, Any], Any]:
    """A function for `x[mask]`, where both have one shape and device, and nothing is pending."""
    run, cls, dtype = _compress([mask, form]), form.container, form.dtype
    return lambda x, flags: _vector(cls, run(flags, x)[0], form, dtype)


def _compress(forms: list[Form]) -> Callable[..., list[Memory]]:
    mask = forms[0]
    if mask.size:
        return get_device(mask.device).indexer().compress(forms)
    return lambda *_: [allocate(new_form(mask.device, form.dtype, (0,))) for form in forms[1:]]


def _vector(cls: Any, memory: Memory, like: Form, dtype: DType) -> Any:
    form = shared_form(like.device, dtype, memory.shape, (dtype.itemsize,), 0, cls, False)
    return cls._of(memory, form) if graphs else cls._at(Buffer(memory, form), 0, form)
