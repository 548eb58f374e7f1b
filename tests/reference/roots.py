"""The cube root and the hypotenuse."""

import numpy as np
from mpmath import mp

from tests import floats
from tests.reference.table import reference


def hard_sides(row, rng):
    """Sides of like length, at every scale and crowded where their squares leave the range."""
    precision, top = floats.FORMATS[row.input_types[0].name]
    centres = np.repeat([-top, -top / 2, (precision - top) / 2, top / 2, top - 3], 100)
    anywhere = rng.uniform(-top - precision, top, 500)
    x = np.exp2(np.concatenate([centres + rng.uniform(-4, 4, len(centres)), anywhere]))
    return [x, x * rng.uniform(-1, 1, len(x))]


def hard_cubes(row, rng):
    """Powers of two, and the smallest numbers."""
    precision, top = floats.FORMATS[row.input_types[0].name]
    smallest = rng.uniform(2 - top - precision, 2 * precision - top, 300)
    return [np.exp2(np.concatenate([np.arange(2 - top - precision, top + 1), smallest]))]


reference("hypot", "f", np.hypot, mp.hypot, hard=hard_sides)
reference("cbrt", "f", np.cbrt, lambda x: mp.sign(x) * mp.cbrt(abs(x)), hard=hard_cubes)
