"""What the functions share: checks of arguments, the type to compute in, the kind of result."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..dispatch.operands import as_memory, presenter
from ..dispatch.registry import built_in
from ..dtypes import as_dtype
from ..typetable import TABLE


def converted(x: Any, dtype: Any) -> Any:
    """A traced value as `dtype`. Unlike with `astype`, a Python scalar is not float64 first."""
    return built_in["copy"](x, signature=(dtype, dtype), casting="unsafe")


def widened(*values: Any) -> tuple[Any, ...]:
    """The common type of some traced values, then each in the type that it is computed in."""
    dtype = as_dtype(np.result_type(*values))
    return dtype, *(converted(x, dtype.working) for x in values)


def as_floats(name: str, *values: Any) -> tuple[Any, ...]:
    """As `widened`, where integers promote as they do for `exp`."""
    (dtype,) = TABLE["exp"].resolve((as_dtype(np.result_type(*values)),)).output_types
    if dtype.kind == "c":
        raise TypeError(f"{name} takes real numbers; got {dtype}")
    return dtype, *(converted(x, dtype.working) for x in values)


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
    forms = [as_memory(x)[1] for x in operands if not isinstance(x, list | tuple)]
    present = presenter(result._form, forms)
    return present(result._memory) if present else result._memory
