"""Python numbers that only the kernel knows, such as a loop's counter or the result of `int(x)`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from ..array import Array
from ..dtypes import INT64, DType
from ..graph.scopes import thread
from .errors import untraceable
from .scalars import Scalar

Bounds = tuple[int, int]

_BY_KIND: dict[str, type] = {"b": bool, "i": int, "u": int, "f": float, "c": complex}
_LOGICAL = (operator.and_, operator.or_, operator.xor)


class Number(Scalar):
    """It is held as a bool, an int64, a float64 or a complex128, and is weak as Python's are."""

    is_on_host = False

    def __init__(self, array: Array, bounds: Bounds | None = None) -> None:
        kind = _BY_KIND[array._form.dtype.kind]
        super().__init__(array._buffer.graph, 0, kind)
        self._array = array.astype(kind, copy=False)
        self.bounds = bounds
        """Of an int, where they are known: they spare an index its check."""
        self.origin: tuple[object, int] = object(), 0
        """Ints of one origin differ by constants, so a slice between them has a known length."""

    def computed(self, compute: Callable[..., Any], *others: Any) -> NoReturn:
        raise untraceable(
            "this use of a number that the kernel computes", "convert it: np.int64(n)"
        )

    def _as_array(self, dtype: DType | None = None) -> Array:
        return self._array.astype(dtype or self._array._form.dtype)

    @property
    def real(self) -> Number:
        return Number(self._array.real)

    @property
    def imag(self) -> Number:
        return Number(self._array.imag.copy())

    def conjugate(self) -> Number:
        return Number(self._array.conj())


def bounds_of(x: Any) -> Bounds | None:
    return (x, x) if type(x) is int else x.bounds if isinstance(x, Number) else None


def arithmetic(compute: Callable[..., Any], *operands: Any) -> Number:
    """One of Python's operators, done by the kernel, on weak numbers of which one is traced."""
    kinds = [x.python_type if isinstance(x, Scalar) else type(x) for x in operands]
    dtype = None if compute in _LOGICAL else INT64
    arrays = [
        x._as_array(dtype if kind is bool else None) if isinstance(x, Scalar) else x
        for x, kind in zip(operands, kinds)
    ]
    if compute is operator.pow and {int, bool}.issuperset(kinds) and kinds[1] is int:
        least, most = bounds_of(operands[1]) or (-1, 1)
        if least < 0 and most <= 0:
            arrays[0] = arrays[0] * 1.0
        elif least < 0:
            message = "an int to a negative power is a float: write the base as one, as in 10.0**-k"
            thread.graph.fail(ValueError(message), arrays[1] < 0)
    result = Number(compute(*arrays), _interval(compute, *map(bounds_of, operands)))
    if compute in (operator.add, operator.sub):
        a, b = operands if compute is operator.sub or type(operands[1]) is int else operands[::-1]
        if isinstance(a, Number) and type(b) is int:
            result.origin = a.origin[0], compute(a.origin[1], b)
    return result


def _interval(compute: Any, a: Bounds | None, b: Bounds | None = None) -> Bounds | None:
    if compute is operator.neg and a:
        return -a[1], -a[0]
    if not a or not b:
        return None
    if compute is operator.mod and b[0] > 0:
        return 0, b[1] - 1
    is_monotonic = compute in (operator.add, operator.sub, operator.mul)
    if not is_monotonic and not (compute is operator.floordiv and b[0] > 0):
        return None
    corners = [compute(x, y) for x in a for y in b]
    return (min(corners), max(corners)) if max(map(abs, corners)) <= INT64.max else None
