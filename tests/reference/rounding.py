"""Rounding to whole numbers."""

import numpy as np

from tests import floats
from tests.reference.table import reference


def _beside_halves(row, rng):
    """Whole numbers and halves of every length, and the floats on either side of them."""
    name = row.input_types[0].part.name
    if name not in floats.FLOATS:
        return [np.zeros(0)]
    halves = np.floor(np.exp2(rng.uniform(0, floats.FORMATS[name][0] + 2, 2000))) / 2
    gap = floats.last_place(halves, name)
    points = np.concatenate([halves - gap, halves - gap / 2, halves, halves + gap])
    return [np.concatenate([points, -points])]


def _half_away(x):
    fraction, whole = np.modf(x)
    return np.where(abs(fraction) >= 0.5, whole + np.sign(x), whole)


for name in ("floor", "ceil", "trunc"):
    reference(name, "biuf", getattr(np, name), hard=_beside_halves)

reference("rint", "fc", np.rint, hard=_beside_halves)
reference("round", "f", _half_away, hard=_beside_halves)
reference("modf", "f", np.modf, hard=_beside_halves)
