"""Hyperbolic functions and their inverses."""

import numpy as np
from mpmath import mp

from tests.reference.neighbours import around
from tests.reference.table import reference

reference(
    "tanh",
    "f",
    np.tanh,
    lambda x: mp.tanh(x) if abs(x) < 1000 else None,
    hard=around(lambda precision, top: (np.arange(precision + 4) + 0.5) * np.log(2) / 2),
)
