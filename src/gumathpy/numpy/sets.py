"""Arrays as sets."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array.registry import implements
from .handover import comparing
from .integers import fitted
from .operands import as_operand, as_type, shared_type, together


@implements(np.isin)
def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Any = None,
) -> Any:
    if kind not in (None, "sort", "table"):
        raise ValueError(f"isin: kind is None, 'sort' or 'table'; got {kind!r}")
    if hasattr(element, "dtype"):
        element = as_operand(element)
        members, outside = fitted(test_elements, element)
        members = members if outside is None else members[outside == 0]
        return comparing(np.isin, [element, members], invert=bool(invert))
    members = as_operand(test_elements)
    element, outside = fitted(element, members)
    found = comparing(np.isin, [element, members], invert=bool(invert))
    return found if outside is None else np.where(outside, bool(invert), found)


def _members(x: Any, assume_unique: bool) -> Any:
    flat: Any = as_operand(x).ravel()
    return flat if assume_unique else np.unique(flat)


@implements(np.union1d)
def union1d(ar1: Any, ar2: Any) -> Any:
    return np.unique(np.concatenate(together("union1d", ar1, ar2), axis=None))


@implements(np.setdiff1d)
def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    members = _members(ar1, assume_unique)
    return members[isin(members, ar2, invert=True)]


@implements(np.setxor1d)
def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    parts = [setdiff1d(ar1, ar2, assume_unique), setdiff1d(ar2, ar1, assume_unique)]
    return np.sort(np.concatenate(parts))


@implements(np.intersect1d)
def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    arrays: Any = together("intersect1d", ar1, ar2)
    members, firsts = np.unique(arrays[0], True) if return_indices else (np.unique(arrays[0]), None)
    shared = isin(members, ar2)
    common = members[shared]
    result = as_type(common, shared_type(arrays))
    if firsts is None:
        return result
    others, other_firsts = np.unique(arrays[1], True)
    return result, firsts[shared], other_firsts[np.searchsorted(others, common)]
