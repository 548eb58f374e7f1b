"""What the functions share: checks of arguments, and the kind of result."""

from __future__ import annotations

import operator
from typing import Any

from ..array import Array, asarray
from ..interop.operands import form_of, wrap_result


def at_least(name: str, what: str, value: Any, least: int) -> int:
    """`value`, the argument `what` of the function `name`, as an int."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: {what} must be an integer; got {value!r}") from None
    if number < least:
        raise ValueError(f"{name}: {what} must be at least {least}; got {number}")
    return number


def matrix(name: str, a: Any) -> Array:
    array = asarray(a)
    if array.ndim != 2:
        raise ValueError(f"{name} takes a matrix; got shape {array.shape}")
    return array


def like(result: Array, *operands: Any) -> Any:
    """`result` as the kind of array that a ufunc would give for `operands`."""
    forms = [form_of(x) for x in operands if not isinstance(x, list | tuple)]
    form, present = wrap_result(result._form.held_by(None), forms)
    if form.container:
        return result
    return present(result._memory) if present else result._memory
