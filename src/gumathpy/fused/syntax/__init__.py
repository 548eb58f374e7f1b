"""Runs a user's function from its syntax tree, so that its control flow may depend on values.

Python evaluates the expressions, on the arrays of a trace. Both sides of a branch on a value run,
and `where` joins their variables. A loop's body runs once, between the nodes of a `Repeat`.
"""

from .pickling import carry, sources_of
from .statements import call

__all__ = ["call", "carry", "sources_of"]
