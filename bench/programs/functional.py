"""Runs a NumPy program, writes and all, on the arrays of a library that traces pure functions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, partialmethod
from typing import Any

import numpy as np


class Box:
    """Holds an array of `xp`. A write replaces that, so it does not reach the array's views."""

    def __init__(self, xp: Any, value: Any) -> None:
        self.xp, self.value = xp, value

    def call(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        result = function(*_opened(arguments), **keywords)
        return (
            [Box(self.xp, x) for x in result]
            if type(result) in (list, tuple)
            else Box(self.xp, result)
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any) -> Any:
        return self.call(getattr(self.xp, ufunc.__name__), *inputs)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.pad and self.xp.__name__ != "jax.numpy":
            assert (arguments[1:], keywords) == ((1,), {"mode": "edge"})
            x = np.concatenate([self[:1], self, self[-1:]])
            return np.concatenate([x[:, :1], x, x[:, -1:]], 1)
        return self.call(getattr(self.xp, function.__name__), *arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.value, name)
        return partial(self.call, found) if callable(found) else found

    def __len__(self) -> int:
        return len(self.value)

    def __setitem__(self, key: Any, new: Any) -> None:
        key, new = _opened((key, new))
        if getattr(key, "dtype", None) == "bool":
            self.value = self.xp.where(key, new, self.value)
        elif hasattr(self.value, "at"):
            self.value = self.value.at[key].set(new)
        else:
            self.value = self.value.copy()
            self.value[key] = new

    def _forward(self, function: Any, *others: Any) -> Any:
        return self.call(function, self, *others)

    def _reflected(self, function: Any, other: Any) -> Any:
        return self.call(function, other, self)

    def _in_place(self, function: Any, other: Any) -> Box:
        self.value = self._forward(function, other).value
        return self


for _name in [
    "add",
    "sub",
    "mul",
    "truediv",
    "mod",
    "pow",
    "matmul",
    "and",
    "lt",
    "gt",
    "ge",
    "getitem",
]:
    _function = getattr(operator, f"__{_name}__")
    for _prefix, _method in {"": Box._forward, "r": Box._reflected, "i": Box._in_place}.items():
        setattr(Box, f"__{_prefix}{_name}__", partialmethod(_method, _function))


def _opened(x: Any) -> Any:
    if isinstance(x, type):
        return np.dtype(x).name
    return (
        type(x)(map(_opened, x)) if type(x) in (list, tuple) else x.value if type(x) is Box else x
    )


def pure(program: Callable[..., Any], xp: Any, *arrays: Any) -> list[Any]:
    """The program's results, then the other arguments that it has changed."""
    boxes = [Box(xp, x) for x in arrays]
    results = program(*boxes)
    results = results if isinstance(results, tuple) else (results,)
    changed = [box for box, x in zip(boxes, arrays) if box.value is not x and box not in results]
    return [box.value for box in (*results, *changed)]
