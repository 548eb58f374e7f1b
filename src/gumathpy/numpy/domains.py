"""`np.emath`: functions that give complex results where an argument leaves the real domain."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..array.registry import Function, implements
from ..dtypes import COMPLEX64, common_type
from .operands import as_operand, as_type, type_of


def _widened(x: Any, is_outside: Callable[[Any], Any]) -> Any:
    dtype = type_of(x := as_operand(x))
    if dtype.kind == "c" or not is_outside(x).any():
        return x
    return as_type(x, common_type(dtype, COMPLEX64))


def _is_negative(x: Any) -> Any:
    return x < 0


def _is_beyond_one(x: Any) -> Any:
    return (x < -1) | (x > 1)


def _anywhere(function: Function, is_outside: Callable[[Any], Any], x: Any) -> Any:
    return function(_widened(x, is_outside))


for _test, _names in (
    (_is_negative, ("sqrt", "log", "log2", "log10")),
    (_is_beyond_one, ("arccos", "arcsin", "arctanh")),
):
    for _name in _names:
        implements(getattr(np.emath, _name))(partial(_anywhere, getattr(np, _name), _test))


@implements(np.emath.logn)
def logn(n: Any, x: Any) -> Any:
    return np.log(_widened(x, _is_negative)) / np.log(_widened(n, _is_negative))


@implements(np.emath.power)
def power(x: Any, p: Any) -> Any:
    p = as_operand(p)
    is_fraction = type_of(p).kind in "bi" and (p < 0).any()
    return np.power(_widened(x, _is_negative), p * 1.0 if is_fraction else p)
