"""`numpy.linalg`, on gumathpy's arrays. Only the namespace: the routines are elsewhere."""

from typing import Any as _Any

import numpy as _numpy

from .namespace import mirror as _mirror

_names = _mirror(_numpy.linalg, __name__)
globals().update(_names)
__all__ = list(_names)


def __getattr__(name: str) -> _Any:  # tells a type checker that the names are made at run time
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
