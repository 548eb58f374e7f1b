"""The ways to fuse: a scope, a recorded function, and functions that must become one kernel."""

from .decorators import gufunc, ufunc
from .scope import fusion

__all__ = ["fusion", "gufunc", "ufunc"]
