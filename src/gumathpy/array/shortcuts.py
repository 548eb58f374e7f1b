"""Puts compiled methods in front of `Array`'s busiest, and finds the steps that they take.

A finder is given whether its step is to be `resized`, and then the rest of an exact key: see
`cpu.methods.keys`.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from struct import Struct
from types import MethodType
from typing import Any

import numpy as np

from ..backends import get_device
from ..cpu.methods import Context, Style, compiled
from ..cpu.objects import as_method
from ..dtypes import BOOL
from ..graph.pending import MISSING
from ..graph.repeating import Trace
from ..graph.scopes import graphs
from ..graph.small import Scope
from ..plan.buffers import Buffer
from ..plan.cache import steps
from ..plan.form import Form, make_forms_with
from ..plan.indexing import FEW
from ..plan.steps import Step, Use
from ..reproducibility import is_reproducible
from ..scalars import WEAK_TYPES
from ..ufuncs.registry import built_in, twins
from ..ufuncs.ufunc import Ufunc
from . import warming
from .any_shape import Filling, Moving
from .array import Array
from .registry import run_routine, takes_like

_UNARY = {"neg": "negative", "abs": "absolute", "invert": "invert"}
_COMPARISONS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
_COMPARISONS |= {"eq": "equal", "ne": "not_equal", "matmul": "matmul"}
_ARITHMETIC = {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"}
_ARITHMETIC |= {"floordiv": "floor_divide", "mod": "remainder"}
_ARITHMETIC |= {"lshift": "left_shift", "rshift": "right_shift"}
_ARITHMETIC |= {name: f"bitwise_{name}" for name in ("and", "or", "xor")}
_OF_ANY_SIZE = {"sum", "prod", "max", "min", "amax", "amin", "any", "all", "argmax", "argmin"}
_OF_ANY_SIZE |= {"norm", "cumsum", "cumprod", "copy", "astype", "__pow__", "reduce", "accumulate"}
_OF_ANY_SIZE |= {"clip", "count_nonzero", "ptp", "nansum", "nanmax", "nanmin"}
_OF_ANY_SIZE |= {"round", "around", "isclose", "sinc", "nan_to_num"}
"""These routines make the same call whatever their array's size."""
_LIKE = {"empty_like", "zeros_like", "ones_like", "full_like"}
_MOVING = {"T", "mT", "transpose", "matrix_transpose", "swapaxes", "moveaxis", "real", "diagonal"}
_MOVING |= {"flip", "fliplr", "flipud", "rot90", "reshape", "ravel", "flatten", "squeeze"}
_MOVING |= {"expand_dims", "atleast_2d", "atleast_3d", "diag", "triu", "tril"}
_MOVING |= {"concatenate", "append", "stack", "hstack", "vstack", "dstack", "column_stack"}
_MOVING |= {"roll", "tile", "repeat", "delete"}
"""These compute nothing, so NumPy's own give the same bits."""
_METHODS = (
    *("sum", "prod", "max", "min", "any", "all", "argmax", "argmin", "mean", "var", "std"),
    *("cumsum", "cumprod", "copy", "astype", "clip", "round", "conj", "__pow__", "reshape"),
    *("ravel", "flatten", "transpose", "swapaxes", "squeeze", "diagonal", "trace"),
)
_PROPERTIES = "T", "mT", "real", "imag"

_NUMBERS: dict[str, Any] = {
    "__bool__": bool,
    "__int__": int,
    "__float__": float,
    "__index__": operator.index,
}
_NUMBERS |= {"item": np.ndarray.item}
_MUCH_LATER = -1024
"""A count."""
_VALUE_TYPES = frozenset(
    {type(None), type(...), bool, int, float, str, type, np.intp}
    | {type(np.dtype(kind)) for kind in "?bhilBHILefdFD"}
)
_COPY, _MATMUL = built_in["copy"], built_in["matmul"]
_as_bits, _as_float = Struct("q").pack, Struct("d").unpack


class _Alignments(dict[str, int]):
    def __missing__(self, name: str) -> int:
        return self.setdefault(name, get_device(name).alignment)


