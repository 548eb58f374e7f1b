"""Factorizations of stacks of float64 or complex128 matrices, with the same bits on every device.

A small matrix or a narrow panel is factored in one kernel, and the rest is matrix products.
Nothing here reads a value: a failure shows in the pivots.
"""

from .cholesky import cholesky
from .determinants import determinant, log_determinant
from .householder import Reflectors, householder
from .lu import LU, lu

__all__ = ["LU", "Reflectors", "cholesky", "determinant", "householder", "log_determinant", "lu"]
