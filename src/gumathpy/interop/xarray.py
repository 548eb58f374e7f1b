"""Keeps xarray indexing an `Array` as it does a NumPy array.

For any array with `__array_namespace__`, xarray prefers an adapter that refuses pointwise indexing
and assigns to the wrong cells in outer indexing.
"""

from __future__ import annotations

from functools import wraps
from importlib import import_module
from typing import Any

from .operands import Wrapper


def prefer_numpys_indexing() -> None:
    indexing: Any = import_module("xarray.core.indexing")
    usual = indexing.as_indexable

    @wraps(usual)
    def as_indexable(array: Any) -> Any:
        ours = isinstance(array, Wrapper)
        return indexing.NdArrayLikeIndexingAdapter(array) if ours else usual(array)

    # `Variable` has taken the function by its name.
    variable: Any = import_module("xarray.core.variable")
    indexing.as_indexable = variable.as_indexable = as_indexable
