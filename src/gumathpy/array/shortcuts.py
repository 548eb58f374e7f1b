"""Puts compiled methods in front of `Array`'s busiest, and finds the steps that they take.

A finder is given `is_reproducible()`, the form of `out=` or None, and each argument's form, or its
type if it is no `Array`.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache, partial
from struct import Struct
from typing import Any

import numpy as np

from ..backends import get_device, opened
from ..cpu.methods import Context, Style, method
from ..graph.scopes import graphs
from ..interop.operands import SCALAR_FORMS, form_of
from ..plan.cache import NOT_YET, plans
from ..plan.form import IMMEDIATE, Form, shared_form
from ..reproducibility import is_reproducible
from ..ufuncs import few
from ..ufuncs.registry import built_in, twins
from ..ufuncs.ufunc import Ufunc
from .array import Array
from .conversion import assignment_settings

_UNARY = {"neg": "negative", "abs": "absolute", "invert": "invert"}
_COMPARISONS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
_COMPARISONS |= {"eq": "equal", "ne": "not_equal", "matmul": "matmul"}
_ARITHMETIC = {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"}
_ARITHMETIC |= {"floordiv": "floor_divide", "mod": "remainder"}
_ARITHMETIC |= {"lshift": "left_shift", "rshift": "right_shift"}
_ARITHMETIC |= {name: f"bitwise_{name}" for name in ("and", "or", "xor")}
_NUMPY_SCALARS = {np.float64, np.float32, np.int64, np.int32, np.complex128}
_unpackers = [Struct(f"{2 * ndim + 1}q").unpack for ndim in range(33)]
_COPY, _MATMUL = built_in["copy"], built_in["matmul"]


@cache
def install() -> None:
    def replace(
        name: str, find: Any, style: Style = Style.PLAIN, verbatim: int = 0, cls: type = Array
    ) -> None:
        parts = find, style, verbatim, Array, _view_form, few.picked_form, is_reproducible, graphs
        setattr(cls, name, method(Context(getattr(cls, name), *parts)))

    for name, function in (_UNARY | _COMPARISONS | _ARITHMETIC).items():
        replace(f"__{name}__", partial(_forward, built_in[function]))
    for name, function in _ARITHMETIC.items():
        replace(f"__r{name}__", partial(_reflected, built_in[function]))
        replace(f"__i{name}__", partial(_in_place, built_in[function]))
    replace("__getitem__", partial(_forward, _COPY), Style.INDEX)
    replace("__setitem__", _assignment, Style.INDEX)
    replace("__array_function__", _numpys_function, Style.FUNCTION, 1)
    replace("__array_ufunc__", _numpys_ufunc, Style.UFUNC, 3)
    replace("__call__", _our_ufunc, Style.UFUNC, 1, Ufunc)


def _view_form(form: Form, packed: bytes) -> Form:
    words, device = _unpackers[len(packed) >> 4](packed), form.device
    misalignment = (form.misalignment + words[0]) % (opened(device) or get_device(device)).alignment
    return shared_form(
        device, form.dtype, words[1::2], words[2::2], misalignment, Array, form.readonly
    )


def _forward(ufunc: Ufunc, mode: bool, out: None, *arguments: Any) -> Any:
    if ufunc is built_in["remainder"] and arguments[-1] is int and _is_long_index(arguments[0]):
        return None  # Python's method notes the result's range, which spares its check
    return _step(ufunc, arguments, range(len(arguments)))


def _is_long_index(form: Any) -> bool:
    return type(form) is Form and form.dtype.is_integer and form.size > few._MOST


def _reflected(ufunc: Ufunc, mode: bool, out: None, *arguments: Any) -> Any:
    return _step(ufunc, arguments, (1, 0)) if len(arguments) == 2 else None


def _in_place(ufunc: Ufunc, mode: bool, out: None, *arguments: Any) -> Any:
    is_usual = len(arguments) == 2 and type(arguments[0]) is Form and arguments[0].shape
    return _step(ufunc, arguments, (0, 1), arguments[0]) if is_usual else None


def _assignment(mode: bool, out: None, target: Form, value: Any = None) -> Any:
    settings = assignment_settings(target.dtype, value)
    return settings and _step(_COPY, (target, value), (1,), target, settings)


def _numpys_function(mode: bool, out: None, function: Any, *forms: Any) -> Any:
    if function is np.where:
        return _step(built_in["where"], (function, *forms), range(1, len(forms) + 1))
    if function is np.dot and [type(x) is Form and 0 < len(x.shape) < 3 for x in forms] == [1, 1]:
        return _step(_MATMUL, (function, *forms), (1, 2))
    return None


def _numpys_ufunc(mode: bool, out: Form | None, *arguments: Any) -> Any:
    if len(arguments) < 4 or arguments[2] != "__call__" or not (ufunc := twins.get(arguments[1])):
        return None
    return _step(ufunc, arguments, range(3, len(arguments)), out)


def _our_ufunc(mode: bool, out: Form | None, *arguments: Any) -> Any:
    is_built_in = built_in.get(arguments[0].__name__) is arguments[0]
    return _step(arguments[0], arguments, range(1, len(arguments)), out) if is_built_in else None


def _step(
    ufunc: Ufunc,
    arguments: Sequence[Any],
    places: Sequence[int],
    out: Form | None = None,
    settings: tuple[Hashable, ...] = ("out",),
) -> Any:
    """For the inputs at `places`."""
    forms: list[Form] = []
    packers = {}
    for place in places:
        form: Any = arguments[place]
        if form in _NUMPY_SCALARS:
            form, packers[len(forms)] = form_of(form()), form.tobytes
        elif type(form := SCALAR_FORMS.get(form, form)) is not Form:
            return None
        if form.device not in ("cpu", IMMEDIATE):
            return None
        forms.append(form)
    if len(forms) != ufunc.nin or (out and (out.device != "cpu" or out.readonly)):
        return None
    plan = ufunc._known([*forms, out], settings) if out else ufunc._known(forms, ())
    if ufunc is _MATMUL and not out and len(forms[0].shape) == 2:  # its exact plan takes longer
        plan = plans.get((ufunc._key, *[form.structure for form in forms])) or plan
    return plan.step(forms, out, places, packers) if plan else NOT_YET
