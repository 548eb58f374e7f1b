"""NumPy's functions, and arrays' methods and attributes, on traced values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..array.registry import routine_for
from ..array.rounding import clipped
from ..dtypes import BOOL, WEAK_DEFAULTS, as_dtype, common_type
from ..expr import Complex, Element, cast, constant
from ..ufuncs.registry import built_in
from .errors import untraceable
from .recorder import term_dtype
from .tape import Slot
from .values import FUNCTIONS, METHODS, Traced

Implementation = TypeVar("Implementation", bound=Callable[..., Any])


def traces(*theirs: Any, method: bool = False) -> Callable[[Implementation], Implementation]:
    """Register an implementation of NumPy's functions; with `method`, of the first's method too."""

    def register(ours: Implementation) -> Implementation:
        FUNCTIONS.update(dict.fromkeys(theirs, ours))
        if method:
            METHODS[theirs[0].__name__] = ours
        return ours

    return register


def attribute(getter: Implementation) -> Implementation:
    METHODS[getter.__name__] = property(getter)  # type: ignore[assignment]
    return getter


def slot_of(x: Traced) -> Slot:
    """`x` as `np.asarray` would have it: a Python scalar takes its default type."""
    own = term_dtype(x.term)
    return x.recorder.strong(x.term, WEAK_DEFAULTS.get(own, own))


@attribute
def dtype(x: Traced) -> np.dtype[Any]:
    return slot_of(x).dtype.numpy


@attribute
@traces(np.size)
def size(x: Traced) -> Any:
    if not x.recorder.sizes:
        raise untraceable("a size or a shape", "a ufunc sees one element; use gumathpy.gufunc")
    core = slot_of(x).core
    return x.like(x.recorder.sizes[core]) if core else 1


@attribute
@traces(np.shape)
def shape(x: Traced) -> tuple[Any, ...]:
    return (size(x),)[: ndim(x)]


@attribute
@traces(np.ndim)
def ndim(x: Traced) -> int:
    return int(slot_of(x).core is not None)


def _part(x: Traced, number: int) -> Any:
    slot = slot_of(x)

    def part(z: Element) -> list[Element]:
        return [
            z[number]
            if isinstance(z, Complex)
            else (z, cast(constant(0, BOOL), slot.dtype))[number]
        ]

    return x.like(x.recorder.record(part, [slot], slot.dtype.part)[0])


@attribute
@traces(np.real)
def real(val: Traced) -> Any:
    return _part(val, 0)


@attribute
@traces(np.imag)
def imag(val: Traced) -> Any:
    return _part(val, 1)


@traces(np.astype, method=True)
def astype(x: Traced, dtype: Any, *, copy: bool = True) -> Any:
    return x.like(x.recorder.cast(slot_of(x), as_dtype(dtype)))


@traces(np.copy, method=True)
def copy(a: Traced) -> Any:
    return a.like(slot_of(a))


@traces(np.result_type)
def result_type(*operands: Any) -> np.dtype[Any]:
    types = (
        term_dtype(x.term if isinstance(x, Traced) else x)
        if isinstance(x, Traced) or type(x) in (bool, int, float, complex)
        else as_dtype(getattr(x, "dtype", x) if isinstance(x, np.generic) else x)
        for x in operands
    )
    return common_type(*types).numpy


@traces(np.clip, method=True)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = (min, max) if a_min is None and a_max is None else (a_min, a_max)
    a = a if isinstance(a, Traced) else np.asarray(a)
    return clipped(a, low, high)


@traces(np.round, np.around, method=True)
def round(a: Traced, decimals: int = 0) -> Any:
    if decimals != 0:
        raise untraceable("rounding to decimal places", "write np.rint(x * 100) / 100")
    return copy(a) if slot_of(a).dtype.is_integer else built_in["rint"](a)


@traces(np.full_like)
def full_like(a: Traced, fill_value: Any, dtype: Any = None) -> Any:
    slot, (term,) = slot_of(a), a.terms([fill_value])
    value = a.recorder.cast(term, slot.dtype if dtype is None else as_dtype(dtype))
    return a.like(a.recorder.record(lambda _, fill: [fill], [slot, value], value.dtype)[0])


FUNCTIONS[np.where] = lambda *operands: routine_for(np.where)(*operands)
FUNCTIONS[np.zeros_like] = lambda a, dtype=None: full_like(a, 0, dtype)
FUNCTIONS[np.ones_like] = lambda a, dtype=None: full_like(a, 1, dtype)
METHODS["conj"] = METHODS["conjugate"] = lambda x: built_in["conjugate"](x)
