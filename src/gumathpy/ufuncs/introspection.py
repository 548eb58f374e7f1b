"""What NumPy's ufuncs say of themselves: their call signature, and the dtypes of a call."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from ..dtypes import Casting, DType, as_dtype, can_cast, check_casting
from ..maths.reducers import reduction_signature
from ..scalars import WEAK_TYPES
from ..typetable import Function
from .keywords import fixed_types

_ABSENT: Any = np._NoValue
_ELEMENTWISE = {"where": True}
_CORE = {"axes": _ABSENT, "axis": _ABSENT, "keepdims": False}
_COMMON = {"casting": "same_kind", "order": "K", "dtype": None, "subok": True, "signature": None}


class CallSignature:
    """A ufunc's `__signature__`. A user's traced function keeps its body's; the class has none."""

    def __get__(self, ufunc: Any, owner: object = None) -> inspect.Signature | None:
        if ufunc is None:
            return None
        if hasattr(ufunc, "__wrapped__") and not ufunc.__module__.startswith("gumathpy"):
            return inspect.signature(ufunc.__wrapped__)
        parameter = inspect.Parameter
        inputs = ["x"] if ufunc.nin == 1 else [f"x{i + 1}" for i in range(ufunc.nin)]
        out = None if ufunc.nout == 1 else (None,) * ufunc.nout
        keywords = (_CORE if ufunc.signature else _ELEMENTWISE) | _COMMON
        return inspect.Signature(
            [
                *(parameter(name, parameter.POSITIONAL_ONLY) for name in inputs),
                parameter("out", parameter.POSITIONAL_OR_KEYWORD, default=out),
                *(parameter(k, parameter.KEYWORD_ONLY, default=v) for k, v in keywords.items()),
            ]
        )


def resolve_dtypes(
    function: Function, dtypes: Any, signature: Any, casting: Casting, reduction: bool
) -> tuple[np.dtype[Any], ...]:
    """See `Ufunc.resolve_dtypes`."""
    name, nin = f"{function.name}.resolve_dtypes", function.nin
    if type(dtypes) is not tuple or len(dtypes) != nin + function.output_count():
        raise TypeError(f"{name} takes a tuple of a dtype for each input and output; got {dtypes}")
    check_casting(casting)
    types, fixed = [_read(name, spec) for spec in dtypes], fixed_types(function, None, signature)
    if reduction:
        if len(types) != 3 or nin != 2 or types[1] is None or types[2] is not None:
            raise TypeError(f"{name}: a reduction's dtypes are (out or None, array, None)")
        sig = reduction_signature(function, types[1], fixed[0] if fixed else None, types[0])
        function.check_cast(1, types[1], sig.input_types[1], casting)
    else:
        if len(inputs := tuple(filter(None, types[:nin]))) < nin:
            raise TypeError(f"{name}: only an output's dtype may be None")
        sig = function.resolve(inputs, fixed, casting)
    for made, target in zip(sig.output_types, types[nin:]):
        if target and not can_cast(made, target, casting):
            raise TypeError(f"{name}: cannot cast {made} to {target} with casting={casting!r}")
    return sig.inputs + sig.outputs


def _read(name: str, spec: Any) -> DType | None:
    if isinstance(spec, np.dtype):
        return as_dtype(spec)
    if spec is None or (isinstance(spec, type) and spec in WEAK_TYPES):
        return None if spec is None else WEAK_TYPES[spec]
    raise TypeError(f"{name} takes NumPy dtypes, int, float, complex and None; got {spec!r}")
