"""Puts compiled methods in front of `Array`'s busiest, and finds the steps that they take.

A finder is given whether its step is to be `resized`, and then the rest of an exact key: see
`cpu.methods.keys`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from struct import Struct
from typing import Any

import numpy as np

from ..backends import get_device
from ..cpu.methods import Context, Style, compiled
from ..cpu.objects import as_method
from ..graph.repeating import Trace
from ..graph.scopes import graphs
from ..graph.small import Scope
from ..interop.operands import SCALAR_FORMS, form_of
from ..plan.cache import NOT_YET, plans, steps
from ..plan.form import Form
from ..plan.steps import Step, Use
from ..reproducibility import is_reproducible
from ..ufuncs.registry import built_in, twins
from ..ufuncs.ufunc import Ufunc
from . import warming
from .array import Array
from .conversion import assignment_settings
from .registry import TAKES_LIKE, run_routine

_UNARY = {"neg": "negative", "abs": "absolute", "invert": "invert"}
_COMPARISONS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
_COMPARISONS |= {"eq": "equal", "ne": "not_equal", "matmul": "matmul"}
_ARITHMETIC = {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"}
_ARITHMETIC |= {"floordiv": "floor_divide", "mod": "remainder"}
_ARITHMETIC |= {"lshift": "left_shift", "rshift": "right_shift"}
_ARITHMETIC |= {name: f"bitwise_{name}" for name in ("and", "or", "xor")}
_OF_ANY_SIZE = {"sum", "prod", "max", "min", "amax", "amin", "any", "all", "argmax", "argmin"}
_OF_ANY_SIZE |= {"copy", "astype", "__pow__"}
"""These routines make the same call whatever their array's size."""
_METHODS = (
    *("sum", "prod", "max", "min", "any", "all", "argmax", "argmin", "mean", "var", "std"),
    *("cumsum", "cumprod", "copy", "astype", "clip", "round", "conj", "__pow__", "reshape"),
    *("ravel", "flatten", "transpose", "swapaxes", "squeeze", "diagonal", "trace"),
)
_PROPERTIES = "T", "mT", "real", "imag"

_NUMPY_SCALARS = {np.float64, np.float32, np.int64, np.int32, np.complex128}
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

    def front(slow: Any, find: Any, style: Style, verbatim: int = 0, owner: type = Array) -> Any:
        return compiled(Context(slow, find, style, verbatim, owner, *common))

    def replace(
        name: str, find: Any, style: Style = Style.OPERATOR, verbatim: int = 0, owner: type = Array
    ) -> None:
        setattr(owner, name, as_method(front(getattr(owner, name), find, style, verbatim, owner)))

    for name, function in (_UNARY | _COMPARISONS | _ARITHMETIC).items():
        replace(f"__{name}__", partial(_forward, built_in[function]))
    for name, function in _ARITHMETIC.items():
        replace(f"__r{name}__", partial(_reflected, built_in[function]))
        replace(f"__i{name}__", partial(_in_place, built_in[function]))
    for name in _METHODS:
        replace(name, partial(_method, getattr(Array, name)), Style.ROUTINE)
    for name in _PROPERTIES:
        old = getattr(Array, name)
        get = front(old.fget, partial(_method, old.fget), Style.ROUTINE)
        setattr(Array, name, property(get, old.fset, doc=old.__doc__))
    replace("dot", _dot)
    replace("__getitem__", partial(_forward, _COPY), Style.INDEX)
    replace("__setitem__", _assignment, Style.INDEX)
    replace("__array_function__", _numpys_function, Style.FUNCTION, 1)
    replace("__array_ufunc__", _numpys_ufunc, Style.UFUNC, 3)
    replace("__call__", _our_ufunc, Style.UFUNC, 1, Ufunc)
    warming.pure = front(warming.pure, _function, Style.ROUTINE, 1)


