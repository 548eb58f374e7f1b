"""A ufunc's five methods. They check their arguments as NumPy does, and choose the programs."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np

from ..dtypes import INT64, UINT64, DType, requested_dtype
from ..encoding import encode
from ..expr.reducer import LeftFold, Reducer
from ..interop.adapters import with_standins
from ..interop.operands import ByteSwapped, as_array, as_operand, check_writeable, is_foreign
from ..interop.overrides import (
    check_unmasked,
    defer,
    is_masked,
    operands_in,
    wrap_like,
    wraps_results,
)
from ..interop.pytorch import is_tensor
from ..maths import reducers
from ..scalars import WEAK_TYPES, packer
from ..typetable import Function, TypeSignature
from . import few, scatter
from .axiswise import (
    Operand,
    Work,
    by_value,
    leaf_count,
    read_axes,
    read_out,
    repeat_key,
    repeated,
    run,
)
from .elementwise import check_mask
from .keywords import gather_out, read_where
from .segments import reduce_segments

ABSENT: Any = np._NoValue
"""NumPy's own mark for a keyword that was not given, which its functions pass on."""

_MOST_DIMENSIONS = 64

INPUT_NAMES = ("array", "indices")
"""The inputs that `reduce`, `accumulate` and `reduceat` also take by keyword."""

Arguments = ParamSpec("Arguments")


