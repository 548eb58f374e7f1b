"""NumPy's protocols for other libraries' arrays: `__array_ufunc__` and `__array_wrap__`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .operands import is_foreign


def operands_in(inputs: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
    """The inputs, and the arrays among the keywords."""
    out = keywords.get("out")
    return [*inputs, *(out if isinstance(out, tuple) else ()), keywords.get("where")]


def defer(ufunc: Any, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """Hand a call to the first foreign operand that takes it, subclasses before their bases."""
    foreign = {type(x): x for x in reversed(operands_in(inputs, keywords)) if is_foreign(x)}
    kinds = list(reversed(foreign))
    for kind in sorted(kinds, key=lambda base: sum(issubclass(other, base) for other in kinds)):
        if kind.__array_ufunc__ is None:
            break
        result = kind.__array_ufunc__(foreign[kind], ufunc, method, *inputs, **keywords)
        if result is not NotImplemented:
            return result
    names = ", ".join(kind.__name__ for kind in kinds)
    raise TypeError(f"{ufunc.__name__} is not supported for operands of type {names}")


def is_subclassed(x: object) -> bool:
    return isinstance(x, np.ndarray) and type(x) is not np.ndarray


def as_subclass(ufunc: Any, inputs: Sequence[Any], position: int, result: Any) -> Any:
    """Let an input that subclasses `ndarray` wrap a result. So a masked array keeps its mask."""
    subclassed = list(filter(is_subclassed, inputs))
    if not subclassed or not isinstance(result, np.ndarray | np.generic):
        return result
    leader = max(subclassed, key=lambda x: x.__array_priority__)
    context = (ufunc, tuple(inputs), position)
    return leader.__array_wrap__(np.asarray(result), context, result.ndim == 0)
