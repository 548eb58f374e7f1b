"""Has pandas read an `Array` as it reads a NumPy array, or a NumPy scalar.

pandas has no protocol for this, and would take an `Array` of bools for row numbers. So an `Array`
is converted in the helpers through which pandas passes every key, grouper and single value.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

import numpy as np

from .operands import Wrapper


def _as_numpys(x: Any) -> Any:
    """A GPU gives a single number only."""
    return np.asarray(x) if x.ndim else x._readable()[()]


def _as_scalar(x: Any) -> Any:
    return x if x.ndim else _as_numpys(x)


_HELPERS = (  # each with the position of its argument, and the conversion
    ("pandas.core.common", "apply_if_callable", 0, _as_numpys),
    ("pandas.core.groupby.grouper", "_convert_grouper", 1, _as_numpys),
    ("pandas._libs.lib", "item_from_zerodim", 0, _as_scalar),
    ("pandas.core.dtypes.cast", "infer_dtype_from_scalar", 0, _as_scalar),
    ("pandas.core.computation.expressions", "where", 2, _as_numpys),
)


def accept_arrays() -> None:
    for path, name, position, convert in _HELPERS:
        # Private names may go, and that must not stop pandas from being imported.
        if helper := getattr(module := import_module(path), name, None):
            setattr(module, name, _converting(helper, position, convert))


def _converting(helper: Callable[..., Any], position: int, convert: Callable[[Any], Any]) -> Any:
    @wraps(helper)
    def converting(*arguments: Any, **keywords: Any) -> Any:
        if len(arguments) > position and isinstance(x := arguments[position], Wrapper):
            arguments = (*arguments[:position], convert(x), *arguments[position + 1 :])
        return helper(*arguments, **keywords)

    return converting
