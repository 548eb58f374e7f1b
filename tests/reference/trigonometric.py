"""Trigonometric functions."""

import functools

import numpy as np
from mpmath import mp

from tests import floats
from tests.reference.table import reference


@functools.cache
def nearest_to_right_angles(name):
    """For each exponent, floats of the type `name` that come nearest to a multiple of pi / 2.

    m * 2**e is near one when m is the denominator of a convergent of 2**e * 2 / pi.
    """
    precision, top = floats.FORMATS[name]
    places = 4 * precision
    found = []
    for exponent in range(1 - precision, top + 2 - precision):
        with mp.workprec(top + 2 * places):
            a, b = 2**places, int(mp.ldexp(2 / mp.pi, exponent + places)) % 2**places
        earlier, best = 0, 1
        while b and (following := a // b * best + earlier) < 2**precision:
            a, b, earlier, best = b, a % b, best, following
        found.append(np.ldexp(float(best), exponent))
    return np.array(found)


def hard_angles(row, rng):
    """Where a reduction cancels most, where the quadrant changes, and where the method does."""
    name = row.input_types[0].name
    precision, _ = floats.FORMATS[name]
    eighths = np.concatenate([np.arange(1, 65), np.rint(np.exp2(rng.uniform(6, precision, 200)))])
    edges = np.outer(np.exp2([17, 39]), 1 + np.arange(-2, 3) * 2.0**-precision).ravel()
    reported = [52000.0, 3e15, 1e300]
    points = np.concatenate([nearest_to_right_angles(name), eighths * np.pi / 4, edges, reported])
    return [points * rng.choice([-1, 1], len(points))]


reference("sin", "f", np.sin, mp.sin, hard=hard_angles)
reference("cos", "f", np.cos, mp.cos, hard=hard_angles)
reference("tan", "f", np.tan, mp.tan, hard=hard_angles)
reference("deg2rad", "f", np.deg2rad, lambda x: x * mp.pi / 180)
reference("rad2deg", "f", np.rad2deg, lambda x: x / mp.pi * 180)
