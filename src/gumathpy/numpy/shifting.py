"""Functions that shift and repeat an array, as assignments to a new one. So they fuse."""

from __future__ import annotations

import operator
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..array import Array, asarray
from ..array.conversion import assign
from ..array.registry import implements
from ..array.views import indexed
from ..creation import empty
from ..plan.buffers import Buffer
from ..plan.form import Form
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
_MOST_SLICED_AXES = 4
"""Each triples the pieces."""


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
    for to, place, start, part in _moves(result._form, a._form, *totals):
        assign(Array._at(result._buffer, to, place), Array._at(a._buffer, a._offset + start, part))
    return result


@lru_cache(maxsize=256)
def _moves(target: Form, source: Form, *shifts: int) -> list[tuple[int, Form, int, Form]]:
    """For each block of a roll, its offset and form in the target, and then in the source."""
    keys: list[tuple[Any, Any]] = [((), ())]
    for step, extent in zip(shifts, source.shape):
        k = step % (extent or 1)
        sides = [(slice(k, None), slice(-k or None)), (slice(k), slice(-k, None))][: 1 + bool(k)]
        keys = [((*to, new), (*start, old)) for to, start in keys for new, old in sides]
    after, before = (Array._at(Buffer(None, form), 0, form) for form in (target, source))
    views = [(indexed(after, to), indexed(before, start)) for to, start in keys]
    return [(new._offset, new._form, old._offset, old._form) for new, old in views]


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
    axes = [(n, *pair) for n, pair in zip(array.shape, widths)]
    if mode in ("constant", "empty"):
        inside = [slice(before, before + n) for n, before, _ in axes]
        result[(*inside, ...)] = array
        for axis, (n, before, _) in enumerate(axes if mode == "constant" else ()):
            for side, margin in enumerate((slice(before), slice(before + n, None))):
                # The later axes are padded afterwards, and so give the corners.
                result[(*[slice(None)] * axis, margin, *inside[axis + 1 :])] = values[axis][side]
    elif array.ndim <= _MOST_SLICED_AXES and all(max(pair) < n for n, *pair in axes):
        for pairs in product(*(_pieces(mode, *axis) for axis in axes)):
            result[(*(to for to, _ in pairs), ...)] = array[(*(source for _, source in pairs), ...)]
    elif result.size:
        result[...] = array[np.ix_(*(np.pad(np.arange(n), pair, mode) for n, *pair in axes))]  # type: ignore[call-overload]
    return result


def _pieces(mode: str, n: int, before: int, after: int) -> list[tuple[slice, slice]]:
    """Along one axis, each part of the result and what it copies. No margin is as long as n."""
    first, last = {
        "edge": (slice(1), slice(-1, None)),
        "wrap": (slice(-before, None), slice(after)),
        "symmetric": (slice(before - 1, None, -1), slice(-1, -1 - after, -1)),
        "reflect": (slice(before, 0, -1), slice(-2, -2 - after, -1)),
    }[mode]
    margins = [(slice(before), first)] * bool(before), [(slice(-after, None), last)] * bool(after)
    return [(slice(before, before + n), slice(None)), *margins[0], *margins[1]]
