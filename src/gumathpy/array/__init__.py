"""`Array`, on which NumPy's own functions run gumathpy's kernels."""

from .array import Array, asarray

__all__ = ["Array", "asarray"]
