"""Enters every rule where the tape looks for it."""

from . import (  # noqa: F401
    draws,
    elementwise,
    indexing,
    linalg,
    loops,
    products,
    reductions,
    routines,
    traced,
)
from .tape import CALL_RULES

CALL_RULES.extend(
    kind.rule for kind in (elementwise, reductions, traced, products, indexing, draws, loops)
)
