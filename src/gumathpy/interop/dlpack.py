"""Reads and amends DLPack capsules, whose structures are those of `dlpack.h`.

A capsule that we import is never marked as used. It is kept as the memory's owner, and its
producer's own destructor frees it. One that we export is NumPy's or CuPy's, amended. So no Python
callback is left in another library's hands.
"""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from ..dtypes import ALL, BFLOAT16, DType
from ..plan.shapes import Shape, Strides, dense_strides

VERSION = (1, 0)
CPU, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13
READ_ONLY, IS_COPIED = 1, 2

_KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_CODES = {dtype: _KINDS[dtype.kind] for dtype in ALL} | {BFLOAT16: 4}
_DTYPES = {(code, dtype.bits, 1): dtype for dtype, code in _CODES.items()}


class Buffer(NamedTuple):
    """Where another library's array lies."""

    address: int
    dtype: DType
    shape: Shape
    strides: Strides
    readonly: bool = False


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


# Prototypes of our own: those on `ctypes.pythonapi` are shared with every other library.
_ARGUMENTS = (ctypes.py_object, ctypes.c_char_p)
_is_named = ctypes.PYFUNCTYPE(ctypes.c_int, *_ARGUMENTS)(("PyCapsule_IsValid", ctypes.pythonapi))
_pointer = ctypes.PYFUNCTYPE(c_void_p, *_ARGUMENTS)(("PyCapsule_GetPointer", ctypes.pythonapi))


def _opened(capsule: Any) -> tuple[_Tensor, _Versioned | None]:
    if _is_named(capsule, b"dltensor"):
        return _Tensor.from_address(_pointer(capsule, b"dltensor")), None
    if not _is_named(capsule, b"dltensor_versioned"):
        raise TypeError(f"__dlpack__ must give an unused DLPack capsule; got {capsule!r}")
    versioned = _Versioned.from_address(_pointer(capsule, b"dltensor_versioned"))
    if versioned.major != VERSION[0]:
        raise BufferError(f"gumathpy reads DLPack {VERSION[0]}; got version {versioned.major}")
    return versioned.tensor, versioned


def request(producer: Any, **options: Any) -> Any:
    """A capsule of the newest version that both sides know."""
    try:
        return producer.__dlpack__(max_version=VERSION, **options)
    except TypeError:
        return producer.__dlpack__(**options)


def read(capsule: Any) -> Buffer:
    """What a capsule holds. One with no version cannot say that it is writeable, so it is not."""
    tensor, versioned = _opened(capsule)
    dtype = _DTYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if dtype is None:
        raise TypeError(
            f"DLPack's dtype of code {tensor.code}, with {tensor.lanes} lane(s) of {tensor.bits} "
            f"bits, is not supported; gumathpy takes {', '.join(map(str, ALL))}"
        )
    shape = tuple(tensor.shape[: tensor.ndim])
    if tensor.strides:
        strides = tuple(step * dtype.itemsize for step in tensor.strides[: tensor.ndim])
    else:
        strides = dense_strides(shape, dtype.itemsize)
    readonly = versioned is None or bool(versioned.flags & READ_ONLY)
    return Buffer((tensor.data or 0) + tensor.byte_offset, dtype, shape, strides, readonly)


def amend(capsule: Any, dtype: DType, strides: Strides, flags: int) -> None:
    """Give a new capsule a `dtype` of the same width, and `flags` if it has room for them."""
    tensor, versioned = _opened(capsule)
    tensor.code = _CODES[dtype]
    if tensor.device_type == CUDA_MANAGED:  # an array says only which GPU it is on
        tensor.device_type = CUDA
    if tensor.strides:  # CuPy divides a negative stride as if it were unsigned
        for axis, stride in enumerate(strides):
            tensor.strides[axis] = stride // dtype.itemsize
    if versioned is not None:
        versioned.flags |= flags
