"""Logarithms."""

import numpy as np
from mpmath import mp

from tests.reference.neighbours import around
from tests.reference.table import reference


def _ends_of_intervals(precision, top):
    """Powers of two, and where the reduction moves from one to the next."""
    exponents = [2 - top - precision // 2, 1 - top, -precision, -2, -1, 0, 1, 2]
    exponents += [precision - 1, precision, precision + 1, top - 1, top]
    return np.ldexp([[1.0], [1.5]], exponents).ravel()


def _positive(function):
    return lambda x: function(x) if x > 0 else None


_HARD = around(_ends_of_intervals)
reference("log", "f", np.log, _positive(mp.log), hard=_HARD)
reference("log2", "f", np.log2, _positive(lambda x: mp.log(x, 2)), hard=_HARD)
reference("log10", "f", np.log10, _positive(mp.log10), hard=_HARD)
reference(
    "log1p",
    "f",
    np.log1p,
    lambda x: mp.log1p(x) if x > -1 else None,
    hard=around(lambda *limits: _ends_of_intervals(*limits) - 1),
)