def _learn(key: tuple[Any, ...], exact: tuple[Any, ...]) -> Any:
    find, _, *rest = exact
    step = find(any(a is not b for a, b in zip(key, exact)), *rest)
    steps[key] = 0 if step is NOT_YET else step
    return None if step is NOT_YET else step


def _forward(ufunc: Ufunc, resized: bool, count: int, *operands: Any) -> Any:
    return _step(ufunc, resized, operands, range(len(operands)))


def _reflected(ufunc: Ufunc, resized: bool, count: int, *operands: Any) -> Any:
    return _step(ufunc, resized, operands, (1, 0)) if count == 2 else None


def _in_place(ufunc: Ufunc, resized: bool, count: int, *operands: Any) -> Any:
    is_usual = count == 2 and type(operands[0]) is Form and operands[0].shape
    return _step(ufunc, resized, operands, (0, 1), 0) if is_usual else None


def _assignment(resized: bool, count: int, target: Form, value: Any = None) -> Any:
    settings = assignment_settings(target.dtype, value)
    return settings and _step(_COPY, resized, (target, value), (1,), 0, settings)


def _where(resized: bool, count: int, function: Any, *operands: Any) -> Any:
    return _forward(built_in["where"], resized, count, *operands)


def _numpys_dot(resized: bool, count: int, function: Any, *operands: Any) -> Any:
    return _dot(resized, count, *operands)


def _dot(resized: bool, count: int, *operands: Any) -> Any:
    is_matmul = [type(x) is Form and 0 < len(x.shape) < 3 for x in operands] == [True, True]
    return _step(_MATMUL, resized, operands, (0, 1)) if is_matmul else None


def _numpys_ufunc(resized: bool, count: int, _: Any, theirs: Any, method: str, *rest: Any) -> Any:
    ufunc = twins.get(theirs) if method == "__call__" else None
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
    settings: tuple[Hashable, ...] = ("out",),
) -> Any:
    """For the inputs at `places`, and the output at `out` if there is one."""
    forms, uses = [], []
    for place in places:
        kind, pack = operands[place], None
        if kind in _NUMPY_SCALARS:
            kind, pack = form_of(kind()), _bytes_of(kind)
        forms.append(SCALAR_FORMS.get(kind, kind))
        uses.append(Use(place, pack=pack))
    if len(forms) != ufunc.nin or set(map(type, forms)) != {Form}:
        return None
    if out is not None and operands[out].readonly:
        return None
    forms, settings = (forms, ()) if out is None else ([*forms, operands[out]], settings)
    output = len(operands) if out is None else out
    exact: Any = plans.get((ufunc._key, *forms, *settings))
    general: Any = plans.get((ufunc._key, *[form.structure for form in forms], *settings))
    if not (exact or general):
        return NOT_YET
    if resized:
        return general and general.step(uses, output)
    call = exact or general.planned(forms)
    return call and call.step(uses, output, has_out=out is not None)


def _bytes_of(kind: Any) -> Callable[[Any], bytes]:
    return Struct(np.dtype(kind).char).pack if kind is not np.complex128 else kind.tobytes


def _method(method: Callable[..., Any], resized: bool, count: int, *parts: Any) -> Any:
    return _traced(method, method.__name__, resized, count, parts)


def _function(resized: bool, count: int, function: Callable[..., Any], *parts: Any) -> Any:
    return _traced(function, "", resized, count - 1, parts)


def _numpys_function(resized: bool, count: int, theirs: Any, *parts: Any) -> Any:
    if theirs in TAKES_LIKE:
        return None
    return _traced(partial(run_routine, theirs), theirs.__name__, resized, count - 1, parts)


def _traced(
    routine: Callable[..., Any], name: str, resized: bool, count: int, parts: Sequence[Any]
) -> Any:
    """The step of a routine whose first `count` arguments are positional."""
    if resized and name not in _OF_ANY_SIZE:
        return None

    def step(is_variable: bool) -> Any:
        trace, rest = Trace(is_variable), iter(parts)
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
