"""`sum`, `max` and their kin of a comprehension, as loops. They are compiled as a user's are."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .ranges import counted
from .values import holds_traced, is_traced

Function = Callable[[Any], Any]


def is_loop(items: Any, term: Function, test: Function) -> bool:
    """Otherwise the terms can be listed, and Python's own sum of floats may be compensated."""
    if not isinstance(items, range):
        return bool(counted(items)) or any(is_traced(test(item)) for item in items)
    for item in items:
        if is_traced(passes := test(item)) or passes:
            return is_traced(passes) or holds_traced(term(item))
    return False


def _sum(items: Any, term: Function, test: Function) -> Any:
    result = 0
    for item in items:
        if test(item):
            result = result + term(item)
    return result


def _prod(items: Any, term: Function, test: Function) -> Any:
    result = 1
    for item in items:
        if test(item):
            result = result * term(item)
    return result


def _search(wanted: bool, items: Any, term: Function, test: Function) -> Any:
    for item in items:
        if test(item) and bool(term(item)) == wanted:
            return wanted
    return not wanted


def _extreme(is_max: bool, items: Any, term: Function, test: Function) -> Any:
    best, is_empty = False, True  # a bool takes the type of any term
    for item in items:
        if test(item):
            x = term(item)
            if is_empty or (x > best if is_max else x < best):
                best, is_empty = x, False
    if is_empty:
        raise ValueError("an empty sequence has no greatest or least item")
    return best


FOLDS: dict[Any, Callable[..., Any]] = {
    sum: _sum,
    math.prod: _prod,
    any: partial(_search, True),
    all: partial(_search, False),
    max: partial(_extreme, True),
    min: partial(_extreme, False),
}