def _deferring(
    inputs: int, *names: str
) -> Callable[
    [Callable[Concatenate[Any, Arguments], Any]], Callable[Concatenate[Any, Arguments], Any]
]:
    """Hand the method to a foreign operand, with all but its first `inputs` arguments by name."""

    def decorate(
        method: Callable[Concatenate[Any, Arguments], Any],
    ) -> Callable[Concatenate[Any, Arguments], Any]:
        own = method.__name__.lstrip("_")

        @wraps(method)
        def call(self: Any, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Any:
            name = f"{self.__name__}.{own}"
            if self.signature:
                raise TypeError(f"{name} is not defined: the function has core dimensions")
            given = list(arguments[:inputs])
            named = dict(zip(names, arguments[inputs:])) | keywords
            if names:
                given += [
                    named.pop(key) for key in INPUT_NAMES[len(given) : inputs] if key in named
                ]
            out = named.pop("out", None)
            if named.get("initial") is ABSENT:
                del named["initial"]
            if names and isinstance(out, tuple):
                if len(out) != 1:
                    raise ValueError(f"{name}: out= must have 1 entry; got {len(out)}")
                (out,) = out
            if out is not None:
                named["out"] = out if isinstance(out, tuple) else (out,)
            operands = operands_in(given, named)
            if any(map(is_foreign, operands)) or any(map(is_tensor, operands)):
                inspect.signature(method).bind(self, *arguments, **keywords)
                if own == "outer":
                    named = gather_out(self._function, given, named)[1]
                result = with_standins(self, own, given, named)
                if result is NotImplemented:
                    return defer(self, own, given, named)
                return result
            check_unmasked(name, operands)
            if own != "outer" and any(map(is_masked, operands)):
                raise TypeError(f"{name} takes no mask: pass the masked array's filled() or data")
            try:
                result = method(self, *arguments, **keywords)
            except ByteSwapped:
                return with_standins(self, own, given, named)
            if names and (out is None or out is ...) and wraps_results(given[0]):
                return wrap_like(given[:1], result, scalar=out is None)
            return result

        return call

    return decorate


class Methods:
    """The part of `Ufunc` that goes along axes or by indices."""

    _function: Function
    _in_numpy: np.ufunc | None
    __call__: Callable[..., Any]

    @_deferring(1, "axis", "dtype", "out", "keepdims", "initial", "where")
    def reduce(
        self,
        array: Any,
        axis: Any = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = ABSENT,
        where: Any = True,
    ) -> Any:
        """Reduce along `axis`: an integer, a tuple of them, or None for all.

        An associative function joins adjacent pairs, level by level, and `initial` or else the
        identity joins last. Any other folds from the left, `initial` first.
        """
        return reduce(self._function, array, axis, dtype, out, keepdims, initial, where)

    @_deferring(1, "axis", "dtype", "out")
    def accumulate(self, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None) -> Any:
        """The reduction of each leading part along `axis`, in the order that `reduce` uses."""
        return accumulate(self._function, array, axis, dtype, out)

    @_deferring(2, "axis", "dtype", "out")
    def reduceat(
        self, array: Any, indices: Any, axis: Any = 0, dtype: Any = None, out: Any = None
    ) -> Any:
        """Reduce from each of `indices` up to the next, or to the end, along `axis`."""
        name, operand, (number,) = _start(self._function, "reduceat", array, axis)
        out, sig, target = _types(self._function, name, operand, dtype, out)
        worker = _worker(self._function, sig, operand[1].dtype, target)
        return reduce_segments(name, worker, operand, indices, number, out)

    @_deferring(2)
    def outer(self, a: Any, b: Any, /, **keywords: Any) -> Any:
        """The function of every pair: an element of `a` and one of `b`."""
        if self._function.nin != 2:
            raise ValueError(f"{self._function.name}.outer needs a binary function")
        name = f"{self._function.name}.outer"
        # A matrix cannot gain axes.
        a, b = (np.asarray(x) if isinstance(x, np.matrix) else as_array(x) for x in (a, b))
        if a.ndim + b.ndim > _MOST_DIMENSIONS:
            raise ValueError(f"{name}: {a.ndim + b.ndim} dimensions are over {_MOST_DIMENSIONS}")
        column = a[(..., *[None] * b.ndim)]
        if column.shape != (*a.shape, *[1] * b.ndim):
            raise TypeError(f"{name}: a {type(a).__name__} cannot be reshaped: pass np.asarray(a)")
        return self(column, b, **keywords)

    def at(self, a: Any, indices: Any, b: Any = None, /) -> None:
        """Update `a[indices]` in place. An index that repeats is applied each time, in order."""
        operands = a, indices, b
        if not (
            scatter.repeated(self._function, *operands) or few.updated(self._in_numpy, *operands)
        ):
            return self._at(a, indices, *([] if b is None else [b]))  # type: ignore[no-any-return]

    @_deferring(3)
    def _at(self, a: Any, indices: Any, b: Any = None, /) -> None:
        function, name = self._function, f"{self._function.name}.at"
        if function.nin > 2 or function.output_count() > 1:
            raise ValueError(f"{name} needs a unary or binary function with one output")
        if (b is None) != (function.nin == 1):
            raise ValueError(f"{name} takes {'no' if b is not None else 'a'} second operand")
        check_writeable(name, a)
        array = as_operand(a)
        others = [] if b is None else [_read_update(name, b, array[1].dtype)]
        types = tuple(form.dtype for _, form in (array, *others))
        sig = function.resolve(types, casting="unsafe")
        if function.check_scalar and type(b) in WEAK_TYPES:
            function.check_scalar(sig, 1, b)
        scatter.update(function, sig, array, indices, others[0] if others else scatter.NO_VALUE)


def reduce(
    function: Function,
    array: Any,
    axis: Any,
    dtype: Any,
    out: Any,
    keepdims: bool,
    initial: Any,
    where: Any,
    *,
    skips_nan: bool = False,
) -> Any:
    """`Ufunc.reduce`. With `skips_nan`, a NaN counts as the identity."""
    key = None
    if (dtype is None or dtype is bool) and out is None and initial is ABSENT and where is True:
        key = repeat_key((function, dtype, skips_nan), array, axis, keepdims)
    if (result := repeated(key, array)) is not None:
        return result
    name, operand, axes = _start(function, "reduce", array, axis)
    out, sig, target = _types(function, name, operand, dtype, out)
    form, (own,) = operand[1], sig.output_types
    if len(axes) > 1 and not function.associative:
        raise ValueError(f"{name}: the function is not associative, so it takes at most one axis")
    masks, first = read_mask(name, where), _read_initial(name, function, initial, own)
    empty = leaf_count(form, axes) == 0
    if not first and empty:
        raise ValueError(
            f"zero-size array to reduction operation {function.name} which has no identity"
        )
    if not first and masks:
        raise ValueError(f"{name}: with no identity, where= needs initial=")
    options = {"initial": first[0][1].dtype if first else None, "masked": bool(masks)}
    worker: Reducer | LeftFold
    if empty:
        worker, masks = reducers.only_initial(form.dtype, own, target, first[0][1].dtype), []
    else:
        worker = _worker(function, sig, form.dtype, target, skips_nan=skips_nan, **options)
    return run(
        Work(name, worker, axes, bool(keepdims), resizes=True), [operand, *masks, *first], out, key
    )


def accumulate(
    function: Function, array: Any, axis: Any, dtype: Any, out: Any, *, skips_nan: bool = False
) -> Any:
    """`Ufunc.accumulate`. With `skips_nan`, a NaN counts as the identity."""
    is_plain = dtype is None and out is None
    key = repeat_key((accumulate, function, skips_nan), array, axis, False) if is_plain else None
    if (result := repeated(key, array)) is not None:
        return result
    name, operand, axes = _start(function, "accumulate", array, axis)
    out, sig, target = _types(function, name, operand, dtype, out)
    worker = _worker(function, sig, operand[1].dtype, target, skips_nan=skips_nan)
    return run(Work(name, worker, axes, scans=True, resizes=True), [operand], out, key)


def read_mask(name: str, where: Any) -> list[Operand]:
    """`where=`, as no operand or one."""
    if where is True:
        return []
    mask = as_operand(bool(where) if type(where) in WEAK_TYPES else read_where(where))
    check_mask(name, mask[1])
    return [mask]


def _start(
    function: Function, method: str, array: Any, axis: Any
) -> tuple[str, Operand, tuple[int, ...]]:
    """A method's name, its operand and its axes."""
    name = f"{function.name}.{method}"
    if (function.nin, function.output_count()) != (2, 1):
        raise ValueError(f"{name} needs a binary function with one output")
    _, form = operand = as_operand(array)
    if method != "reduce" and not form.shape:
        raise TypeError(f"{name} needs an array with an axis; got a scalar")
    axes = read_axes(axis, len(form.shape))
    if method != "reduce" and len(axes) != 1:
        raise ValueError(f"{name} takes exactly one axis; got {len(axes)}")
    return name, operand, axes


def _types(
    function: Function, name: str, operand: Operand, dtype: Any, out: Any
) -> tuple[Any, TypeSignature, DType]:
    """A method's `out=`, its signature and the type of its result."""
    out, target = read_out(name, out)
    wanted, stored = (
        None if dtype is None else requested_dtype(dtype),
        target.dtype if target else None,
    )
    sig = reducers.reduction_signature(function, operand[1].dtype, wanted, stored)
    return out, sig, stored or sig.output_types[0]


def _worker(
    function: Function, sig: TypeSignature, *types: DType, skips_nan: bool = False, **options: Any
) -> Reducer | LeftFold:
    if function.associative:
        return reducers.reducer(function, sig, *types, skips_nan=skips_nan, **options)
    return reducers.left_fold(sig, *types, **options)


def _read_update(name: str, value: Any, target: DType) -> Operand:
    """The second operand of `at`, where NumPy's Python scalars are not weak."""
    if type(value) is int and not INT64.min <= value <= UINT64.max:
        if target.kind not in "fc":
            raise OverflowError(f"{name}: Python integer {value} out of bounds for {target}")
        value = float(value)
    return as_operand(value)


def _read_initial(name: str, function: Function, initial: Any, dtype: DType) -> list[Operand]:
    """`initial=`, or else the identity, as no operand or one."""
    if initial is None or (initial is ABSENT and function.identity is None):
        return []
    if initial is ABSENT:
        return [_identity(function, dtype)]
    if weak := WEAK_TYPES.get(type(initial)):
        if weak.kind == "c" and dtype.kind not in "bc":
            raise TypeError(f"{name}: a complex initial= does not fit {dtype}")
        return [by_value(packer(weak, dtype)(initial), dtype)]
    operand = as_operand(initial)
    if operand[1].shape:
        raise TypeError(f"{name}: initial= must be a scalar; got shape {operand[1].shape}")
    return [operand]


@lru_cache(maxsize=256)
def _identity(function: Function, dtype: DType) -> Operand:
    assert function.identity is not None
    return by_value(encode(function.identity, dtype.part).to_bytes(dtype.itemsize, "little"), dtype)
