"""The error function and its complement."""

import numpy as np
from mpmath import mp
from scipy import special

from tests.reference.table import reference


def around(*points, count=300):
    """Samples on both sides of each point, at every distance down to the last place."""

    def hard(row, rng):
        shape = (count, len(points))
        distances = np.exp2(rng.uniform(-row.input_types[0].precision, -2, shape))
        return [np.append(points, points * (1 + rng.choice([-1, 1], shape) * distances))]

    return hard


def true_erfc(x):
    return mp.erfc(x) if abs(x) < 30 else None


# The change of formula, and where each type's results reach 1, turn subnormal and reach 0.
reference("erf", "f", special.erf, mp.erf, hard=around(0.875, -0.875, 3.92, 5.92))
reference("erfc", "f", special.erfc, true_erfc, hard=around(0.477, 9.2, 10.06, 26.55, 27.22))
