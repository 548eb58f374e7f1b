"""The types that the built-in traced functions compute in."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..dtypes import as_dtype
from ..typetable import TABLE
from ..ufuncs.registry import built_in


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
