"""The transforms of `np.fft`: our own under `gm.reproducible()`, else NumPy's or CuPy's."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import Array, asarray
from ..fourier import transform
from ..graph.repeating import warn
from .handover import Function, computing, in_scope, narrowed, route
from .operands import deliver

fft = np.fft


def _of_reals(function: Function, operands: Any, /, **settings: Any) -> Any:
    """CuPy would drop an imaginary part."""
    return computing(function, [_real(function.__name__, *operands)], floats=True, **settings)


def _to_reals(function: Function, operands: Any, /, **settings: Any) -> Any:
    """NumPy reads a first term even where there is none."""
    result = computing(function, operands, floats=True, **settings)
    return result if np.size(operands[0]) else np.zeros_like(result)


route(_of_reals, fft.rfft, fft.rfft2, fft.rfftn, fft.ihfft)
route(_to_reals, fft.irfft, fft.irfft2, fft.irfftn, fft.hfft)
route(partial(computing, floats=True), fft.fft, fft.fft2, fft.fftn, fft.ifft, fft.ifft2, fft.ifftn)


def _real(name: str, a: Any) -> Array:
    if (x := asarray(a))._form.dtype.kind == "c":
        raise TypeError(f"{name} takes real numbers; got {x.dtype}")
    return x


def _along(name: str, x: Array, n: Any, axis: int, norm: Any, real: bool, inverse: bool) -> Array:
    if n is None:
        n = 2 * (x.shape[axis] - 1) if real and inverse else x.shape[axis]
    if (n := operator.index(n)) < 1:
        raise ValueError(f"{name} takes at least one point; got {n}")
    if norm is None or norm in ("backward", "forward"):
        power = float((norm == "forward") != inverse)
    elif norm == "ortho":
        power = 0.5
    else:
        raise ValueError(f'{name}: norm is "backward", "ortho" or "forward"; got {norm!r}')
    return transform(x, n, normalize_axis_index(axis, x.ndim), real, inverse, power)


def _delivered(name: str, y: Array, x: Array, out: Any) -> Any:
    """16-bit types are transformed in float32, and rounded once."""
    dtype = x._form.dtype
    if dtype.part.is_narrow:
        y = narrowed(y, dtype.working, dtype)
    return y if out is None else deliver(name, y, out)


def _one_axis(
    name: str,
    real: bool,
    inverse: bool,
    a: Any,
    n: Any = None,
    axis: int = -1,
    norm: Any = None,
    out: Any = None,
) -> Any:
    x = _real(name, a) if real and not inverse else asarray(a)
    return _delivered(name, _along(name, x, n, axis, norm, real, inverse), x, out)


def _several_axes(
    name: str,
    real: bool,
    inverse: bool,
    a: Any,
    s: Any = None,
    axes: Any = None,
    norm: Any = None,
    out: Any = None,
) -> Any:
    """The real transform is along the last of `axes`: first of all, or last for the inverse."""
    y = x = _real(name, a) if real and not inverse else asarray(a)
    steps = [(n, axis, False) for n, axis in _lengths_and_axes(name, x, s, axes)]
    if real:
        if not steps:
            raise IndexError(f"{name} takes at least one axis")
        steps[-1] = (*steps[-1][:2], True)
    for n, axis, is_real in steps if real and inverse else reversed(steps):
        y = _along(name, y, n, axis, norm, is_real, inverse)
    return _delivered(name, y, x, out)


def _two_axes(
    name: str,
    real: bool,
    inverse: bool,
    a: Any,
    s: Any = None,
    axes: Any = (-2, -1),
    norm: Any = None,
    out: Any = None,
) -> Any:
    return _several_axes(name, real, inverse, a, s, axes, norm, out)


def _lengths_and_axes(name: str, x: Array, s: Any, axes: Any) -> list[tuple[int | None, int]]:
    if s is None:
        axes = list(range(x.ndim) if axes is None else axes)
        return [(x.shape[axis], axis) for axis in axes[:-1]] + [(None, axis) for axis in axes[-1:]]
    s = list(s)
    if axes is None or any(n is None for n in s):
        message = f"{name}: NumPy 2 deprecates s= without axes=, and None in s="
        warn(message, DeprecationWarning, stacklevel=4)
    axes = range(-len(s), 0) if axes is None else axes
    if len(s) != len(axes):
        raise ValueError(f"{name}: s= and axes= must be equally long; got {s} and {axes}")
    return [(x.shape[axis] if n == -1 else n, axis) for n, axis in zip(s, axes)]


for _name, _is_real, _is_inverse in (
    ("fft", False, False),
    ("ifft", False, True),
    ("rfft", True, False),
    ("irfft", True, True),
):
    for _suffix, _ours in (("", _one_axis), ("2", _two_axes), ("n", _several_axes)):
        _theirs = getattr(fft, _name + _suffix)
        in_scope(_theirs)(partial(_ours, _theirs.__name__, _is_real, _is_inverse))


def _opposite(norm: Any) -> Any:
    return {None: "forward", "backward": "forward", "forward": "backward"}.get(norm, norm)


@in_scope(fft.hfft)
def hfft(a: Any, n: Any = None, axis: int = -1, norm: Any = None, out: Any = None) -> Any:
    return _one_axis("hfft", True, True, asarray(a).conj(), n, axis, _opposite(norm), out)


@in_scope(fft.ihfft)
def ihfft(a: Any, n: Any = None, axis: int = -1, norm: Any = None, out: Any = None) -> Any:
    y = _one_axis("ihfft", True, False, a, n, axis, _opposite(norm))
    return deliver("ihfft", y.conj(), out)
