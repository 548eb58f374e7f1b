"""The loops over slices whose length is a value. They are compiled as a user's functions are."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


def slice_indices(start: Any, stop: Any, step: int, size: int) -> tuple[Any, Any]:
    """The first position of a slice, and its length."""
    low, high = (0, size) if step > 0 else (-1, size - 1)
    ends = (low, high) if step > 0 else (high, low)
    first, last = (
        end if x is None else min(max(int(x) + size * int(x < 0), low), high)
        for x, end in zip((start, stop), ends)
    )
    length = max(-((first - last) // step), 0)
    return min(max(first, 0), size - 1), length


def position(index: Any, length: Any) -> Any:
    place = int(index) + length * int(index < 0)
    if not 0 <= place < length:
        raise IndexError("an index is out of bounds for its slice")
    return place if 0 <= place < length else 0


def whole(vector: Any, zero: Any) -> Any:
    return vector[zero:]


def assign(target: Any, source: Any) -> None:
    for k in range(target.length):
        target.put(k, source.item(k))


def assign_by_copy(target: Any, source: Any) -> None:
    copy = np.empty(target.most, target.dtype)
    for k in range(target.length):
        copy[k] = source.item(k)
    for k in range(target.length):
        target.put(k, copy[k])


def compressed(vector: Any, mask: Any) -> Any:
    kept, count = np.empty_like(vector), 0
    for i in range(len(vector)):
        if mask[i]:
            kept[count] = vector[i]
            count += 1
    return kept[:count]


def expand(vector: Any, mask: Any, source: Any) -> None:
    if mask.sum() != source.length:
        raise ValueError("a mask picks more or fewer elements than it is assigned")
    values, count = np.empty(source.most, source.dtype), 0
    values[: source.length] = source
    for i in range(len(vector)):
        if mask[i]:
            vector[i] = values[count]
            count += 1


def _sum(span: Any) -> Any:
    total = np.zeros((), span.dtype).sum()
    for x in span:
        total += x
    return total


def _prod(span: Any) -> Any:
    product = np.ones((), span.dtype).prod()
    for x in span:
        product *= x
    return product


def _mean(span: Any) -> Any:
    return _sum(span) / span.length


def _extreme(span: Any, sign: int) -> tuple[Any, Any]:
    """The first of the greatest or least elements, or the first NaN; and its position."""
    if not span.length:
        raise ValueError("an empty slice has no greatest or least element")
    best, place = span.item(0), 0
    for k, x in enumerate(span):
        if best == best and not (x <= best if sign > 0 else x >= best):
            best, place = x, k
    return best, place


def _var(span: Any, *, ddof: Any = 0) -> Any:
    return _sum(abs(span - _mean(span)) ** 2) / max(span.length - ddof, 0)


def _median(span: Any) -> Any:
    """Each element's rank is counted."""
    low = high = _mean(span)
    for x in span:
        below, through = _sum(span < x), _sum(span <= x)
        if below == through:  # a NaN
            return low + x
        low = x if below <= (span.length - 1) // 2 < through else low
        high = x if below <= span.length // 2 < through else high
    return low if low == high else (low + high) / 2


def _without_nans(name: str, span: Any, **keywords: Any) -> Any:
    kept, count = np.empty(span.most, span.dtype), 0
    for x in span:
        if x == x:
            kept[count] = x
            count += 1
    if name in ("min", "max") and span.length and not count:
        return span.item(0)
    return OF_SPANS[name](kept[:count], **keywords)


OF_SPANS: dict[str, Callable[..., Any]] = {
    "sum": _sum,
    "prod": _prod,
    "mean": _mean,
    "var": _var,
    "std": lambda span, *, ddof=0: np.sqrt(_var(span, ddof=ddof)),
    "median": _median,
    "ptp": lambda span: span.max() - span.min(),
    "count_nonzero": lambda span: _sum(span != 0),
    "norm": lambda span: np.sqrt(_sum(abs(span) ** 2)),
    "max": lambda span: _extreme(span, 1)[0],
    "min": lambda span: _extreme(span, -1)[0],
    "argmax": lambda span: _extreme(span, 1)[1],
    "argmin": lambda span: _extreme(span, -1)[1],
    "any": lambda span: _sum(span != 0) > 0,
    "all": lambda span: _sum(span == 0) == 0,
    **{
        f"nan{name}": partial(_without_nans, name)
        for name in ("sum", "prod", "mean", "var", "std", "median", "min", "max")
    },
}
"""Each goes from left to right."""
