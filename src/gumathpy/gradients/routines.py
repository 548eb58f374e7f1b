"""The rules for routines that are one step, other than those of `np.linalg`."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from ..array import asarray
from ..creation import arange
from ..graph.deferring import moved
from ..numpy import convolution
from .backward import through
from .steps import times, widened
from .tape import Pairs, rule_for

rule_for(moved)(lambda g, y, x, device: [(x, g)])


def _moving(function: Any, g: Any, y: Any, a: Any, **settings: Any) -> Pairs:
    """For a function that only moves elements, and fills with zeros: it can move their numbers."""
    numbers = function(arange(1, a.size + 1, device=g.device).reshape(a.shape), **settings)
    part = np.zeros_like(g, shape=a.size + 1)
    np.add.at(part, numbers, g)
    return [(a, part[1:].reshape(a.shape))]


rule_for(np.resize)(partial(_moving, np.resize))
rule_for(np.diagflat)(partial(_moving, np.diagflat))


@rule_for(np.partition)
def _partition(g: Any, y: Any, a: Any, axis: int = -1, **settings: Any) -> Pairs:
    return [(a, unsorted(np.take_along_axis(g, np.argsort(y, axis), axis), a, axis))]


def unsorted(g: Any, a: Any, axis: int) -> Any:
    """From the cotangent of `a`, sorted stably, to that of `a`."""
    part = np.empty_like(g, order="C")
    np.put_along_axis(part, np.argsort(a, axis), g, axis)
    return part


@rule_for(np.sinc)
def _sinc(g: Any, y: Any, x: Any) -> Pairs:
    """The slope (cos(pi x) - sinc(x)) / x cancels near 0, where Taylor's series takes over."""
    z = widened(x)
    whole, angle, series = np.rint(z), np.pi * z, 0
    for n in range(23, 1, -2):
        series = (n - 1) / math.factorial(n) - angle * angle * series
    cosine = np.where(whole % 2 == 0, 1, -1).astype(z.dtype) * np.cos(np.pi * (z - whole))
    far = np.where(np.isinf(z), 0, (cosine - np.sinc(z)) / z)
    return [(x, times(widened(g), np.where(abs(z) < 0.5, -np.pi * angle * series, far)))]


def _sliding(function: Any, g: Any, y: Any, a: Any, v: Any, *mode: Any, **named: Any) -> Pairs:
    operands = [widened(asarray(x, device=g.device)) for x in (a, v)]
    wanted = [x.dtype.kind == "f" for x in operands]
    parts = through(lambda *x: [function(*x, *mode, **named)], operands, wanted, g)
    return list(zip((a, v), parts))


rule_for(np.convolve)(partial(_sliding, convolution.convolve))
rule_for(np.correlate)(partial(_sliding, convolution.correlate))
