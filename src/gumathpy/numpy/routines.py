"""Imports every family of routines, which registers them.

A routine is written on `Array`s, or else goes through `handover` to NumPy or CuPy.
"""

from . import (  # noqa: F401
    arithmetic,
    averages,
    counting,
    describing,
    differences,
    dot,
    elementwise,
    histograms,
    interpolation,
    joining,
    lapack,
    making,
    manipulation,
    norms,
    ordering,
    picking,
    products,
    quantiles,
    rounding,
    sets,
    solvers,
    solving,
    transforms,
    viewing,
)
from .handover import in_numpy

__all__ = ["in_numpy"]
