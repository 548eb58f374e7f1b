"""Rearrangements of a matrix whose rows are the frames of a signal."""

from __future__ import annotations

from typing import Any

from ..array.views import restrided
from ..creation import empty
from .arguments import at_least, like, matrix


def expand_frames(a: Any, context: int) -> Any:
    """Row i joins rows i - context to i + context, earliest first. The edge rows repeat."""
    frames = matrix("expand_frames", a)
    context = at_least("expand_frames", "context", context, 0)
    m, n = frames.shape
    shape = (m, n * (2 * context + 1))
    if not frames.size:
        return like(empty(shape, frames.dtype, device=frames.device), a)
    padded = empty((m + 2 * context, n), frames.dtype, device=frames.device)
    padded[:context] = frames[0]
    padded[context : context + m] = frames
    padded[context + m :] = frames[-1]
    # Each row of the result lies whole in `padded`, one frame after the row before it.
    windows = restrided(padded, shape, (n * padded.itemsize, padded.itemsize))
    return like(windows.copy(), a)


def rearrange_frames(a: Any, step: int) -> Any:
    """Interleave the `step` equal parts of each row: their first values, their second, and on."""
    frames = matrix("rearrange_frames", a)
    step = at_least("rearrange_frames", "step", step, 1)
    m, n = frames.shape
    if n % step:
        raise ValueError(f"rearrange_frames: step {step} does not divide the {n} columns")
    return like(frames.reshape(m, step, n // step).transpose(0, 2, 1).copy().reshape(m, n), a)
