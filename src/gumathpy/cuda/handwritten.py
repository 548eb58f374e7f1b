"""The launch of a user's `__device__` function on each core slice."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import BOOL
from ..plan.form import IMMEDIATE, Form
from ..plan.slices import Slice, Slices
from .launch import Code, Launch
from .lower import stored_type
from .operands import Settings, axes_words, needs_long_offsets

_THREADS = 128

_CALL = """
#line 1 "gumathpy's call"
}
template <class... gumathpy_types> void gumathpy_call(gumathpy_types... gumathpy_slices) {
    static_assert(gumathpy_is_void<decltype(user::kernel(gumathpy_slices...))>,
                  "the kernel returns a value; it must write to its outputs: out[0] = ...");
    user::kernel(gumathpy_slices...);
}
"""


@dataclass(frozen=True)
class UserCode(Code):
    text: str = ""

    def source(self) -> str:
        # Indented, a user's `#include` is not taken for one of our headers.
        text = re.sub(r"(?m)^#include", " #include", self.text)
        return f'{super().source()}\nnamespace user {{\n#line 1 "cuda"\n{text}\n{_CALL}'


def handwritten(text: str, forms: Sequence[Form], layout: Slices) -> Launch:
    """See `Device.handwritten`."""
    arguments = [_argument(i, *pair) for i, pair in enumerate(zip(forms, layout.slices))]
    mask = "Unmasked" if layout.mask is None else arguments.pop(layout.mask)
    core_rank = max(len(each.shape) for each in layout.slices)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, layout.size),
        count=len(forms),
        rank=len(layout.axes),
        core_rank=core_rank,
        threads=_THREADS,
        Mask=mask,
        Passed=f"Arguments<{', '.join(arguments)}>",
    )
    words = [layout.size]
    for shape, strides, _ in layout.slices:
        padding = [0] * (core_rank - len(shape))
        words += [*shape, *padding, *strides, *padding]
    words += axes_words(layout.axes)
    code = UserCode("handwritten.cuh", (), settings, "Handwritten", "call.run();", text=text)
    blocks = -(-layout.size // _THREADS)
    return Launch(code, "hand-written, one thread to a slice", blocks, _THREADS, words)


def _argument(position: int, form: Form, each: Slice) -> str:
    element = "bool" if form.dtype is BOOL else stored_type(form.dtype)
    qualified = f"const {element}" if each.shape and not each.written else element
    immediate = str(form.device == IMMEDIATE).lower()
    return f"Argument<{position}, {qualified}, {len(each.shape)}, {immediate}>"
