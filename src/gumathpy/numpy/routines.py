"""Imports every family of routines, which registers them.

A routine is written on `Array`s, or else goes through `handover` to NumPy or CuPy.
"""

from . import (  # noqa: F401
    arithmetic,
    counting,
    describing,
    differences,
    dot,
    elementwise,
    joining,
    making,
    manipulation,
    ordering,
    picking,
    products,
    quantiles,
    solving,
    transforms,
    viewing,
)
from .handover import in_numpy

__all__ = ["in_numpy"]
