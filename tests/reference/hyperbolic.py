"""Hyperbolic functions and their inverses."""

import numpy as np
from mpmath import mp

from tests.reference.exponential import in_range, natural_points
from tests.reference.neighbours import around
from tests.reference.table import reference

# Results at which the logarithm's reduction steps.
_STEPS = np.log(1.5 * 2.0 ** np.arange(5))


def _tanh_points(precision, top):
    return (np.arange(precision + 4) + 0.5) * np.log(2) / 2


def _square_points(precision, top):
    """Where x**2 is lost beside 1, 1 is lost beside x**2, or x**2 overflows."""
    exponents = np.add.outer([-precision, precision, top], [-2, -1, 0, 1, 2]).ravel()
    return np.exp2(exponents / 2)


def _arcsinh_points(*limits):
    return np.concatenate([np.sinh(_STEPS), _square_points(*limits)])


def _arccosh_points(*limits):
    return np.concatenate([np.cosh(_STEPS), 1 + _square_points(*limits), [1]])


def _arctanh_points(precision, top):
    return np.concatenate([np.tanh(_STEPS / 2), 1 - np.exp2(-np.arange(1.0, precision + 1))])


reference("sinh", "f", np.sinh, in_range(mp.sinh), hard=around(natural_points, reach=1))
reference("cosh", "f", np.cosh, in_range(mp.cosh), hard=around(natural_points, reach=1))
reference("tanh", "f", np.tanh, in_range(mp.tanh), hard=around(_tanh_points))
reference("arcsinh", "f", np.arcsinh, mp.asinh, hard=around(_arcsinh_points))
reference(
    "arccosh",
    "f",
    np.arccosh,
    lambda x: mp.acosh(x) if x >= 1 else None,
    hard=around(_arccosh_points),
)
reference(
    "arctanh",
    "f",
    np.arctanh,
    lambda x: mp.atanh(x) if abs(x) < 1 else None,
    hard=around(_arctanh_points),
)
