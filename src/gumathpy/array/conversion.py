"""Wraps, moves, casts and assigns whole arrays, with our own kernels."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from ..backends import get_device
from ..dtypes import ALL, Casting, DType, can_cast, check_casting, common_type, requested_dtype
from ..graph import deferring
from ..interop.operands import SCALAR_FORMS, Wrapper, as_operand, new_form
from ..interop.overrides import is_masked
from ..plan.cache import plans
from ..plan.device import Device
from ..ufuncs.keywords import plain_settings
from ..ufuncs.registry import built_in
from .literals import PYTHON_DATA, check_real, from_numbers, holds_arrays, types_in
from .views import indexed, viewed

A = TypeVar("A", bound=Wrapper)

_COPY = built_in["copy"]


def _settings(signature: Any) -> tuple[Any, ...]:
    return "out", *plain_settings({"where": True, "signature": signature, "casting": "unsafe"})


_UNSAFE, _UNSAFE_AS = _settings(None), {dtype: _settings((dtype, dtype)) for dtype in ALL}


def wrapped(cls: type[A], data: Any, *, shared: bool = True) -> A:
    """`data`'s own memory, which is `shared` unless the caller has just made it."""
    if isinstance(data, cls):
        return data
    if is_masked(data):
        raise TypeError("an Array has no mask: pass the masked array's filled() or data")
    memory, form = as_operand(data)
    if isinstance(memory, Wrapper):
        return cls._at(memory._buffer, memory._offset, form.held_by(cls))
    if isinstance(memory, np.ndarray):
        form = form.held_by(cls, form.readonly or not memory.flags.writeable)
        memory = memory.view()  # ours alone: a user may set the shape or dtype of theirs
    array = cls._of(memory, form, shared=shared and not isinstance(data, np.generic))
    return array._as_variable(not isinstance(data, np.generic))


def converted(cls: type[A], data: Any, dtype: Any, device: str | None) -> A:
    """See `asarray`."""
    wanted = None if dtype is None else requested_dtype(dtype)
    place = None if device is None else get_device(device)
    array = (
        _from_python(cls, data, wanted, device) if type(data) in PYTHON_DATA else wrapped(cls, data)
    )
    # A cast is done on the GPU, if one is involved.
    if place and place.name != "cpu":
        array = moved(array, place)
    if wanted and wanted is not array._form.dtype:
        array = cast(array, wanted)
    return moved(array, place) if place else array


def _from_python(cls: type[A], data: Any, dtype: DType | None, device: str | None = None) -> A:
    """A number or nested lists, as an array that holds them well enough to be cast to `dtype`."""
    types = types_in(data)
    if not holds_arrays(types):
        return wrapped(cls, from_numbers(data, types, dtype), shared=False)
    parts = [converted(cls, item, dtype, device) for item in data]
    forms = [part._form for part in parts]
    if len(shapes := {form.shape for form in forms}) > 1:
        raise ValueError(f"the items of a list must have one shape; got {sorted(shapes)}")
    place = get_device(next((form.device for form in forms if form.device != "cpu"), "cpu"))
    common = dtype or common_type(*{form.dtype for form in forms})
    form = new_form(place.name, common, (len(parts), *shapes.pop()))
    stack = cls._empty(form)
    for position, part in enumerate(parts):
        built_in["copy"](part, out=indexed(stack, position))
    return stack


def moved(array: A, device: Device) -> A:
    if array._form.device == device.name:
        return array
    return _in_role(deferring.moved(array, device), array)


def cast(array: A, dtype: DType, order: str = "K") -> A:
    """A new array of `dtype`, whatever the cast may lose."""
    call = plans.get((_COPY, array._form, ("dtype", dtype), ("order", order)))
    result: A = call.run(array) if call else _COPY(array, dtype=dtype, order=order)
    return _in_role(result, array)


def _in_role(copy: A, original: Wrapper) -> A:
    return copy if copy._form.shape else copy._as_variable(not original._is_scalar)


def check_cast(source: DType, target: DType, casting: Casting) -> None:
    check_casting(casting)
    if not can_cast(source, target, casting):
        raise TypeError(f"cannot cast from {source} to {target} with casting={casting!r}")


def assign(target: Wrapper, value: Any, casting: Casting | None = None, where: Any = True) -> None:
    """Broadcast `value` into `target`: as `np.copyto` does, or with no `casting` as `=` does."""
    if casting is None and where is True and _assigned_again(target, value):
        return
    cls, dtype, signature = type(target), target._form.dtype, None
    if casting is None and dtype.is_integer and isinstance(value, float | np.floating):
        whole = int(value)  # as NumPy does, which refuses a NaN or an infinity
        value = whole if isinstance(value, float) else value
    form = target._form
    if form.overlaps_itself and not form.repeats and where is True and np.isscalar(value):
        _fill_in_slices(target, value, casting)
        return
    if type(value) in (int, float, complex):
        if casting is None:
            check_real({type(value)}, dtype)
        signature = (dtype, dtype)  # the scalar is weak: it goes straight to the target's type
    elif not isinstance(value, bool | np.number | np.bool_):
        if type(value) in PYTHON_DATA:
            value = _from_python(cls, value, dtype if casting in (None, "unsafe") else None)
        value = wrapped(cls, value)
        shape = value._form.shape
        extra = len(shape) - len(target._form.shape)
        if extra > 0 and set(shape[:extra]) == {1}:
            value = viewed(value, lambda x: x[(0,) * extra + (...,)])
    _COPY(value, out=target, where=where, signature=signature, casting=casting or "unsafe")


def _assigned_again(target: Wrapper, value: Any) -> bool:
    """Assign with a call that `assign` has made before, if there is one."""
    own, kind = target._form, type(value)
    if kind is type(target):
        form, settings = value._form, _UNSAFE
        if form is own and value._buffer is target._buffer and value._offset == target._offset:
            return not own.readonly  # as after `x[1:] += 1`
    elif kind is int or (kind is float and own.dtype.kind in "fc"):
        form, settings = SCALAR_FORMS[kind], _UNSAFE_AS[own.dtype]
    else:
        return False
    call = plans.get((_COPY, form, own, *settings)) or plans.get(
        (_COPY, form.structure, own.structure, *settings)
    )
    return bool(call and call.into((value,), target))


def _fill_in_slices(target: Wrapper, value: Any, casting: Casting | None) -> None:
    """One number may be written in any order, so an array whose elements overlap can take it."""
    extent, axis = min((n, axis) for axis, n in enumerate(target._form.shape) if n > 1)
    for position in range(extent):
        assign(indexed(target, (*[slice(None)] * axis, position)), value, casting)
