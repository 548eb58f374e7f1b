"""Matrix products, by each device's BLAS."""

from .functions import matmul, matvec, vecmat

__all__ = ["matmul", "matvec", "vecmat"]
