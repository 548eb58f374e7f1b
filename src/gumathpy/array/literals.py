"""Python numbers, and nested lists of them, as NumPy arrays that lose nothing before a cast."""

from __future__ import annotations

import math
import sys
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import FLOAT64, DType
from ..interop.operands import Wrapper

_SEQUENCES = frozenset((list, tuple))
_NUMBERS = frozenset((bool, int, float, complex))
_MOST_DIMENSIONS = 64

PYTHON_DATA = (int, float, complex, list, tuple, range)


def types_in(data: Any) -> set[type]:
    """The types of all that nested lists and tuples hold."""
    if type(data) not in _SEQUENCES:
        return {type(data)}
    if (found := set(map(type, data))).isdisjoint(_SEQUENCES):
        return found
    found, level = set(), [data]
    for _ in range(_MOST_DIMENSIONS):
        types = set(map(type, chain.from_iterable(level)))
        found |= types - _SEQUENCES
        if types.isdisjoint(_SEQUENCES):
            return found
        # Each list counts once, or one that holds itself twice would double at every level.
        inner = {id(x): x for x in chain.from_iterable(level) if type(x) in _SEQUENCES}
        level = list(inner.values())
    raise ValueError(f"the lists are nested deeper than {_MOST_DIMENSIONS} dimensions")


def holds_arrays(types: set[type]) -> bool:
    """Whether any of `types` is an array that NumPy would misread: ours, CuPy's or a masked one."""
    if types <= _NUMBERS:
        return False
    cupy = getattr(sys.modules.get("cupy"), "ndarray", Wrapper)
    masked = getattr(sys.modules.get("numpy.ma"), "MaskedArray", Wrapper)
    return any(issubclass(kind, (Wrapper, cupy, masked)) for kind in types)


def check_real(types: set[type], dtype: DType) -> None:
    """Refuse a Python complex whose imaginary part `dtype` would drop."""
    if complex in types and dtype.kind not in "bc":
        raise TypeError(f"a Python complex cannot be converted to {dtype}; take its real part")


def from_numbers(data: Any, types: set[type], dtype: DType | None) -> NDArray[Any]:
    """`data`, which holds `types`, in an array whose cast to `dtype` is the only rounding."""
    if dtype is None:
        return np.asarray(data)
    check_real(types, dtype)
    if dtype.is_integer:
        return np.asarray(data, dtype.numpy)  # exact, and an OverflowError for what does not fit
    array = np.asarray(data)
    narrower = dtype.precision < FLOAT64.precision
    if array.dtype == object:  # there may be ints of more than 64 bits
        if not all(isinstance(x, int | float | complex | np.number) for x in array.flat):
            return array
        if dtype.kind == "b":
            return array.astype(bool)
    elif not (narrower and _may_have_rounded(array, types)):
        return array
    exact = np.asarray(data, object)
    numbers = [_rounded_to_odd(x) for x in exact.flat] if narrower else list(exact.flat)
    return np.array(numbers, complex).reshape(exact.shape)


def _may_have_rounded(array: NDArray[Any], types: set[type]) -> bool:
    if array.dtype not in (np.float64, np.complex128) or types <= {float, complex}:
        return False
    return bool((np.abs(array.real) >= 2.0**FLOAT64.precision).any())


def _rounded_to_odd(number: Any) -> Any:
    """A long integer as a float64 that rounds to any narrower type as the integer itself does."""
    if not isinstance(number, int | np.integer):
        return number
    size = abs(int(number))
    excess = max(size.bit_length() - FLOAT64.precision, 0)
    kept, lost = divmod(size, 1 << excess)
    return math.copysign((kept | bool(lost)) << excess, -1 if number < 0 else 1)
