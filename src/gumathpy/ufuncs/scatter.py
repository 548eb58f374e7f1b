"""`at`: updates of the elements that indices pick, with duplicates applied in order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..backends import device_for
from ..expr.reducer import LeftFold
from ..graph.transfers import readable
from ..interop.operands import as_memory
from ..plan.device import Memory
from ..plan.layout import Axis
from ..plan.reduction import Pieces, ReductionLayout, Steps, reduction_layout
from ..plan.shapes import Shape, Strides, broadcast_shape
from .indices import index_forms, select


def scatter(name: str, updater: LeftFold, target: Any, key: Any, values: Sequence[Any]) -> None:
    """Run `updater` on each element that `key` picks of `target`, and on `values`, broadcast."""
    _, form = array = as_memory(target)
    others = list(map(as_memory, values))
    device = device_for(name, [*index_forms(key), *(other for _, other in others)], [form])
    with device.indexing() as xp:
        shape, first, offsets, strides, _ = select(form, key, xp)
        for _, other in others:
            if broadcast_shape([shape, other.shape]) != shape:
                raise ValueError(
                    f"{name}: an operand of shape {other.shape} could not be broadcast "
                    f"to the selection's {shape}"
                )
        if 0 in shape:
            return
        others = [readable(*other, device, written=array) for other in others]
        picked = slice(first, first + offsets.ndim)
        steps = [other.strides_for(len(shape)) for _, other in others]
        sources = _offsets_of(xp, shape[picked], (steps or [strides])[0][picked])
        targets = offsets.reshape(-1)
        starts = xp.arange(targets.size)
        stops = starts + 1
        if not device.keeps_order:
            # A stable sort brings duplicates together. The first of each run takes all of it.
            order = xp.argsort(targets, kind="stable")
            targets, sources = targets[order], sources[order]
            is_first = xp.searchsorted(targets, targets, side="left") == starts
            stops = xp.where(is_first, xp.searchsorted(targets, targets, side="right"), starts)

    # The tables hold byte offsets, so the strides that they multiply are 1.
    block = reduction_layout(shape, [strides, *steps, strides], range(len(shape))[picked]).outer
    layout = ReductionLayout(block, (Axis(math.prod(shape[picked]), (0, *[1] * len(steps), 0)),))
    pieces = Pieces(targets.size, 1, (1, *[0] * len(steps), 1), listed=True)
    memories, forms = zip(array, *others, array)
    kernel = device.fold(updater, forms, layout, pieces, Steps(scattered=True))
    kernel.launch(*memories, starts, stops, sources, targets)


def _offsets_of(xp: Any, shape: Shape, strides: Strides) -> Memory:
    """The byte offset of each element of a strided array, in C order."""
    offsets = xp.zeros(1, np.int64)
    for extent, stride in zip(shape, strides):
        offsets = (offsets[:, None] + xp.arange(extent) * stride).reshape(-1)
    return offsets