@cache
def install() -> None:
    finders = {np.where: _where, np.dot: _numpys_dot}
    common = finders, _learn, Array, _Alignments(), is_reproducible, graphs, Scope, _VALUE_TYPES

    def front(
        name: str, slow: Any, find: Any, style: Style, verbatim: int = 0, owner: type = Array
    ) -> Any:
        return compiled(Context(slow, find, style, verbatim, owner, sys.intern(name), *common))

    def replace(
        name: str, find: Any, style: Style = Style.OPERATOR, verbatim: int = 0, owner: type = Array
    ) -> None:
        method = front(name, getattr(owner, name), find, style, verbatim, owner)
        setattr(owner, name, as_method(method))

    for name, function in (_UNARY | _COMPARISONS | _ARITHMETIC).items():
        find = _remainder if name == "mod" else partial(_forward, built_in[function])
        replace(f"__{name}__", find)
    for name, function in _ARITHMETIC.items():
        replace(f"__r{name}__", partial(_reflected, built_in[function]))
        replace(f"__i{name}__", partial(_in_place, built_in[function]), Style.IN_PLACE)
    for name, conversion in _NUMBERS.items():
        replace(name, conversion, Style.NUMBER)
    for name in _METHODS:
        replace(name, partial(_method, getattr(Array, name)), Style.ROUTINE)
    for name in _PROPERTIES:
        old = getattr(Array, name)
        get = front(name, old.fget, partial(_method, old.fget), Style.ROUTINE)
        setattr(Array, name, property(get, old.fset, doc=old.__doc__))
    replace("__rpow__", partial(_reflected, built_in["power"]))
    replace("dot", _dot)
    replace("__getitem__", partial(_forward, _COPY), Style.GET_ITEM)
    replace("__setitem__", _assignment, Style.SET_ITEM)
    replace("__array_function__", _numpys_function, Style.FUNCTION, 1)
    replace("__array_ufunc__", _numpys_ufunc, Style.UFUNC, 3)
    replace("__call__", _our_ufunc, Style.UFUNC, 1, Ufunc)
    make_forms_with(front("Form", Form, None, Style.FORM, 0, Form))
    warming.pure = front("pure", warming.pure, _function, Style.ROUTINE, 1)
    shaped = Context(warming.shaped, _shaped, Style.ROUTINE, 1, Array, "shaped", *common)
    warming.shaped = compiled(shaped._replace(shape_place=2))


def _learn(key: tuple[Any, ...], exact: tuple[Any, ...], is_exact: int) -> Step | None:
    find, _, *rest = exact
    is_possible = is_exact or all(x.structure for x in rest if type(x) is Form)
    step: Step | None = find(not is_exact, *rest) if is_possible else None
    steps[key] = step or (None if is_exact else _MUCH_LATER)  # other sizes may give one
    return step


def _forward(ufunc: Ufunc, resized: bool, count: int, *operands: Any) -> Any:
    return _step(ufunc, resized, operands, range(len(operands)))


def _remainder(resized: bool, count: int, *operands: Any) -> Any:
    """Python's method notes the range of a long result, which spares its check as an index."""
    step = _forward(built_in["remainder"], resized, count, *operands)
    if not step or operands[1] is not int or not operands[0].dtype.is_integer:
        return step
    if resized:
        return step._replace(resizing=step.resizing._replace(most=FEW))
    return step if step.size <= FEW else None


def _reflected(ufunc: Ufunc, resized: bool, count: int, *operands: Any) -> Any:
    return _step(ufunc, resized, operands, (1, 0)) if count == 2 else None


def _in_place(ufunc: Ufunc, resized: bool, count: int, *operands: Any) -> Any:
    """A scalar is not changed: it gives a new result."""
    return _step(ufunc, resized, operands, (0, 1), 0 if operands[0].shape else None)


def _assignment(resized: bool, count: int, target: Form, *rest: Any) -> Any:
    """Not of one float to integers, which may be a NaN that NumPy refuses."""
    *masks, value = rest
    is_array, dtype = type(value) is Form, target.dtype
    is_float = not value.shape and value.dtype.kind == "f" if is_array else value is float
    if (is_float and dtype.kind not in "fc") or not (is_array or value in (int, float)):
        return None
    step = partial(_step, resized=resized, operands=(target, *rest), out=0, casting="unsafe")
    if not masks:
        return step(_COPY, places=(1,), signature=None if is_array else (dtype, dtype))
    if is_array or (masks[0].dtype, masks[0].shape) != (BOOL, target.shape):
        return None
    return step(built_in["where"], places=(1, 2, 0), signature=(BOOL, dtype, dtype, dtype))


def _where(resized: bool, count: int, function: Any, *operands: Any) -> Any:
    return _forward(built_in["where"], resized, count, *operands)


def _numpys_dot(resized: bool, count: int, function: Any, *operands: Any) -> Any:
    return _dot(resized, count, *operands)


def _dot(resized: bool, count: int, *operands: Any) -> Any:
    is_matmul = [type(x) is Form and 0 < len(x.shape) < 3 for x in operands] == [True, True]
    return _step(_MATMUL, resized, operands, (0, 1)) if is_matmul else None


