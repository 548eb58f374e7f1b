"""Functions that shift and repeat an array, as assignments to a new one. So they fuse."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..array import Array, asarray
from ..array.conversion import assign
from ..array.registry import implements
from ..array.views import indexed
from ..creation import empty
from .making import empty_like
from .operands import setting

COPYING_MODES = {
    "constant": {"constant_values"},
    "empty": set(),
    "edge": set(),
    "wrap": set(),
    "reflect": {"reflect_type"},
    "symmetric": {"reflect_type"},
}
"""The modes of `pad` that only copy, and the keywords of each."""


@implements(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    a = asarray(a)
    if axis is None and a.ndim != 1:
        return roll(a.ravel(), shift, 0).reshape(a.shape)
    totals, result = [0] * a.ndim, empty_like(a)
    if type(shift) is int and (axis is None or type(axis) is int):
        totals[normalize_axis_index(axis or 0, a.ndim)] = shift
    else:
        axes = normalize_axis_tuple(0 if axis is None else axis, a.ndim, allow_duplicate=True)
        if np.ndim(shifts := setting(shift)) > 1:
            raise ValueError("roll: shift and axis must be scalars or 1-D sequences")
        for step, number in np.broadcast(shifts, axes):
            totals[number] += int(step)
    moves: list[tuple[Any, Any]] = [((), ())]
    for step, extent in zip(totals, a.shape):
        k = step % (extent or 1)
        sides = [(slice(k, None), slice(-k or None)), (slice(k), slice(-k, None))][: 1 + bool(k)]
        moves = [((*to, new), (*source, old)) for to, source in moves for new, old in sides]
    for to, source in moves:
        assign(indexed(result, to), indexed(a, source))
    return result


def _centred(sign: int, x: Any, axes: Any = None) -> Any:
    x = asarray(x)
    listed = normalize_axis_tuple(range(x.ndim) if axes is None else axes, x.ndim, None, True)
    return roll(x, [sign * (x.shape[axis] // 2) for axis in listed], listed)


implements(np.fft.fftshift)(partial(_centred, 1))
implements(np.fft.ifftshift)(partial(_centred, -1))


@implements(np.tile)
def tile(A: Any, reps: Any) -> Any:
    a, counts = asarray(A), np.atleast_1d(setting(reps)).tolist()
    ndim = max(a.ndim, len(counts))
    counts = [1] * (ndim - len(counts)) + list(map(operator.index, counts))
    return repeated(a[(None,) * (ndim - a.ndim) + (...,)], counts, each=False)


def repeated(a: Array, counts: list[int], *, each: bool) -> Any:
    """`a`, so many times along each axis: `each` element in turn, or else the whole."""
    step = -1 if each else 1
    split = [n for pair in zip(counts, a.shape) for n in pair[::step]]
    result = empty([n * count for n, count in zip(a.shape, counts)], a.dtype, device=a.device)
    if result.size:
        result.reshape(split)[...] = a[(None, slice(None))[::step] * a.ndim + (...,)]
    return result


def copied_pad(array: Array, widths: Any, mode: str, values: Any) -> Any:
    """`widths` has a pair for each axis, and so has `values`."""
    shape = [before + n + after for n, (before, after) in zip(array.shape, widths)]
    order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
    result: Any = empty(shape, array.dtype, order, device=array.device)
    inside = [slice(before, before + n) for n, (before, _) in zip(array.shape, widths)]
    result[(*inside, ...)] = array
    for axis, (n, (before, after)) in enumerate(
        zip(array.shape, widths) if mode != "empty" else ()
    ):
        # The later axes are padded afterwards, and so give the corners.
        lines = np.moveaxis(
            result[(*[slice(None)] * axis, slice(None), *inside[axis + 1 :])], axis, 0
        )
        original = lines[before : before + n]
        for side, (margin, source) in enumerate(
            ((lines[:before][::-1], original[::-1]), (lines[before + n :], original))
        ):
            if mode == "constant":
                margin[...] = values[axis][side]
            elif mode == "edge" or n == 1:
                margin[...] = source[-1:]
            else:
                for start, piece in _pieces(source, mode, (before, after)[side]):
                    margin[start : start + len(piece)] = piece
    return result


def _pieces(source: Any, mode: str, width: int) -> Iterator[tuple[int, Any]]:
    """What follows `source`, in views of it, and where each starts."""
    turns = {
        "wrap": (source, source),
        "symmetric": (source[::-1], source),
        "reflect": (source[-2::-1], source[1:]),
    }[mode]
    for turn, start in enumerate(range(0, width, len(turns[0])) if width else ()):
        yield start, turns[turn % 2][: width - start]
