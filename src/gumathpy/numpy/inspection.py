"""The namespace's classes, and its questions about types and devices."""

from __future__ import annotations

from dataclasses import dataclass
from types import GenericAlias
from typing import Any

import numpy as np

from ..array import Array
from ..backends import default_device_name, devices, get_device
from ..creation import empty
from ..dtypes import ALL, BFLOAT16, COMPLEX32, DType, UnsupportedDType, as_dtype
from ..ufuncs.ufunc import Ufunc
from .calling import Default, UfuncOnDevice
from .describing import result_type
from .operands import fetched

__all__ = [
    "broadcast",
    "finfo",
    "iinfo",
    "isdtype",
    "isscalar",
    "issubdtype",
    "ndarray",
    "ndenumerate",
    "promote_types",
    "ufunc",
]


class _Union(type):
    """A class that stands for several in `isinstance`, and has the attributes of the first."""

    _members: tuple[type, ...]

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        if bases:
            raise TypeError(f"gumathpy.numpy.{bases[0].__name__} cannot be subclassed: use NumPy's")

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls._members)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return subclass is cls or issubclass(subclass, cls._members)

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(cls._members[0], name)

    def __getitem__(cls, parameters: Any) -> GenericAlias:
        return GenericAlias(cls, parameters)


class ndarray(metaclass=_Union):
    """An array: gumathpy's, or NumPy's, as one of text or from another library is."""

    __module__ = "gumathpy.numpy"
    _members = (Array, np.ndarray)

    def __new__(cls, shape: Any, dtype: Any = float, *, order: str = "C") -> Any:
        return empty(shape, dtype, order, device=default_device_name(True))


class ufunc(metaclass=_Union):
    """A ufunc: this namespace's, gumathpy's or NumPy's."""

    __module__ = "gumathpy.numpy"
    _members = (Ufunc, UfuncOnDevice, np.ufunc)


def isscalar(element: Any) -> bool:
    """As NumPy's, and true of a 0-d result such as `x.sum()`."""
    return element._is_scalar if isinstance(element, Array) else np.isscalar(element)


def ndenumerate(arr: Any) -> Any:
    """Each index with its element, as a NumPy scalar. It fetches the array to the host."""
    return np.ndenumerate(fetched(arr))


class broadcast:
    """The shape that some arrays broadcast to, and an iterator over their elements."""

    def __init__(self, *arrays: Any) -> None:
        self._arrays = arrays
        self.shape = np.broadcast_shapes(*map(np.shape, arrays))
        self.nd = self.ndim = len(self.shape)
        self.size, self.numiter = int(np.prod(self.shape)), len(arrays)

    def __iter__(self) -> Any:
        return np.broadcast(*fetched(self._arrays))


def _known(x: Any) -> DType | None:
    """The type of an array, a scalar or a dtype, if it is one of ours."""
    try:
        return as_dtype(x if isinstance(x, type) else getattr(x, "dtype", x))
    except UnsupportedDType:
        return None


def _numpys_kin(x: Any) -> Any:
    """For bfloat16 and complex32, a type of the same kind that NumPy can classify."""
    try:
        return {BFLOAT16: np.float16, COMPLEX32: np.complex64}.get(as_dtype(x), x)
    except (TypeError, ValueError):
        return x


def issubdtype(arg1: Any, arg2: Any) -> bool:
    """As NumPy's, with bfloat16 among the floats and complex32 among the complex types."""
    is_family = arg2 in (np.generic, np.number, np.inexact, np.floating, np.complexfloating)
    return np.issubdtype(_numpys_kin(arg1) if is_family else arg1, arg2)


def isdtype(dtype: Any, kind: Any) -> bool:
    """Whether `dtype` is `kind`: a dtype, a name such as "real floating", or a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if isinstance(kind, str):
        return np.isdtype(_numpys_kin(dtype), kind)
    return bool(np.dtype(dtype) == np.dtype(kind))


def promote_types(type1: Any, type2: Any, /) -> np.dtype[Any]:
    """The least dtype to which both can be cast safely."""
    found: np.dtype[Any] = result_type(*(_dtype(x) for x in (type1, type2)))
    return found


def _dtype(spec: Any) -> np.dtype[Any]:
    return known.numpy if (known := _known(spec)) else np.dtype(spec)


def iinfo(type: Any, /) -> Any:
    """The limits of an integer type, or of an array's."""
    return np.iinfo(type.dtype if isinstance(type, Array) else type)


def finfo(dtype: Any) -> Any:
    """The limits of a float or complex type, or of an array's."""
    known = _known(float if isinstance(dtype, float) else dtype)
    if known is BFLOAT16:
        import ml_dtypes

        return ml_dtypes.finfo(known.numpy)
    return np.finfo(known.part.numpy if known else dtype)


@dataclass(frozen=True)
class Info:
    """The array API standard's inspection namespace."""

    _default: Default

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        return self._default()

    def devices(self) -> tuple[str, ...]:
        return tuple(devices())

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        get_device(device or "cpu")
        kinds = {"real floating": float, "complex floating": complex}
        return {key: np.dtype(x) for key, x in (kinds | {"integral": int, "indexing": int}).items()}

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        """The standard's dtypes of `kind`. The 16-bit floats are not among them."""
        get_device(device or "cpu")
        standard = (dtype for dtype in ALL if not dtype.is_narrow)
        return {x.name: x.numpy for x in standard if kind is None or isdtype(x.numpy, kind)}
