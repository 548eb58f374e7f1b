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
    if type(x) is slice:
        return slice(*map(_as_scalar, (x.start, x.stop, x.step)))
    if not isinstance(x, Wrapper):
        return x
    array: Any = x
    return np.asarray(x) if array.ndim else array._readable()[()]


def _as_scalar(x: Any) -> Any:
    return _as_numpys(x) if isinstance(x, Wrapper) and not x._form.shape else x


def _with_scalars(x: Any) -> Any:
    """A column of 0-d results would have the dtype `object`. Only its ends are looked at first."""
    is_column = type(x) is np.ndarray and x.dtype == object and x.ndim == 1 and x.size
    if not (is_column and (isinstance(x[0], Wrapper) or isinstance(x[-1], Wrapper))):
        return x
    return np.fromiter(map(_as_scalar, x), object, len(x))


def _inferring(helper: Callable[..., Any]) -> Any:
    """`map_infer`, whose function may give 0-d results."""

    @wraps(helper)
    def inferring(*arguments: Any, **keywords: Any) -> Any:
        column = _with_scalars(result := helper(*arguments, **keywords))
        if column is result or not keywords.get("convert", True):
            return column
        return import_module("pandas._libs.lib").maybe_convert_objects(column)

    return inferring


_HELPERS = (  # each with the position of its argument, and the conversion
    ("pandas.core.common", "apply_if_callable", 0, _as_numpys),
    ("pandas.core.groupby.grouper", "_convert_grouper", 1, _as_numpys),
    ("pandas._libs.lib", "item_from_zerodim", 0, _as_scalar),
    ("pandas.core.dtypes.cast", "infer_dtype_from_scalar", 0, _as_scalar),
    ("pandas.core.computation.expressions", "where", 2, _as_numpys),
    ("pandas._libs.lib", "maybe_convert_objects", 0, _with_scalars),
)


def accept_arrays() -> None:
    for path, name, position, convert in _HELPERS:
        # Private names may go, and that must not stop pandas from being imported.
        if helper := getattr(module := import_module(path), name, None):
            setattr(module, name, _converting(helper, position, convert))
    if helper := getattr(module := import_module("pandas._libs.lib"), "map_infer", None):
        vars(module)["map_infer"] = _inferring(helper)


def _converting(helper: Callable[..., Any], position: int, convert: Callable[[Any], Any]) -> Any:
    @wraps(helper)
    def converting(*arguments: Any, **keywords: Any) -> Any:
        if len(arguments) > position:
            x = arguments[position]
            arguments = (*arguments[:position], convert(x), *arguments[position + 1 :])
        return helper(*arguments, **keywords)

    return converting
