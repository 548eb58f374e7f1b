"""Enters every rule where the tape looks for it."""

from . import draws, elementwise, indexing, loops, products, reductions, routines, traced
from .tape import CALL_RULES, ROUTINE_RULES

CALL_RULES.extend(
    kind.rule for kind in (elementwise, reductions, traced, products, indexing, draws, loops)
)
ROUTINE_RULES.update(routines.RULES)
