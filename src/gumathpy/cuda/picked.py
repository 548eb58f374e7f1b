"""The launch of a gather or of an indexed assignment."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..plan.form import ALIGNMENT, Form
from ..plan.layout import Axis, merged
from .launch import THREADS, Code, Launch
from .operands import Settings, axes_words, needs_long_offsets


def picked(forms: Sequence[Form], axes: Sequence[Axis], grain: int, *, gathers: bool) -> Launch:
    """See `Accelerator.copy_picked`."""
    # With an element's bytes as one more loop, an item is as many as stay side by side and aligned.
    *outer, inner = merged([*axes, Axis(forms[0].dtype.itemsize, (1, 1, 0))], 3)
    if inner.strides != (1, 1, 0):
        outer, inner = [*outer, inner], Axis(1, (1, 1, 0))
    steps = (step for axis in outer for step in axis.strides[:2])
    width = math.gcd(ALIGNMENT, grain, inner.extent, *steps, *(f.misalignment for f in forms))
    loops = merged([*outer, Axis(inner.extent // width, (width, width, 0))], 3)
    items = math.prod(axis.extent for axis in loops)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, items),
        rank=len(loops),
        threads=THREADS,
        width=width,
        gathers=gathers,
    )
    code = Code("picked.cuh", (), settings, "Picked", "call.run();")
    words = [items, *axes_words(loops)]
    return Launch(code, f"{width} bytes a thread", -(-items // THREADS), THREADS, words, tables=1)
