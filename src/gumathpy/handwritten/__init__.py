"""Functions whose kernels users write themselves, in Numba and in CUDA C++."""

from .registration import register

__all__ = ["register"]
