"""`Array`, on which NumPy's own functions run gumathpy's kernels."""

from . import elementwise, manipulation, products  # noqa: F401 (register array functions)
from .array import Array, asarray

__all__ = ["Array", "asarray"]
