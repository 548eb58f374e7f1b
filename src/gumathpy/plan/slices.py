"""The loops round a hand-written kernel, and the slice of each operand that it sees."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from .cores import Fit
from .form import Form
from .layout import Axis, axes_of, merged
from .shapes import Shape, Strides


class Slice(NamedTuple):
    """One argument of the kernel. With no shape, it is passed by value."""

    shape: Shape
    strides: Strides
    written: bool


class Slices(NamedTuple):
    axes: tuple[Axis, ...]
    """From the outermost to the innermost."""
    slices: tuple[Slice, ...]
    """The inputs, then the outputs."""
    masked: bool
    """Whether the last input is no argument, but says where to run the kernel."""

    @classmethod
    def of(cls, fit: Fit, forms: Sequence[Form], *, masked: bool = False) -> Slices:
        splits = [fit.split(position, form) for position, form in enumerate(forms)]
        slices = []
        for position, (form, split) in enumerate(zip(forms, splits)):
            if position < len(fit.signature.inputs):
                slices.append(Slice(fit.core_shape(position), split.core, written=False))
            else:
                shape, strides = fit.core_shape(position), split.core or (form.dtype.itemsize,)
                slices.append(Slice(shape or (1,), strides, written=True))
        axes = axes_of(fit.loop, [split.loop for split in splits])
        axes.sort(key=lambda axis: -abs(axis.strides[-1]))
        return cls(merged(axes, len(forms)), tuple(slices), masked)

    @property
    def size(self) -> int:
        """How many times the kernel runs."""
        return math.prod(axis.extent for axis in self.axes)

    @property
    def mask(self) -> int | None:
        """The mask's position among the operands."""
        return sum(not each.written for each in self.slices) - 1 if self.masked else None
