"""`numpy.testing`. An assertion fetches gumathpy's arrays to the host, and is then NumPy's."""

from functools import wraps as _wraps
from typing import Any as _Any

import numpy.testing as _theirs

from .operands import fetched as _fetched

__all__ = list(_theirs.__all__)


def _fetching(assertion: _Any) -> _Any:
    @_wraps(assertion)
    def check(*arguments: _Any, **keywords: _Any) -> _Any:
        __tracebackhide__ = True
        return assertion(*_fetched(arguments), **_fetched(keywords))

    return check


for _name in __all__:
    if _name.startswith("assert") and _name.endswith(("equal", "close", "compare", "less", "ulp")):
        globals()[_name] = _fetching(getattr(_theirs, _name))


def __getattr__(name: str) -> _Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_theirs, name)