def _numpys_ufunc(resized: bool, count: int, _: Any, theirs: Any, method: str, *rest: Any) -> Any:
    if (ufunc := twins.get(theirs)) and method != "__call__":
        return _traced(getattr(ufunc, method), method, resized, count - 3, rest)
    return ufunc and _our_ufunc(resized, count - 2, ufunc, *rest)


def _our_ufunc(resized: bool, count: int, ufunc: Ufunc, *operands: Any) -> Any:
    if built_in.get(ufunc.__name__) is not ufunc:
        return None
    out = count - 1 if len(operands) == count else None
    return _step(ufunc, resized, operands, range(count - 1), out)


def _step(
    ufunc: Ufunc,
    resized: bool,
    operands: Sequence[Any],
    places: Sequence[int],
    out: int | None = None,
    **keywords: Any,
) -> Any:
    """For the inputs at `places`, and the output at `out` if there is one."""
    if len(places) != ufunc.nin or not all(type(x) is Form or x in WEAK_TYPES for x in operands):
        return None
    if ufunc.signature and out is not None:  # only a map may write to an argument
        return None
    given = [Array._at(Buffer(MISSING, x), 0, x) if type(x) is Form else x() for x in operands]
    keywords |= {} if out is None else {"out": (given[out],)}
    try:
        call = ufunc._prepare([given[place] for place in places], keywords)[0]
    except (TypeError, ValueError):
        return None
    uses, output = list(map(Use, places)), len(operands) if out is None else out
    if not resized:
        return call.step(uses, output, has_out=out is not None)
    general = None if call.arrange else ufunc._resized(call, out is not None)
    return general and general.step(uses, output)


def _method(method: Callable[..., Any], resized: bool, count: int, *parts: Any) -> Any:
    if resized and (name := method.__name__) in _MOVING:
        theirs = operator.attrgetter(name) if name in _PROPERTIES else getattr(np.ndarray, name)
        return _followed(method, partial(Moving, theirs), resized, count, parts)
    return _traced(method, method.__name__, resized, count, parts)


def _function(resized: bool, count: int, function: Callable[..., Any], *parts: Any) -> Any:
    return _traced(function, "", resized, count - 1, parts)


def _shaped(resized: bool, count: int, function: Callable[..., Any], *parts: Any) -> Any:
    if resized and count < 3:
        return None
    return _followed(function, partial(Filling, 1), resized, count - 1, parts)


def _numpys_function(resized: bool, count: int, theirs: Any, *parts: Any) -> Any:
    if takes_like(theirs):
        return None
    ours, name = MethodType(run_routine, theirs), theirs.__name__  # a `partial` would be merged
    if resized and name in _MOVING:
        return _followed(ours, partial(Moving, theirs), resized, count - 1, parts)
    if resized and name in _LIKE and count < 4 and "shape" not in parts:
        return _followed(ours, partial(Filling, 0), resized, count - 1, parts)
    return _traced(ours, name, resized, count - 1, parts)


def _traced(
    routine: Callable[..., Any], name: str, resized: bool, count: int, parts: Sequence[Any]
) -> Any:
    is_possible = not resized or name in _OF_ANY_SIZE
    return _followed(routine, Trace, resized, count, parts) if is_possible else None


def _followed(
    routine: Callable[..., Any],
    new_trace: Callable[[bool], Trace],
    resized: bool,
    count: int,
    parts: Sequence[Any],
) -> Any:
    """The step of a routine whose first `count` arguments are positional."""

    def step(is_variable: bool) -> Any:
        trace, rest = new_trace(is_variable), iter(parts)
        values = [_argument(part, rest, trace) for part in rest]
        keywords = dict(zip(values[count::2], values[count + 1 :: 2]))
        return trace.step_for(partial(routine, *values[:count], **keywords), resized=resized)

    shapes = [part.shape for part in parts if type(part) is Form]
    found = None if any(0 in shape for shape in shapes) else step(False)
    # A 0-d array stands for a scalar or for an array, and its form does not say which.
    return None if found and () in shapes and _outline(found) != _outline(step(True)) else found


def _outline(step: Step | None) -> Any:
    return step and (len(step.launches), step.made, step.result, step.is_variable)


def _argument(part: Any, rest: Iterator[Any], trace: Trace) -> Any:
    """What a key's next parts stand for."""
    if type(part) is Form:
        return trace.argument(part)
    value = next(rest)
    if part in (tuple, list):
        return part([_argument(next(rest), rest, trace) for _ in range(value)])
    return _as_float(_as_bits(value))[0] if part is float else value
