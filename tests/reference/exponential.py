"""Exponentials."""

import numpy as np
from mpmath import mp

from tests.reference.neighbours import around
from tests.reference.table import reference


def binade_points(precision, top):
    """The base-2 logarithms at which a reduction steps, 1 is lost, or the float range ends."""
    centres = [0, 2, precision // 2, precision, top - 2, top, top + precision - 1]
    sizes = np.add.outer(centres, [-1, -0.5, 0, 0.5, 1, 1.5]).ravel()
    return np.concatenate([sizes, -sizes])


def natural_points(precision, top):
    points = binade_points(precision, top) * np.log(2)
    return np.concatenate([points, np.floor(points)])


def in_range(function):
    """mpmath is slow on huge arguments, whose results are not in doubt."""
    return lambda x: function(x) if abs(x) < 1100 else None


def _sigmoid(x):
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-abs(x)))


_HARD = around(natural_points, reach=1)
reference("exp", "f", np.exp, in_range(mp.exp), hard=_HARD)
reference("exp2", "f", np.exp2, in_range(lambda x: mp.power(2, x)), hard=around(binade_points))
reference("expm1", "f", np.expm1, in_range(mp.expm1), hard=_HARD)
reference("sigmoid", "f", _sigmoid, in_range(lambda x: 1 / (1 + mp.exp(-x))), hard=_HARD)
