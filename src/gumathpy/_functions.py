"""The built-in functions as attributes. The stub beside this file shows them to editors."""

from .ufuncs.registry import functions

globals().update(functions)

__all__ = list(functions)
