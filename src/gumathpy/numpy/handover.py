"""The one path by which a call goes to NumPy or CuPy, on its arrays' own device.

`moving`, `comparing` and `computing` first cast the operands, with our kernels, to one type that
the library knows. So the library converts nothing, and never meets bfloat16 or complex32.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import ROUTINES, implements
from ..backends import HOST, get_device
from ..dtypes import DType, as_dtype, common_type
from ..graph.deferring import at_once
from ..graph.repeating import is_tracing, numpys_call
from ..graph.scopes import as_step
from ..interop.operands import is_cupy
from ..plan.library import Library
from ..reproducibility import check_may_hand_over, is_reproducible
from .operands import (
    as_type,
    deliver,
    inexact,
    is_traced,
    mapped,
    place_of,
    placed,
    setting,
    shared_type,
    together,
    type_of,
)

Function = Callable[..., Any]

_EXACT = frozenset((np.sort, np.argsort, np.pad))
"""What `computing` is given that rounds nothing, and so may run under `gm.reproducible()`."""
_SHAPED_BY_SHAPES = frozenset(
    [
        *("sort", "argsort", "lexsort", "partition", "argpartition", "searchsorted"),
        *("isin", "packbits", "unpackbits", "cond"),
        *("resize", "convolve", "correlate", "solve", "inv", "det", "slogdet", "cholesky", "qr"),
        *("svd", "svdvals", "eigh", "eigvalsh", "pinv", "matrix_rank", "hfft", "ihfft"),
        *(f"{kind}fft{axes}" for kind in ("", "i", "r", "ir") for axes in ("", "2", "n")),
    ]
)
"""They give new arrays, whose shapes and dtypes depend on no value. So they can be repeated."""


def hand_over(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Have the library of the `Array`s' device do what NumPy's `function` does.

    Other arguments are passed as they are. The arrays that come back are wrapped.
    """
    return as_step(function, partial(_as_jit_can, function), *arguments, **keywords)


def _as_jit_can(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    if function.__name__ not in _SHAPED_BY_SHAPES:
        return _handed_over(function, arguments, keywords)
    if is_tracing():
        call = HOST.library().call
        return numpys_call(lambda *arrays: call(function, arrays, keywords), *arguments)
    return at_once(f"np.{function.__name__}", _handed_over, function, arguments, keywords)


def _handed_over(function: Function, arguments: Any, keywords: Any) -> Any:
    place = place_of(function.__name__, arguments, keywords)
    library = get_device(place).library()
    arguments, keywords = mapped(partial(_lent, place, library), (arguments, keywords))
    return mapped(partial(_wrapped, place), library.call(function, arguments, keywords))


def in_library(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Hand over a function that has no routine. bfloat16 and complex32 are widened for good."""
    check_may_hand_over(f"{function.__module__}.{function.__name__}")
    out = keywords.pop("out", None)
    arguments, keywords = mapped(_known, (arguments, keywords))
    return deliver(function.__name__, hand_over(function, *arguments, **keywords), out)


def in_numpy(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Leave a call with text, dates or objects to NumPy. An `Array` in it must be on the CPU."""
    place = keywords.pop("device", None) or "cpu"
    arguments, keywords = mapped(_as_numpys, (arguments, keywords))
    return placed(function(*arguments, **keywords), place)


def _as_numpys(x: Any) -> Any:
    return np.asarray(_known(x)) if isinstance(x, Array) else x


def _known(x: Any) -> Any:
    foreign = isinstance(x, Array) and type_of(x).is_extension
    return x.astype(type_of(x).working) if foreign else x


def moving(function: Function, operands: Sequence[Any], /, **settings: Any) -> Any:
    """Hand over a function that only moves one array's elements, and fills with zeros."""
    (x,) = together(function.__name__, *operands)
    if not (dtype := type_of(x)).is_extension:
        return hand_over(function, x, **setting(settings))
    return hand_over(function, x.view(dtype.unsigned), **setting(settings)).view(dtype)


def comparing(function: Function, operands: Sequence[Any], /, **settings: Any) -> Any:
    """Hand over a function that compares elements, and gives some of them or their positions."""
    arrays = together(function.__name__, *operands)
    dtype = shared_type(arrays)
    wide = get_device(arrays[0].device).library().comparison_type(dtype)
    result = hand_over(function, *(as_type(x, wide) for x in arrays), **setting(settings))
    return narrowed(result, wide, dtype)


def computing(
    function: Function, operands: Sequence[Any], /, *, floats: bool = False, **settings: Any
) -> Any:
    """Hand over arithmetic. With `floats`, integers become float64, as in `np.linalg`."""
    if function not in _EXACT:
        check_may_hand_over(f"{function.__module__}.{function.__name__}")
    arrays = together(function.__name__, *operands)
    types = set(map(type_of, arrays))
    dtype = common_type(*(map(inexact, types) if floats else types))
    wide = [as_type(x, dtype.working) for x in arrays]
    return narrowed(hand_over(function, *wide, **setting(settings)), dtype.working, dtype)


def narrowed(result: Any, wide: DType, dtype: DType) -> Any:
    """`result`, with what was computed in `wide` rounded to `dtype`."""
    if wide is dtype:
        return result
    back = {wide.part: dtype.part, wide: dtype}
    return mapped(
        lambda x: as_type(x, back.get(type_of(x), type_of(x))) if isinstance(x, Array) else x,
        result,
    )


def route(carry: Function, *functions: Function, operands: int = 1) -> None:
    """Implement `functions` as `carry(function, arrays, **settings)`.

    The arrays are the first `operands` arguments. The others go by name, unless they are defaults,
    because CuPy orders them differently and lacks some.
    """
    for function in functions:
        implements(function)(partial(_routed, carry, function, operands))


def in_scope(function: Function, *, traces: bool = False) -> Callable[[Function], Function]:
    """Register what runs under `gm.reproducible()` in place of `function`'s routine.

    With `traces`, it runs inside a ufunc or gufunc too.
    """

    def register(ours: Function) -> Function:
        usual = ROUTINES[function]

        @implements(function)
        def either(*arguments: Any, **keywords: Any) -> Any:
            is_ours = is_reproducible() or (traces and any(map(is_traced, arguments)))
            return as_step(function, ours if is_ours else usual, *arguments, **keywords)

        return ours

    return register


_signature = cache(inspect.signature)


def _routed(carry: Function, function: Function, count: int, /, *given: Any, **named: Any) -> Any:
    if len(given) == count and not named:
        return deliver(function.__name__, carry(function, given), None)
    signature = _signature(function)
    settings = signature.bind(*given, **named).arguments
    arrays = [settings.pop(name) for name in list(signature.parameters)[:count]]
    out = settings.pop("out", None)
    for name, value in list(settings.items()):
        default = signature.parameters[name].default
        if type(value) is type(default) and value == default:
            del settings[name]
    return deliver(function.__name__, carry(function, arrays, **settings), out)


def _lent(place: str, library: Library, x: Any) -> Any:
    """An `Array`'s memory, as `library` can read it."""
    if not isinstance(x, Array):
        return x
    x = x.to_device(place)
    return (x if library.reads(x._form) else x.copy()).unwrap()


def _wrapped(place: str, x: Any) -> Any:
    if not isinstance(x, np.ndarray | np.generic) and not is_cupy(x):
        return x
    try:
        as_dtype(x.dtype)
    except TypeError:
        return x
    return asarray(x, device=place)._as_variable(False)  # CuPy has no scalars
