"""What a `for` loop may count through without being written out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...array import Array
from ...graph.scopes import thread
from ..errors import untraceable
from ..numbers import Number, bounds_of
from .builtins import FUNCTIONS
from .spans import Span
from .subscripts import Subscripted
from .values import as_array, is_traced, truth, type_of


@dataclass(frozen=True)
class Counted:
    length: Any
    """An int or a `Number`. If that is negative, there are no items."""
    item: Callable[[Any], Any]

    def __iter__(self) -> Iterator[Any]:
        if is_traced(self.length):
            raise untraceable("a range whose length is a value, outside a for statement", "use one")
        return map(self.item, range(self.length))


def counted(x: Any) -> Counted | None:
    if isinstance(x, range):
        return Counted(len(x), lambda k: _item(x.start, x.stop, x.step, k))
    if isinstance(x, Array) and is_traced(x) and x.ndim:
        return Counted(len(x), Subscripted(x).__getitem__)
    if isinstance(x, Span):
        return Counted(x.length, x.item)
    return x if isinstance(x, Counted) else None


def _item(start: Any, stop: Any, step: Any, k: Any) -> Any:
    offset = k if type(step) is int and step == 1 else k * step
    item = offset if type(start) is int and not start else start + offset
    first, last = bounds_of(start), bounds_of(stop)
    if isinstance(item, Number) and first and last and type(step) is int:
        bounds = (first[0], last[1] - 1) if step > 0 else (last[0] + 1, first[1])
        return Number(as_array(item), bounds)
    return item


def traced_range(*arguments: Any) -> Counted:
    for x in arguments:
        if type_of(x).dtype.kind not in "biu" or type_of(x).shape:
            raise TypeError(f"range takes integers; got {type_of(x).dtype}: write int(n)")
    given = [
        x if type(x) is int else FUNCTIONS[int](x) if is_traced(x) else int(x) for x in arguments
    ]
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    if isinstance(is_zero := truth(step == 0), Array):
        thread.graph.fail(ValueError("range() arg 3 must not be zero"), is_zero)
    elif is_zero:
        raise ValueError("range() arg 3 must not be zero")
    is_unit = type(step) is int and abs(step) == 1
    length = (stop - start) * step if is_unit else -((start - stop) // step)
    return Counted(length, lambda k: _item(start, stop, step, k))


def _enumerated(items: Counted, start: Any = 0) -> Counted:
    return Counted(items.length, lambda k: (k + start, items.item(k)))


def _zipped(*parts: Counted, strict: bool = False) -> Counted:
    lengths = [part.length for part in parts]
    if strict and (any(map(is_traced, lengths)) or len(set(lengths)) > 1):
        raise ValueError("zip() arguments differ in length")
    return Counted(FUNCTIONS[min](lengths), lambda k: tuple(part.item(k) for part in parts))


def _reversed(items: Counted) -> Counted:
    return Counted(items.length, lambda k: items.item(items.length - 1 - k))


_ADAPTERS: dict[Any, Any] = {enumerate: _enumerated, zip: _zipped, reversed: _reversed}


def adapted(function: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Counted | None:
    """`enumerate`, `zip` or `reversed` of what can be counted through."""
    sequences = len(arguments) if function is zip else 1
    parts = list(map(counted, arguments[:sequences]))
    if function not in _ADAPTERS or not parts or any(part is None for part in parts):
        return None
    made: Counted = _ADAPTERS[function](*parts, *arguments[sequences:], **keywords)
    return made
