"""`convolve` and `correlate`. Under `gm.reproducible()` they are matrix products.

Neither sequence is padded with zeros that reach a result: times an infinity they would give NaN.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..array.views import restrided
from ..creation import arange, empty, zeros
from ..fused import ufunc
from ..graph.schedules import scheduled
from .handover import computing, in_scope, route
from .operands import as_type, shared_type, together, type_of

_MODES = ("valid", "same", "full")
_MOST_MASKED = 32
"""The side of a triangle of products that is computed as a square, with half of it left out."""

route(computing, np.convolve, np.correlate, operands=2)


@in_scope(np.convolve, traces=True)
def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    a, v = _sequences("convolve", *(np.atleast_1d(x) for x in together("convolve", a, v)))
    if len(v) > len(a):
        a, v = v, a
    return _correlation(a, v[::-1], _mode("convolve", mode))


@in_scope(np.correlate, traces=True)
def correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    a, v = _sequences("correlate", *together("correlate", a, v))
    v, mode = v.conj() if type_of(v).kind == "c" else v, _mode("correlate", mode)
    return _correlation(v, a, mode)[::-1].copy() if len(v) > len(a) else _correlation(a, v, mode)


def _sequences(name: str, a: Any, v: Any) -> tuple[Any, Any]:
    if a.ndim != 1 or v.ndim != 1 or not a.size or not v.size:
        raise ValueError(f"{name} takes two vectors that are not empty; got {a.shape}, {v.shape}")
    return a, v


def _mode(name: str, mode: Any) -> str:
    if not isinstance(mode, str | int | np.integer):
        raise TypeError(f"{name}: mode must be a string; got {type(mode).__name__}")
    if mode not in (*_MODES, *range(3)):
        raise ValueError(f"{name}: mode must be one of {', '.join(_MODES)}; got {mode!r}")
    return mode if isinstance(mode, str) else _MODES[mode]


@scheduled
def _correlation(a: Any, v: Any, mode: str) -> Any:
    """Each window of `a` times `v`, which is no longer. Those of the ends may be cut short."""
    dtype, count = shared_type([a, v]), len(v)
    a, v = as_type(a, dtype), as_type(v, dtype)
    windows = _windows(a, count)
    ends = {"valid": (0, 0), "same": (count // 2, (count - 1) // 2), "full": (count - 1,) * 2}
    before, after = ends[mode]
    if not before:
        return windows @ v
    stop = before + len(windows)
    result = empty(stop + after, dtype, device=a.device)
    np.matmul(windows, v, out=result[before:stop])  # type: ignore[call-overload]
    sums = _ends(a, v)
    result[:before], result[stop:] = sums[0, count - 1 - before :], sums[1, ::-1][:after]
    return result


def _ends(a: Array, v: Array) -> Any:
    """A row for each end, from the outermost result: it has one product, the next two, and so on.

    The products form a triangle, which is two triangles of half the size and a square. The squares
    of one size are a matrix product, and are added from the smallest to the largest.
    """
    rows, length = 2, len(v) - 1
    levels = ((length - 1) // _MOST_MASKED).bit_length()
    side = -(-length >> levels)
    size, dtype = side << levels, type_of(a).working
    padded: Any = zeros((rows, size + side + size), dtype, device=a.device)
    # The elements go inwards from the right, so that each square takes its own as they lie.
    x, taps = padded[:, :size], padded[:, size:]
    x[0, -length:], x[1, -length:] = a[length - 1 :: -1], a[-length:]
    taps[0, side : side + length], taps[1, side : side + length] = v[:0:-1], v[:-1]
    shifted = _windows(taps[:, 1 : 2 * side], side)[:, None, :, ::-1]
    index: Any = arange(side, device=a.device)
    terms = _product_within(index, index[:, None], x[:, ::-1].reshape(rows, -1, 1, side), shifted)
    sums = terms.sum(-1, dtype).reshape(rows, size)
    for half in (side << level for level in range(levels)):
        square = _windows(taps[:, side + 1 : side + 2 * half], half)
        later = sums.reshape(rows, -1, 2, half)[:, ::-1, 1]
        later += x.reshape(rows, -1, 2, half)[:, :, 1] @ square
    return sums[:, :length]


@ufunc
def _product_within(index: Any, last: Any, x: Any, y: Any) -> Any:
    return np.where(index <= last, x * y, False)


def _windows(x: Array, count: int) -> Any:
    """`sliding_window_view` along the last axis, in a tenth of its time."""
    (*outer, length), strides = x.shape, x.strides
    return restrided(x, (*outer, length - count + 1, count), (*strides, strides[-1]), readonly=True)
