"""Inverse trigonometric and hyperbolic functions of complex numbers.

The definitions are used as they stand, with bits enough for what cancels in them.
"""

import numpy as np
from mpmath import mp

from tests.reference.complex_arithmetic import join, neither
from tests.reference.complex_functions import (
    COUNT,
    EXACT,
    on_circle,
    random_signs,
    small,
    turned,
    with_circular_kin,
)
from tests.reference.table import reference


def _near_branch_points(row, rng):
    """Points beside 1 and -1, along the real axis, and on the unit circle."""
    one = random_signs(rng)
    pairs = [
        (one, small(row, rng)),
        (one + small(row, rng), small(row, rng)),
        (rng.uniform(-3, 3, COUNT), small(row, rng)),
        (rng.uniform(-3, 3, COUNT), 0.0 * one),
    ]
    return [np.concatenate([*(join(*pair) for pair in pairs), *on_circle(row, rng)])]


def _ellipse(z):
    """(sqrt(a**2 - x**2), arccosh a), where a is the mean distance from z to 1 and -1."""
    with mp.workprec(EXACT):
        x, y = abs(mp.mpf(z.real)), mp.mpf(z.imag)
        a = (mp.sqrt((x + 1) ** 2 + y * y) + mp.sqrt((x - 1) ** 2 + y * y)) / 2
        past_x, past_one = a - x, a - 1
    return mp.sqrt(past_x * (a + x)), mp.log1p(past_one + mp.sqrt(past_one * (a + 1)))


def _arccosh(z):
    """C17 gives 0 + NaN i the imaginary part pi / 2. Builds of NumPy on C99's rule give NaN."""
    return np.where((z.real == 0) & np.isnan(z.imag), complex(np.nan, np.pi / 2), np.arccosh(z))


def _with_sign(size, sign):
    return -size if np.signbit(sign) else size


def _true_arcsin(z):
    adjacent, height = _ellipse(z)
    return mp.mpc(mp.atan2(z.real, adjacent), _with_sign(height, z.imag))


def _true_arccos(z):
    adjacent, height = _ellipse(z)
    return mp.mpc(mp.atan2(adjacent, z.real), _with_sign(-height, z.imag))


def _true_arctanh(z):
    """(log(1 + z) - log(1 - z)) / 2, as the logarithm of one quotient."""
    if z in (1, -1):
        return None
    with mp.workprec(EXACT):
        x, y = abs(mp.mpf(z.real)), mp.mpf(z.imag)
        below, across = (1 - x) ** 2 + y * y, 1 - x * x - y * y
    real, imag = mp.log1p(4 * x / below) / 4, mp.atan2(2 * abs(y), across) / 2
    return mp.mpc(_with_sign(real, z.real), _with_sign(imag, z.imag))


def _infinite_beside_nan(z):
    return neither(z), np.isinf(z.real) & np.isnan(z.imag)


reference(
    "arcsin",
    "c",
    np.arcsin,
    _true_arcsin,
    hard=_near_branch_points,
    either_sign=_infinite_beside_nan,
)
reference(
    "arccos",
    "c",
    np.arccos,
    _true_arccos,
    hard=_near_branch_points,
    either_sign=_infinite_beside_nan,
)
reference(
    "arcsinh",
    "c",
    np.arcsinh,
    lambda z: _true_arcsin(complex(-z.imag, z.real)) * -1j,
    hard=lambda row, rng: [turned(_near_branch_points(row, rng)[0])],
    either_sign=lambda z: _infinite_beside_nan(turned(z))[::-1],
)
reference(
    "arccosh",
    "c",
    _arccosh,
    lambda z: _true_arccos(z) * _with_sign(1j, z.imag),
    hard=_near_branch_points,
    either_sign=lambda z: (neither(z), (z.real == 0) & np.isnan(z.imag)),
)
with_circular_kin(
    "arctanh",
    _true_arctanh,
    lambda z: (np.isnan(z.real) & np.isinf(z.imag), neither(z)),
    _near_branch_points,
)
