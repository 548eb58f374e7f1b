"""`numpy.lib`. Apart from `stride_tricks` and `scimath`, its contents are NumPy's own."""

from typing import Any as _Any

import numpy as _numpy

from .. import emath as scimath
from . import stride_tricks

__all__ = ["scimath", "stride_tricks"]


def __getattr__(name: str) -> _Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_numpy.lib, name)
