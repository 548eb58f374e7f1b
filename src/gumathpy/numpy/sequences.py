"""Evenly spaced and geometric sequences, the frequencies of a transform, and windows."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..array import asarray
from ..array.registry import implements
from ..creation import arange, linspace, ones
from ..dtypes import FLOAT64, as_dtype, common_type
from ..forks import fork_lock
from ..fused import ufunc
from .describing import result_type
from .operands import as_operand, as_type, move_axes, place_of, require, weak_or_array


@implements(np.linspace)
def evenly(start: Any, stop: Any, *arguments: Any, device: Any = None, **keywords: Any) -> Any:
    device = device or place_of("linspace", start, stop)
    return linspace(start, stop, *arguments, device=device, **keywords)


@implements(np.logspace)
def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    device = device or place_of("logspace", start, stop, base)
    given = list(map(weak_or_array, (start, stop, base)))
    own = as_dtype(result_type(*given, 1.0))
    wide = common_type(own, FLOAT64)
    start, stop, base = np.broadcast_arrays(*(as_type(x, wide).to_device(device) for x in given))
    powers = np.power(base, linspace(start, stop, num, endpoint))
    return move_axes(asarray(powers, own if dtype is None else dtype), 0, axis)


@ufunc
def _geometric(index: Any, start: Any, stop: Any, exponent: Any, turn: Any, last: Any) -> Any:
    return np.where(index == 0, start, np.where(index == last, stop, 10.0**exponent * turn))


@implements(np.geomspace)
def geomspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    device = device or place_of("geomspace", start, stop)
    ends = [as_operand(x).to_device(device) for x in (start, stop)]
    wide = as_dtype(result_type(*ends, FLOAT64, *([] if dtype is None else [dtype])))
    start, stop = (as_type(x, wide) for x in ends)
    require(
        (start != 0) & (stop != 0),
        ValueError,
        "geomspace: a geometric sequence cannot include zero",
    )
    turn = np.sign(start)  # the logarithms are those of a sequence that starts on the positive axis
    exponents = linspace(np.log10(start / turn), np.log10(stop / turn), num, endpoint)
    index = arange(num, device=device).reshape(num, *[1] * (exponents.ndim - 1))
    values = _geometric(index, start, stop, exponents, turn, num - 1 if endpoint else -1)
    return move_axes(asarray(values, dtype), 0, axis)


def _frequencies(real: bool, n: int, d: Any = 1.0, device: Any = None, *, dtype: Any = None) -> Any:
    if not isinstance(n, int | np.integer) and not hasattr(n, "__index__"):
        raise ValueError(f"the length of a transform is an integer; got {n!r}")
    index: Any = arange((n := operator.index(n)) // 2 + 1 if real else n, device=device)
    if not real:
        index = np.where(index < (n + 1) // 2, index, index - n)
    return asarray(index * (1.0 / (float(n) * d)), dtype)


implements(np.fft.fftfreq, like=True)(partial(_frequencies, False))
implements(np.fft.rfftfreq, like=True)(partial(_frequencies, True))


def _window(shape: Callable[..., Any], M: Any, *settings: Any, device: str, **named: Any) -> Any:
    """`shape` at M points from -1 to 1."""
    if (M := float(M)) <= 1:
        return ones(int(M == 1), device=device)
    return shape(arange(1 - M, M, 2, float, device=device) / (M - 1), *settings, **named)


def _kaiser(x: Any, beta: Any) -> Any:
    """i0(y) / i0(beta), by the scaled function, which does not overflow."""
    with fork_lock:
        from .. import special

    beta = abs(as_type(beta, FLOAT64))
    y = beta * np.sqrt((1 - x) * (1 + x))
    return special.i0e(y) / special.i0e(beta) * np.exp(y - beta)


_SHAPES: dict[Any, Any] = {
    np.bartlett: lambda x: 1 - abs(x),
    np.blackman: lambda x: 0.42 + 0.5 * np.cos(np.pi * x) + 0.08 * np.cos(2 * np.pi * x),
    np.hamming: lambda x: 0.54 + 0.46 * np.cos(np.pi * x),
    np.hanning: lambda x: 0.5 + 0.5 * np.cos(np.pi * x),
    np.kaiser: _kaiser,
}
for _theirs, _shape in _SHAPES.items():
    implements(_theirs, like=True)(partial(_window, _shape))
