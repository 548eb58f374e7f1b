"""Whole quotients and remainders: NumPy's, but by exact arithmetic where it may be out."""

import math
from fractions import Fraction

import numpy as np

from tests import floats, samples
from tests.reference.table import reference


def _floor_divide(x, y):
    quotients = np.floor_divide(x, y)
    if x.dtype.kind == "f":
        # Beyond this range, the floor moves a quotient too little to change how it rounds.
        for i in np.flatnonzero((abs(quotients) > 2.0**50) & (abs(quotients) < 2.0**120)):
            quotients[i] = float(math.floor(Fraction(x[i]) / Fraction(y[i])))
    return quotients


def _near_whole_quotients(row, rng):
    """Quotients of up to twice the precision that are nearly whole, at ordinary and tiny scales."""
    name = row.input_types[0].name
    if name not in floats.FLOATS:
        return [np.zeros(0)] * 2
    precision, top = floats.FORMATS[name]
    y = floats.widen(samples.ordinary(rng, name, 3000))
    y = floats.widen(floats.narrow(np.concatenate([y, y * 2.0 ** (-top - 3)]), name))
    whole = np.floor(np.exp2(rng.uniform(0, 2 * precision + 2, len(y))))
    x = floats.widen(floats.narrow(y * whole * rng.choice([-1, 1], len(y)), name))
    return [x + rng.integers(-1, 2, len(y)) * floats.last_place(x, name), y]


def _with_common_factors(row, rng):
    name = row.input_types[0].name
    limit = math.isqrt(np.iinfo(name).max)
    x, y, factor = (samples.ordinary(rng, name, 2000, -limit, limit) for _ in range(3))
    return [x * factor, y * factor]


for name, truth in {
    "floor_divide": _floor_divide,
    "remainder": np.remainder,
    "divmod": lambda x, y: (_floor_divide(x, y), np.remainder(x, y)),
    "fmod": np.fmod,
}.items():
    reference(name, "iuf", truth, hard=_near_whole_quotients)

reference("gcd", "iu", np.gcd, hard=_with_common_factors)
reference("lcm", "iu", np.lcm, hard=_with_common_factors)
