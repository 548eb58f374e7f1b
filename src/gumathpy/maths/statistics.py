"""Reductions that are more than one function of the table: means, variances and positions."""

from __future__ import annotations

import math
from functools import lru_cache, partial
from typing import Any

from ..dtypes import (
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT64,
    DType,
    as_dtype,
    common_type,
)
from ..expr import Complex, Element, Value, cast, cast_real, dtype_of, select, sqrt
from ..expr.reducer import Reducer, Shortcut, State
from ..typetable import TABLE
from . import spreads
from .comparison import less
from .logic import isnan, truth
from .reducers import chosen, further, number

_remembered = lru_cache(maxsize=1024)


def _apply(name: str, *operands: Element) -> Any:
    return TABLE[name].resolve(tuple(map(dtype_of, operands))).compute(*operands)[0]


def _widened(x: Element) -> Element:
    return cast(x, dtype_of(x).working)


def _add(a: State, b: State) -> State:
    return tuple(_apply("add", x, y) for x, y in zip(a, b))


def _counted(term: Element, x: Element, masks: tuple[Value, ...], skips_nan: bool) -> State:
    """`term` alone if every element counts; otherwise it or 0, and 1 or 0."""
    conditions = [*masks, *([~isnan(_widened(x))] if skips_nan else [])]
    if not conditions:
        return (term,)
    kept = conditions[0] & conditions[-1]
    return chosen(kept, term, number(0, dtype_of(term))), kept.to(INT64)


def _count(state: State, length: Value) -> Value:
    return cast_real(state[1], FLOAT64) if len(state) > 1 else length


def mean_type(source: DType, dtype: Any) -> DType:
    """The type of a mean, given its `dtype=`."""
    if dtype is not None:
        return as_dtype(dtype)
    return source if source.kind in "fc" else FLOAT64


def variance_types(source: DType, dtype: Any) -> tuple[DType, DType]:
    """The type that a variance is computed in, and that of its result."""
    own = mean_type(source, dtype)
    working = own.working if own.kind in "fc" else FLOAT64
    working = common_type(working, COMPLEX64 if source.kind == "c" else FLOAT32)
    return working, own.part if dtype is None else own


@_remembered
def mean(source: DType, dtype: DType, target: DType, *, masked: bool, skips_nan: bool) -> Reducer:
    """The inputs are x and any mask; the extra is the number of leaves, as a float64."""

    def leaf(x: Element, *mask: Value) -> State:
        return _counted(_widened(cast(x, dtype)), x, mask, skips_nan)

    def finish(state: State, length: Value) -> list[Element]:
        total, count = cast(state[0], COMPLEX128), _count(state, length)
        assert isinstance(total, Complex)
        # Adding the identity, as a sum does, turns -0 into +0.
        average = Complex(*((part + 0) / count for part in total))
        return [cast(cast(average, dtype), target)]

    return Reducer.of([source, *[BOOL] * masked], leaf, _add, finish, [FLOAT64])


@_remembered
def variance(
    source: DType,
    centre: DType,
    working: DType,
    target: DType,
    *,
    masked: bool,
    skips_nan: bool,
    root: bool,
    of_own_mean: bool,
) -> Reducer:
    """The inputs are x, its mean and any mask; the extras, the number of leaves and `ddof`."""
    if source.is_integer and source.precision > working.precision == FLOAT64.precision:
        sums = spreads.of_long_integers if of_own_mean and working is FLOAT64 else spreads.plain
    else:
        rescales = root and source.kind in "fc" and source.max_exponent >= working.max_exponent
        sums = spreads.rescaled if rescales else spreads.plain

    def leaf(x: Element, middle: Element, *mask: Value) -> State:
        terms = sums.terms(x, cast(middle, working))
        first, *count = _counted(terms[0], x, mask, skips_nan)
        return first, *count, *(_counted(term, x, mask, skips_nan)[0] for term in terms[1:])

    def finish(state: Any, length: Value, ddof: Value) -> list[Element]:
        counted = 1 + (masked or skips_nan)
        count = _count(state[:counted], length)
        total, unit = sums.total(count, state[0], *state[counted:])
        freedom = count - ddof
        spread = total / select(freedom > 0, freedom, math.nan if skips_nan else 0)
        return [cast(sqrt(spread) * unit if root else spread, target)]

    return Reducer.of([source, centre, *[BOOL] * masked], leaf, _add, finish, [FLOAT64] * 2)


@_remembered
def position(
    source: DType, index: DType, target: DType, *, greatest: bool, skips_nan: bool, terms: int = 0
) -> Reducer:
    """Where the first extreme is: the first NaN, unless NaNs are skipped; then -1 if all are.

    A leaf's position is its number. With `terms`, it is the sum of that many more inputs, and the
    leaves may come in any order.
    """

    def beats(a: Element, b: Element) -> Value:
        if not skips_nan and isinstance(a, Value) and isinstance(b, Value) and a.dtype.kind == "f":
            return ~(a <= b if greatest else b <= a) & (b == b)
        ahead = less(b, a) if greatest else less(a, b)
        return ~isnan(a) & (isnan(b) | ahead) if skips_nan else ~isnan(b) & (isnan(a) | ahead)

    def combine(a: State, b: State) -> State:
        return select(beats(b[0], a[0]), b, a)

    def merge(a: State, b: State) -> State:
        return select(beats(b[0], a[0]) | (~beats(a[0], b[0]) & (b[1] < a[1])), b, a)

    def leaf(x: Element, *places: Value) -> State:
        return _widened(x), sum(places[1:], places[0])

    def finish(state: State) -> list[Element]:
        return [cast(select(isnan(state[0]), -1, state[1]) if skips_nan else state[1], target)]

    if terms:
        return Reducer.of([source, *[index] * terms], leaf, merge, finish, merge=merge)
    keep = partial(further, greatest=greatest)

    def keep_first(a: State, b: State) -> State:
        return select((a[0] == b[0]) & (b[1] < a[1]), b, keep(a, b))

    shortcut = Shortcut(keep, keep_first, zeros_differ=False) if source.kind == "f" else None
    return Reducer.of([source], leaf, combine, finish, index=index, merge=merge, shortcut=shortcut)


@_remembered
def peak_to_peak(source: DType, target: DType) -> Reducer:
    def combine(a: State, b: State) -> State:
        return _apply("maximum", a[0], b[0]), _apply("minimum", a[1], b[1])

    def finish(state: State) -> list[Element]:
        return [cast(_apply("subtract", *(cast(end, source) for end in state)), target)]

    merge = None if source.kind == "c" else combine
    return Reducer.of([source], lambda x: (_widened(x),) * 2, combine, finish, merge=merge)


@_remembered
def nonzero_count(source: DType, counter: DType) -> Reducer:
    """Counts in the integer type `counter`, and gives an int64."""
    return Reducer.of(
        [source],
        lambda x: (truth(x).to(counter),),
        _add,
        lambda state: [cast(state[0], INT64)],
        merge=_add,
    )
