"""The derivatives that take more than a line. See `declare.derivative` for `f` and the operands."""

from __future__ import annotations

import math
from typing import Any


def share(f: Any, x: Any, wins: Any, ties: Any) -> Any:
    """1 where an operand wins and 1/2 where it ties, in the type of `x`."""
    return f.where(ties, 0.5, wins.astype(x.dtype))


def gaussian(f: Any, x: Any, rate: float = 1) -> Any:
    """e**(-rate x**2), for a rate that is a power of two. It makes up for rounding the square."""
    x = f.clip(x, -40, 40)
    square, high = x * x, f.rint(x * 64) * (1 / 64)
    lost = (high * high - square) + (x - high) * (x + high)
    return f.exp(-rate * square) * (1 - rate * lost)


def of_hypot(f: Any, x: Any, y: Any) -> Any:
    """Scaling first, so that the length neither overflows nor is subnormal."""
    size = f.maximum(abs(x), abs(y))
    _, exponent = f.frexp(size)
    x, y = (f.ldexp(f.ldexp(z, -(exponent // 2)), exponent // 2 - exponent) for z in (x, y))
    length = f.where(size == 0, math.inf, f.hypot(x, y))
    return x / length, y / length


def of_arctan2(f: Any, y: Any, x: Any) -> Any:
    length = f.hypot(x, y)
    length = f.where(length == 0, math.inf, length)
    return x / length / length, -y / length / length


def of_power(f: Any, x: Any, y: Any) -> Any:
    """The logarithm would magnify the rounding of y - 1, so that is made up for."""
    lower, log = y - 1, f.log(f.where((x == 0) & (y >= 0), 1, x))
    lost = f.times(y - (lower + 1), f.clip(log, -750, 750))
    return f.times(y, f.power(x, lower) * (1 + lost)), f.times(f.power(x, y), log)


def of_logaddexp(f: Any, x: Any, y: Any, log_of_base: float = 1) -> Any:
    gap = f.where(f.isinf(x) & (x == y), 0, x - y) * log_of_base
    return f.sigmoid(gap), f.sigmoid(-gap)
