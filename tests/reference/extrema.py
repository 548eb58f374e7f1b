"""NumPy's extrema, with its arbitrary choice between equal numbers settled: -0 is below +0."""

import numpy as np

from tests.reference.table import reference


def _negative_zeros(x):
    """Ranks equal numbers: the higher, the lower the number."""
    return 2 * np.signbit(x.real) + np.signbit(x.imag)


def _settled(extremum, prefers):
    def choose(x, y):
        tie = np.where(prefers(_negative_zeros(x), _negative_zeros(y)), x, y)
        return np.where(x == y, tie, extremum(x, y))

    return choose


maximum, minimum = _settled(np.maximum, np.less), _settled(np.minimum, np.greater)

reference("maximum", "biufc", maximum)
reference("minimum", "biufc", minimum)
reference("fmax", "biufc", _settled(np.fmax, np.less))
reference("fmin", "biufc", _settled(np.fmin, np.greater))
reference("clip", "biufc", lambda x, low, high: minimum(maximum(x, low), high))
