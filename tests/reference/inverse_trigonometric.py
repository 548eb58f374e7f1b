"""Inverse trigonometric functions."""

import numpy as np
from mpmath import mp

from tests import floats
from tests.reference.table import reference


def around(centres, row, rng, count=40):
    """Both signs of points at every small distance from each of `centres`."""
    precision, _ = floats.FORMATS[row.input_types[0].name]
    shape = (len(centres), count)
    offsets = rng.choice([-1, 1], shape) * np.exp2(rng.uniform(-precision - 1, -3, shape))
    return (np.array(centres)[:, None] * (1 + offsets) * rng.choice([-1, 1], shape)).ravel()


def hard_sines(row, rng):
    """The change of method, the ends, and where a result changes binade."""
    return [around([0.5, 1, np.sin(0.5), np.sin(1), np.cos(0.5), np.cos(1)], row, rng)]


def hard_slopes(row, rng):
    return [around([0.5, 1, 2, np.tan(0.5), np.tan(1)], row, rng)]


def hard_points(row, rng):
    """Hard slopes at every distance from the origin, and slopes that underflow."""
    precision, top = floats.FORMATS[row.input_types[0].name]
    tiny = np.exp2(rng.uniform(-top - precision, precision - top, 400))
    slopes = np.concatenate([around([0.5, 1, 2, np.tan(0.5)], row, rng, 150), tiny])
    x = np.exp2(rng.uniform(-top - precision, top - 1, len(slopes)))
    return [slopes * x, x * rng.choice([-1, 1], len(x))]


def within_one(function):
    return lambda x: function(x) if abs(x) <= 1 else None


reference("arcsin", "f", np.arcsin, within_one(mp.asin), hard=hard_sines)
reference("arccos", "f", np.arccos, within_one(mp.acos), hard=hard_sines)
reference("arctan", "f", np.arctan, mp.atan, hard=hard_slopes)
# mpmath has no signed zero.
reference("arctan2", "f", np.arctan2, lambda y, x: mp.atan2(y, x) if y else None, hard=hard_points)
