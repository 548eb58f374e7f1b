"""The launch of a program that walks a core slice itself."""

from __future__ import annotations

from collections.abc import Sequence

from ..dtypes import INT64
from ..expr import Program
from ..plan.device import Scratch
from ..plan.form import IMMEDIATE, Form
from ..plan.layout import Axis, Layout
from ..plan.shapes import dense_strides
from .launch import Code, Launch
from .operands import INDEX_LIMIT, Settings, accesses_for, axes_words, operands_type

_THREADS = 64
"""Slices are often few and long, so small blocks reach more multiprocessors."""

SCRATCH_FORMS = (Form(IMMEDIATE, INT64, (), (), counts=True), Form(IMMEDIATE, INT64, (), ()))


def slices(program: Program, forms: Sequence[Form], layout: Layout, scratch: Scratch) -> Launch:
    """See `Device.slices`. Neighbouring threads have neighbouring cells of the scratch memory."""
    forms, offsets = [*forms, *SCRATCH_FORMS], [*layout.offsets, 0, 0]
    cells = dense_strides(tuple(axis.extent for axis in layout.axes), scratch.cell)
    axes = [Axis(extent, (*steps, cell, 0)) for (extent, steps), cell in zip(layout.axes, cells)]
    accesses = accesses_for(forms, axes[:-1], axes[-1].strides, 1, offsets)
    settings = Settings.of(
        long_offsets=layout.size >= INDEX_LIMIT,
        count=len(forms),
        rank=len(axes),
        threads=_THREADS,
        Function="::Function",
        Inputs=operands_type(forms, accesses, range(len(forms))),
    )
    code = Code("slices.cuh", (("Function", program),), settings, "Slices", "call.run();")
    words = [*offsets, layout.size, *axes_words(axes)]
    return Launch(code, "a slice a thread", -(-layout.size // _THREADS), _THREADS, words)
