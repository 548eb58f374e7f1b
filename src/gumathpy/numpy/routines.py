"""Imports every family of routines, which registers them.

A routine is written on `Array`s, or else goes through `handover` to NumPy or CuPy.
"""

from . import (  # noqa: F401
    arithmetic,
    averages,
    callbacks,
    contractions,
    convolution,
    counting,
    covariance,
    describing,
    differences,
    domains,
    dot,
    elementwise,
    files,
    grids,
    histograms,
    interpolation,
    joining,
    lapack,
    making,
    manipulation,
    norms,
    ordering,
    picking,
    polynomials,
    products,
    quantiles,
    rounding,
    sequences,
    sets,
    solvers,
    transforms,
    viewing,
)
