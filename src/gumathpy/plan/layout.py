"""The simplest nest of loops that visits every element of some operands."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .shapes import Shape, Strides


class Axis(NamedTuple):
    """One loop: how many steps, and how many bytes a step moves each operand."""

    extent: int
    strides: Strides


def axes_of(shape: Shape, strides: Sequence[Strides]) -> list[Axis]:
    """One loop to a dimension, given the broadcast strides of each operand."""
    return [Axis(extent, tuple(s[axis] for s in strides)) for axis, extent in enumerate(shape)]


def merged(axes: Iterable[Axis], operands: int) -> tuple[Axis, ...]:
    """The fewest loops, but at least one, that visit the same elements in the same order."""
    result: list[Axis] = []
    for axis in axes:
        if axis.extent == 1:
            continue
        if result and result[-1].strides == tuple(axis.extent * s for s in axis.strides):
            axis = Axis(result.pop().extent * axis.extent, axis.strides)
        result.append(axis)
    return tuple(result) or (Axis(1, (0,) * operands),)


@dataclass(frozen=True)
class Layout:
    """Loops over the operands of an elementwise call: the inputs, then the outputs."""

    axes: tuple[Axis, ...]
    """From the outermost to the innermost."""
    offsets: tuple[int, ...]
    """Bytes from each operand's first element to where the loops start."""
    arrays: tuple[tuple[int, int], ...] = ()
    """If they are known: for each operand, a number for the array that it views, and its offset."""

    @property
    def size(self) -> int:
        return math.prod(axis.extent for axis in self.axes)

    def crossing_axis(self) -> int | None:
        """An outer loop along which some operand lies closer than along the inner one.

        That operand is transposed against the output, and is best read in tiles.
        """
        for operand, inner in enumerate(self.axes[-1].strides):
            steps = [(abs(axis.strides[operand]), i) for i, axis in enumerate(self.axes[:-1])]
            closer = [step for step in steps if 0 < step[0] < abs(inner)]
            if closer:
                return min(closer)[1]
        return None

    def __str__(self) -> str:
        return "; ".join(f"{axis.extent} steps of {axis.strides} bytes" for axis in self.axes)


def elementwise_layout(shape: Shape, strides: Sequence[Strides]) -> Layout:
    """Loops that walk the last operand, an output, forwards through memory."""
    offsets = [0] * len(strides)
    axes = []
    for extent, steps in axes_of(shape, strides):
        if steps[-1] < 0:
            offsets = [offset + (extent - 1) * step for offset, step in zip(offsets, steps)]
            steps = tuple(-step for step in steps)
        axes.append(Axis(extent, steps))
    axes.sort(key=lambda axis: -axis.strides[-1])
    return Layout(merged(axes, len(strides)), tuple(offsets))
