"""Sums of numbers that are held as their logarithms."""

import numpy as np
from mpmath import mp

from tests.reference.table import reference


def _largest(*values):
    """An infinite operand does not count, or it would excuse any result."""
    return np.max([np.where(np.isfinite(x), abs(x), 0) for x in values], axis=0)


def _declare(name, base):
    def true(x, y):
        gap = min(abs(mp.mpf(x) - y), 2000)
        return max(x, y) + mp.log1p(mp.power(base, -gap)) / mp.log(base)

    def hard(row, rng):
        """Pairs whose result is near 0, so that its two terms cancel."""
        share = rng.uniform(0, 1, 400)
        return [np.log(p) / np.log(float(base)) for p in (share, 1 - share)]

    reference(name, "f", getattr(np, name), true, scale=_largest, hard=hard)


_declare("logaddexp", mp.e)
_declare("logaddexp2", 2)
