"""The one path by which a call goes to NumPy or CuPy, on its arrays' own device.

`moving`, `comparing` and `computing` first cast the operands, with our kernels, to one type that
the library knows. So the library converts nothing, and never meets bfloat16 or complex32.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, reduce
from importlib import import_module
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..array.registry import ROUTINES, implements
from ..backends import get_device
from ..dtypes import BFLOAT16, COMPLEX32, COMPLEX128, FLOAT64, DType, as_dtype, common_type
from ..interop.operands import Wrapper, is_cupy
from ..reproducibility import is_reproducible
from .operands import (
    as_type,
    deliver,
    inexact,
    mapped,
    place_of,
    setting,
    shared_type,
    together,
    type_of,
)

Function = Callable[..., Any]

NUMPY_DEVICES = ("cpu",)


def uses_numpy(device: str) -> bool:
    """Whether NumPy is the library for `device`, and not CuPy."""
    return device in NUMPY_DEVICES


@contextmanager
def cupy_on(device: str) -> Iterator[Any]:
    """CuPy, set to run on `device` and to raise `LinAlgError` where NumPy does."""
    with get_device(device).indexing() as cupy, import_module("cupyx").errstate(linalg="raise"):
        yield cupy


def refusal(function: Function, what: str = "") -> TypeError:
    name = f"{function.__module__}.{function.__name__}"
    return TypeError(
        f"{name}{what and ' with '}{what} cannot run on a GPU, and an array never moves to the "
        'host unasked: use to_device("cpu") or to_numpy()'
    )


def hand_over(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Call NumPy's `function`, or CuPy's of the same name, on the memory of the `Array`s given.

    Other arguments are passed as they are. The arrays that come back are wrapped.
    """
    place = place_of(function.__name__, arguments, keywords)
    if uses_numpy(place):
        arguments, keywords = mapped(_for_numpy, (arguments, keywords))
        with np.errstate(all="ignore"):
            return mapped(partial(_wrapped, place), function(*arguments, **keywords))
    arguments, keywords = mapped(partial(_for_cupy, place), (arguments, keywords))
    with cupy_on(place) as cupy:
        try:
            theirs = reduce(getattr, [*function.__module__.split(".")[1:], function.__name__], cupy)
        except AttributeError:
            raise refusal(function) from None
        if lacking := [name for name in keywords if not _takes(theirs, name)]:
            raise refusal(function, f"{lacking[0]}=")
        try:
            result = theirs(*arguments, **keywords)
        except NotImplementedError as error:
            raise refusal(function, f"these arguments ({error})") from None
    return mapped(partial(_wrapped, place), result)


def on_cpu_only(
    function: Function, arguments: Any, keywords: Any, beside: Array, what: str = ""
) -> Any:
    """Run a function of which nothing is known. bfloat16 and complex32 are widened for good."""
    if not uses_numpy(place_of(function.__name__, beside, arguments, keywords)):
        raise refusal(function, what)

    out = keywords.get("out")
    named = {name: value for name, value in keywords.items() if name != "out"}
    arguments, named = mapped(_known, (arguments, named))
    return deliver(function.__name__, hand_over(function, *arguments, **named), out)


def in_numpy(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Run a function that has no routine."""
    return on_cpu_only(function, arguments, keywords, asarray(0))


def _known(x: Any) -> Any:
    foreign = isinstance(x, Array) and type_of(x) in (BFLOAT16, COMPLEX32)
    return x.astype(type_of(x).working) if foreign else x


def moving(function: Function, operands: Sequence[Any], /, **settings: Any) -> Any:
    """Hand over a function that only moves elements and fills with zeros. It may move bits."""
    arrays = together(function.__name__, *operands)
    dtype = shared_type(arrays)
    bits = [as_bits(x, dtype) for x in arrays]
    return from_bits(hand_over(function, *bits, **setting(settings)), dtype)


def as_bits(x: Array, dtype: DType) -> Array:
    """`x` as `dtype`, seen as integers if that is a type which the libraries lack."""
    x = as_type(x, dtype)
    return x.view(dtype.unsigned) if dtype in (BFLOAT16, COMPLEX32) else x


def from_bits(x: Array, dtype: DType) -> Array:
    return x if type_of(x) is dtype else x.view(dtype)


def comparing(function: Function, operands: Sequence[Any], /, **settings: Any) -> Any:
    """Hand over a function that compares elements, and gives some of them or their positions."""
    arrays = together(function.__name__, *operands)
    dtype = shared_type(arrays)
    wide = dtype.working
    if dtype.kind in "fc" and not uses_numpy(arrays[0].device):
        # CuPy's kernels take a subnormal float32 for zero.
        wide = COMPLEX128 if dtype.kind == "c" else FLOAT64
    result = hand_over(function, *(as_type(x, wide) for x in arrays), **setting(settings))
    return narrowed(result, wide, dtype)


def computing(
    function: Function, operands: Sequence[Any], /, *, floats: bool = False, **settings: Any
) -> Any:
    """Hand over arithmetic. With `floats`, integers become float64, as in `np.linalg`."""
    arrays = together(function.__name__, *operands)
    types = set(map(type_of, arrays))
    dtype = common_type(*(map(inexact, types) if floats else types))
    wide = [as_type(x, dtype.working) for x in arrays]
    return narrowed(hand_over(function, *wide, **setting(settings)), dtype.working, dtype)


def narrowed(result: Any, wide: DType, dtype: DType) -> Any:
    """`result`, with what was computed in `wide` rounded to `dtype`."""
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


def in_scope(function: Function) -> Callable[[Function], Function]:
    """Register what runs under `gm.reproducible()` in place of `function`'s routine."""

    def register(ours: Function) -> Function:
        usual = ROUTINES[function]

        @implements(function)
        def either(*arguments: Any, **keywords: Any) -> Any:
            return (ours if is_reproducible() else usual)(*arguments, **keywords)

        return ours

    return register


_signature = cache(inspect.signature)


def _routed(carry: Function, function: Function, count: int, /, *given: Any, **named: Any) -> Any:
    signature = _signature(function)
    settings = signature.bind(*given, **named).arguments
    arrays = [settings.pop(name) for name in list(signature.parameters)[:count]]
    out = settings.pop("out", None)
    for name, value in list(settings.items()):
        default = signature.parameters[name].default
        if type(value) is type(default) and value == default:
            del settings[name]
    return deliver(function.__name__, carry(function, arrays, **settings), out)


def _for_numpy(x: Any) -> Any:
    if not isinstance(x, Wrapper):
        return x
    memory = x._memory.view()
    if x._form.readonly:
        memory.flags.writeable = False
    return memory


def _for_cupy(place: str, x: Any) -> Any:
    """Memory that every CuPy function reads rightly, and of which it may return a view."""
    if not isinstance(x, Array):
        return x
    x = x.to_device(place)
    flags = x.flags
    if not (flags.c_contiguous and flags.aligned and flags.writeable):
        x = x.copy()
    return x._memory


def _wrapped(place: str, x: Any) -> Any:
    if not isinstance(x, np.ndarray | np.generic) and not is_cupy(x):
        return x
    try:
        as_dtype(x.dtype)
    except TypeError:
        return x
    return asarray(x, device=place)._as_variable(False)  # CuPy has no scalars


@cache
def _takes(function: Function, keyword: str) -> bool:
    parameters = inspect.signature(function).parameters
    return keyword in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())
