"""Users' own functions: plain NumPy code, traced into one kernel."""

from .decorators import gufunc, ufunc

__all__ = ["gufunc", "ufunc"]
