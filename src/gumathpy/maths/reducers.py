"""A binary function of the table as a reduction, a scan or a fold."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ..dtypes import BOOL, INT64, UINT64, DType
from ..expr import Element, Value, cast, constant, only_where, select
from ..expr.reducer import LeftFold, Reducer, Shortcut, State
from ..typetable import Function, TypeSignature
from .logic import isnan

_remembered = lru_cache(maxsize=1024)


@_remembered
def reduction_signature(
    function: Function, source: DType, dtype: DType | None, out: DType | None
) -> TypeSignature:
    """The signature that reduces `source`, as NumPy picks it from `dtype=` and `out=`."""
    if dtype is None and out is None and function.sums_wide and source.kind in "biu":
        dtype = UINT64 if source.kind == "u" else INT64
    if dtype is None:
        sig = function.resolve((out or source, source), casting="unsafe")
        if sig.input_types[0] is sig.output_types[0]:
            return sig
        if sig.output_types[0] is BOOL and not function.associative:
            raise TypeError(f"{function.name} cannot reduce {source}: {sig} cannot take its result")
        dtype = sig.output_types[0]
    return function.resolve((dtype, source), (dtype, None, dtype), "unsafe")


def chosen(condition: Value, if_true: Element, if_false: Element) -> Any:
    """`select`, for real and complex elements alike."""
    return select(condition, (if_true,), (if_false,))[0]


def further(a: State, b: State, *, greatest: bool) -> State:
    """The state whose first part is the greater, or the lesser; `a` in a tie or beside a NaN."""
    return select(a[0] < b[0] if greatest else b[0] < a[0], b, a)


def number(value: float, dtype: DType) -> Element:
    """A real number as an element of any type."""
    return cast(constant(value, dtype.part), dtype)


@_remembered
def reducer(
    function: Function,
    sig: TypeSignature,
    source: DType,
    target: DType,
    *,
    initial: DType | None = None,
    masked: bool = False,
    skips_nan: bool = False,
) -> Reducer:
    """For an associative function. The inputs are x and any mask; the extra is any `initial`.

    16-bit floats are joined as float32, and rounded once at the end.
    """
    (dtype,) = sig.output_types
    working = dtype.working
    wide = function.resolve((working, working), (working,) * 3)
    # A leaf that is left out is the identity; if there is none, a flag beside it says so.
    flagged = masked and function.identity is None

    def join(a: Element, b: Element) -> Element:
        return wide.compute(a, b)[0]

    def leaf(x: Element, *mask: Value) -> State:
        value = cast(cast(x, dtype), working)
        if flagged:
            return value, *mask
        for kept in (*mask, *([~isnan(cast(x, source.working))] if skips_nan else [])):
            assert function.identity is not None
            value = chosen(kept, value, number(function.identity, working))
        return (value,)

    def combine(a: State, b: State) -> State:
        joined = join(a[0], b[0])
        if not flagged:
            return (joined,)
        return chosen(a[1], chosen(b[1], joined, a[0]), b[0]), a[1] | b[1]

    def finish(state: State, *first: Element) -> list[Element]:
        for value in first:
            state = combine((cast(cast(value, dtype), working), constant(True, BOOL)), state)
        return [cast(cast(state[0], dtype), target)]

    inputs, extras = [source, *[BOOL] * masked], [initial] if initial else []
    merge = combine if dtype.kind in function.any_order else None
    keep = partial(further, greatest=function.keeps == "greater")
    is_extremum = function.keeps and dtype.kind == "f" and not masked
    shortcut = Shortcut(keep, keep, zeros_differ=True) if is_extremum else None
    made = Reducer.of(inputs, leaf, combine, finish, extras, merge=merge, shortcut=shortcut)
    return replace(made, origin=(function, wide, skips_nan))


@_remembered
def only_initial(source: DType, dtype: DType, target: DType, initial: DType) -> Reducer:
    """For a reduction of no elements."""
    return Reducer.of(
        [source],
        lambda x: (x,),
        lambda a, b: a,
        lambda state, value: [cast(cast(value, dtype), target)],
        [initial],
    )


@_remembered
def left_fold(
    sig: TypeSignature,
    source: DType,
    target: DType,
    *,
    initial: DType | None = None,
    masked: bool = False,
) -> LeftFold:
    """For any other function. The inputs are x, any mask, and any `initial`."""
    (dtype,) = sig.output_types

    def step(state: Element, first: Value, x: Element, *others: Any) -> Element:
        if not initial:
            with only_where(~first):
                result: Element = chosen(first, cast(x, dtype), sig.compute(state, x)[0])
            return result
        state = chosen(first, cast(others[-1], dtype), state)
        with only_where(others[0] if masked else constant(True, BOOL)):
            result = sig.compute(state, x)[0]
        return chosen(others[0], result, state) if masked else result

    inputs = [source, *[BOOL] * masked, *([initial] if initial else [])]
    made = LeftFold.of(dtype, inputs, step, lambda state: cast(state, target))
    return replace(made, origin=sig)
