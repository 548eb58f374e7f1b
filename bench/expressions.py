"""Runs a formula with numexpr, by writing it out as text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


class Expression:
    """Text, and the arrays that it names."""

    def __init__(self, text: str, arrays: dict[str, np.ndarray]) -> None:
        self.text, self.arrays = text, arrays

    @classmethod
    def of(cls, array: np.ndarray) -> Expression:
        return cls(name := f"a{id(array)}", {name: array})

    def applied(self, name: str) -> Expression:
        return Expression(f"{name}({self.text})", self.arrays)

    def evaluate(self) -> np.ndarray:
        import numexpr

        # Short names in a fixed order, so that numexpr finds the compiled expression again.
        text, names = self.text, {}
        for number, (name, array) in enumerate(self.arrays.items()):
            text, names[f"v{number}"] = text.replace(name, f"v{number}"), array
        return numexpr.evaluate(text, names)


def _operator(symbol: str, *, reflected: bool) -> Callable[[Expression, Any], Expression]:
    def method(self: Expression, other: Any) -> Expression:
        if not isinstance(other, Expression):  # as a literal it would widen float32
            other = Expression.of(np.array(other, next(iter(self.arrays.values())).dtype))
        a, b = (other, self) if reflected else (self, other)
        return Expression(f"({a.text} {symbol} {b.text})", a.arrays | b.arrays)

    return method


for _name, _symbol in {"add": "+", "sub": "-", "mul": "*", "truediv": "/"}.items():
    setattr(Expression, f"__{_name}__", _operator(_symbol, reflected=False))
    setattr(Expression, f"__r{_name}__", _operator(_symbol, reflected=True))
