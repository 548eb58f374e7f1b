"""Reductions over a core dimension, on traced values.

Each goes on the tape as three entries: its leaf, the joining of the leaves, and its finish. All
three are those of the unfused reduction, so the bits are the same.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, INT64, DType, as_dtype
from ..expr.reducer import Reducer
from ..maths import reducers, statistics
from ..typetable import TABLE, Function
from ..ufuncs.methods import ABSENT
from .errors import untraceable
from .functions import slot_of, traces
from .recorder import Term
from .tape import Slot
from .values import FUNCTIONS, Traced


def _along_core(name: str, a: Any, axis: Any, others: dict[str, Any]) -> Slot:
    """The slot to reduce. `keepdims=` changes nothing: a scalar broadcasts as one element does."""
    if not isinstance(a, Traced) or (slot := slot_of(a)).core is None:
        raise untraceable(
            f"{name} of a single element",
            'a reduction needs a core dimension, as in @gumathpy.gufunc("(n)->()")',
        )
    if axis not in (None, 0, -1, (0,), (-1,)):
        raise untraceable(f"{name} with axis={axis!r}", "the body sees one vector; leave axis= out")
    for keyword, value in others.items():
        if keyword != "keepdims" and value is not None and value is not ABSENT:
            raise untraceable(f"{keyword}= of {name}", "use np.where, or leave it out")
    return slot


def _reduced(
    a: Traced, reducer: Reducer, inputs: Sequence[Slot], extras: Sequence[Term] = ()
) -> Any:
    recorder, recipe, core = a.recorder, reducer.recipe, inputs[0].core
    assert core is not None
    if reducer.indexed:
        inputs = [*inputs, recorder.tape.positions[core]]
    leaves = recorder.record(recipe.leaf, inputs, *reducer.state)
    totals = recorder.tape.record(recipe, leaves, reducer.state, None)
    slots = [*totals, *map(recorder.strong, extras, reducer.extras)]
    size = len(totals)
    (result,) = recorder.record(
        lambda *x: recipe.finish(x[:size], *x[size:]), slots, *reducer.outputs
    )
    return a.like(result)


def _is_empty(a: Traced) -> bool:
    return a.term.core in a.recorder.empty


def reduce(
    function: Function,
    a: Any,
    axis: Any = 0,
    dtype: Any = None,
    *,
    initial: Any = ABSENT,
    **others: Any,
) -> Any:
    name = f"{function.name}.reduce"
    slot = _along_core(name, a, axis, others)
    if not function.associative:
        raise untraceable(name, "only associative functions reduce inside a gufunc")
    row = reducers.reduction_row(
        function, slot.dtype, None if dtype is None else as_dtype(dtype), None
    )
    (own,), first = row.output_types, []
    if initial is ABSENT and function.identity is not None:
        first = [
            a.recorder.record(lambda: [reducers.number(function.identity or 0, own)], [], own)[0]
        ]
    elif initial is not ABSENT and initial is not None:
        first = [a.recorder.cast(a.terms([initial])[0], own)]
    if not _is_empty(a):
        reducer = reducers.reducer(function, row, slot.dtype, own, initial=own if first else None)
        return _reduced(a, reducer, [slot], first)
    if not first:
        raise ValueError(
            f"zero-size array to reduction operation {function.name} which has no identity"
        )
    return a.like(first[0])


FUNCTIONS["reduce"] = reduce


def _by_ufunc(name: str, *theirs: Callable[..., Any], fixed: Any = None) -> None:
    @traces(*theirs, method=True)
    def reduction(a: Any, axis: Any = None, *, dtype: Any = fixed, **others: Any) -> Any:
        return reduce(TABLE[name], a, axis, dtype, **others)


_by_ufunc("add", np.sum)
_by_ufunc("multiply", np.prod)
_by_ufunc("maximum", np.max, np.amax)
_by_ufunc("minimum", np.min, np.amin)
_by_ufunc("logical_or", np.any, fixed=bool)
_by_ufunc("logical_and", np.all, fixed=bool)


def _not_a_number(a: Traced, dtype: DType) -> Any:
    nan = complex(math.nan, math.nan) if dtype.kind == "c" else math.nan
    return a.like(a.recorder.strong(nan, dtype))


@traces(np.mean, method=True)
def mean(a: Any, axis: Any = None, dtype: Any = None, **others: Any) -> Any:
    slot = _along_core("mean", a, axis, others)
    own = statistics.mean_type(slot.dtype, dtype)
    if _is_empty(a):
        return _not_a_number(a, own)
    reducer = statistics.mean(slot.dtype, own, own, masked=False, skips_nan=False)
    return _reduced(a, reducer, [slot], [a.size.term])


def _spread(theirs: Callable[..., Any], *, root: bool) -> None:
    @traces(theirs, method=True)
    def spread(a: Any, axis: Any = None, dtype: Any = None, *, ddof: Any = 0, **others: Any) -> Any:
        slot = _along_core(theirs.__name__, a, axis, others)
        working, own = statistics.variance_types(slot.dtype, dtype)
        if _is_empty(a):
            return _not_a_number(a, own)
        reducer = statistics.variance(
            slot.dtype, working, working, own, masked=False, skips_nan=False, root=root
        )
        freedom = a.recorder.cast(a.terms([ddof])[0], FLOAT64)
        return _reduced(a, reducer, [slot, mean(a, dtype=working).term], [a.size.term, freedom])


def _position(theirs: Callable[..., Any], *, greatest: bool) -> None:
    @traces(theirs, method=True)
    def position(a: Any, axis: Any = None, **others: Any) -> Any:
        slot = _along_core(theirs.__name__, a, axis, others)
        if _is_empty(a):
            raise ValueError(f"attempt to get {theirs.__name__} of an empty sequence")
        index = a.recorder.tape.positions[slot.core].dtype
        return _reduced(
            a,
            statistics.position(slot.dtype, index, INT64, greatest=greatest, skips_nan=False),
            [slot],
        )


_spread(np.var, root=False)
_spread(np.std, root=True)
_position(np.argmax, greatest=True)
_position(np.argmin, greatest=False)
