"""Angles."""

from __future__ import annotations

import math

from ...dtypes import DType
from ...expr import Value, fma, rint, sqrt
from ...maths.inverse_trigonometric import arctan
from ..philox import Words
from .base import Draw, from_blocks
from .elementary import at_least, at_most, quick_exp
from .rejection import first_accepted
from .variates import direction, halves, midpoint


def _wrapped(angle: Value) -> Value:
    rest = fma(rint(angle * (1 / math.tau)), -math.tau, angle)
    return at_most(at_least(rest, -math.pi), math.pi)


def _von_mises(draw: Draw, dtype: DType, mu: Value, kappa: Value) -> Value:
    # Best and Fisher's wrapped Cauchy envelope, in terms of t = tan(angle / 2), where nothing
    # cancels: t is `spread` times a Cauchy value, and c = kappa (r - cos angle) starts at `least`.
    least = 0.5 + 0.25 / (sqrt(fma(kappa, kappa, 0.25)) + kappa)
    spread = sqrt(0.5 * least) / sqrt(fma(least, 0.5, kappa))

    def trial(block: Words) -> tuple[Value, Value]:
        first, second = halves(block, dtype)
        cosine, sine = direction(first | 1, dtype)
        t = spread * sine / cosine
        c = least + 2 * (kappa * t) * t / fma(t, t, 1)
        return t, (c < math.inf) & (midpoint(second, dtype) > c * quick_exp(1 - c))

    return _wrapped(fma(arctan(first_accepted(draw, trial, dtype)), 2, _wrapped(mu)))


VON_MISES = from_blocks(_von_mises)
