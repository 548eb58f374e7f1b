"""Lets a `numba.njit` function take a CPU `Array`, as NumPy's, and name `gumathpy.numpy`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import from_dtype, typeof
from numba.core import types
from numba.core.datamodel.models import ArrayModel
from numba.core.types.misc import Module
from numba.extending import NativeValue, register_model, typeof_impl, unbox


class ArrayType(types.Array):
    """An ordinary array type, but for how its values are unboxed."""

    def __init__(self, plain: Any) -> None:
        self.plain = plain
        readonly, name = not plain.mutable, f"gumathpy {plain.name}"
        super().__init__(plain.dtype, plain.ndim, plain.layout, readonly, name, plain.aligned)


def type_of(array: Any) -> Any:
    if array._is_scalar and array.dtype.kind != "c":
        return from_dtype(array.dtype)  # Numba reads it by `float()` or `int()`
    return ArrayType(typeof(array.__array__()))


def _unbox(kind: ArrayType, boxed: Any, c: Any) -> Any:
    inner = c.pyapi.call_method(boxed, "__array__")
    native = c.unbox(kind.plain, inner)  # which keeps its own reference
    c.pyapi.decref(inner)
    return NativeValue(native.value, is_error=native.is_error)


def compile_as_numpy(module_class: type) -> None:
    """In compiled code, which has only Numba's arrays, a module of this class stands for NumPy."""
    typeof_impl.register(module_class)(lambda module, context: Module(np))


register_model(ArrayType)(ArrayModel)
unbox(ArrayType)(_unbox)
