"""Arguments as arrays, and results into `out=`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import Array, asarray
from ..array.literals import PYTHON_DATA, types_in
from ..array.views import viewed
from ..backends import device_for
from ..dtypes import FLOAT64, INT64, Casting, DType, UnsupportedDType, common_type
from ..graph.repeating import require as require
from ..interop.operands import Wrapper, check_writeable, is_cupy
from ..nests import mapped as mapped
from ..scalars import WEAK_TYPES
from ..ufuncs.registry import built_in


def arrays_in(x: Any) -> list[Array]:
    """Our arrays and CuPy's, however deep in `x`."""
    leaves: list[Any] = []
    mapped(leaves.append, x)
    return [asarray(leaf) for leaf in leaves if isinstance(leaf, Wrapper) or is_cupy(leaf)]


def place_of(name: str, *operands: Any) -> str:
    """The device on which a call with these operands runs."""
    return device_for(name, [x._form for x in arrays_in(operands)]).name


def as_operand(x: Any) -> Array:
    """`x` as an array. Python ints that no integer type holds become float64."""
    try:
        return asarray(x)
    except TypeError:
        if type(x) not in PYTHON_DATA or not types_in(x) <= {bool, int, float}:
            raise
    return asarray(x, FLOAT64)


def together(name: str, *operands: Any) -> list[Array]:
    """The operands as arrays on one device."""
    arrays = list(map(as_operand, operands))
    if len({x._form.device for x in arrays}) == 1:
        return arrays
    place = place_of(name, arrays)
    return [x.to_device(place) for x in arrays]


def is_traced(x: Any) -> bool:
    """Whether `x` is an array inside a ufunc or gufunc, which no library can be given."""
    return isinstance(x, Wrapper) and getattr(x._buffer.graph, "is_traced", False)


def type_of(x: Array) -> DType:
    return x._form.dtype


def shared_type(arrays: Iterable[Array]) -> DType:
    types = set(map(type_of, arrays))
    return types.pop() if len(types) == 1 else common_type(*types)


def as_type(x: Any, dtype: DType) -> Array:
    if type(x) is Array and x._form.dtype is dtype:
        return x
    return as_operand(x).astype(dtype, copy=False)


def inexact(dtype: DType) -> DType:
    """`dtype`, or float64 in place of bool and the integers."""
    return dtype if dtype.kind in "fc" else FLOAT64


def weak_or_array(x: Any) -> Any:
    """An array, unless `x` is a Python number, which takes its type from the other operands."""
    return x if type(x) in WEAK_TYPES else as_operand(x)


def move_axes(x: Array, source: Any, destination: Any) -> Array:
    return viewed(x, lambda a: np.moveaxis(a, source, destination))


def as_indices(name: str, indices: Any) -> Array:
    """Integers or bools, as int64. A uint64 too large for that stays out of range."""
    x = asarray(indices)
    if x.size and type_of(x).kind not in "biu":
        raise TypeError(f"{name}: indices must be integers; got {x.dtype}")
    return as_type(np.minimum(x, INT64.max) if x.dtype == np.uint64 else x, INT64)


def setting(x: Any) -> Any:
    """An argument that is needed on the host, such as a width. A GPU gives single numbers only."""

    def read(leaf: Any) -> Any:
        if not isinstance(leaf, Wrapper) and not is_cupy(leaf):
            return leaf
        array = asarray(leaf)
        return np.asarray(array) if array.ndim else array.item()

    return mapped(read, x)


def fetched(x: Any) -> Any:
    """`x`, with a NumPy array or scalar for each `Array` in it. This copies from a GPU."""

    def fetch(leaf: Any) -> Any:
        if not isinstance(leaf, Array):
            return leaf
        return leaf._readable()[()] if leaf._is_scalar else leaf._readable()

    return mapped(fetch, x)


def placed(x: Any, device: str) -> Any:
    """`x`, with an `Array` on `device` for each plain NumPy array in it that one can hold."""

    def place(leaf: Any) -> Any:
        try:
            return asarray(leaf, device=device) if type(leaf) is np.ndarray else leaf
        except UnsupportedDType:
            return leaf

    return mapped(place, x) if isinstance(x, tuple | list) else place(x)


def deliver(name: str, result: Any, out: Any, casting: Casting = "same_kind") -> Any:
    """`result`, or `out` with the result in it."""
    if out is None:
        return result._as_variable(False) if isinstance(result, Array) else result
    check_writeable(name, out)
    device_for(name, [result._form], [asarray(out)._form])
    if out.shape != result.shape:
        raise ValueError(f"{name}: out= must have shape {result.shape}; got {out.shape}")
    built_in["copy"](result, out=out, casting=casting)
    return out


def along(a: Any, axis: int | None) -> tuple[Array, int]:
    """The array and the axis, where None stands for the flat array."""
    a = asarray(a)
    if axis is None or not a.ndim:
        a, axis = a.reshape(-1), axis or 0
    return a, normalize_axis_index(axis, a.ndim)


def spread_weights(name: str, weights: Array, shape: tuple[int, ...], axes: Any) -> Array:
    """Weights that broadcast against `shape`."""
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError(f"{name} needs axis= when the array and the weights differ in shape")
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit axes {axes} of {shape}")
    extents = [extent if axis in axes else 1 for axis, extent in enumerate(shape)]
    return weights.transpose(np.argsort(axes)).reshape(extents)
