"""Factorizations of stacks of float64 or complex128 matrices, with the same bits on every device.

Narrow panels are factored a column at a time by fused functions, and the rest is matrix products.
Nothing here reads a value: a failure shows in the factors' diagonal.
"""

from .cholesky import cholesky
from .determinants import determinant, log_determinant
from .householder import Reflectors, householder
from .lu import LU, lu

__all__ = ["LU", "Reflectors", "cholesky", "determinant", "householder", "log_determinant", "lu"]
