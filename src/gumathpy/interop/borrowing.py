"""Other libraries' arrays as our memory, by DLPack or the CUDA array interface."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..backends import current_gpu, get_device
from ..dtypes import as_dtype
from ..plan.device import Memory
from ..plan.shapes import dense_strides
from ..plan.views import host_array
from . import dlpack
from .dlpack import Buffer

_IMMUTABLE = ("jax", "jaxlib")
"""Libraries whose arrays may never be written to, whatever their capsules say."""


def memory_at(buffer: Buffer, gpu: int | None, owner: object) -> Memory:
    """`buffer`, which lasts as long as `owner`, as a NumPy array or a CuPy array on `gpu`."""
    address, dtype, shape, strides, _ = buffer
    if 0 in shape:  # its address may be null
        device = get_device("cpu" if gpu is None else f"cuda:{gpu}")
        return device.allocator(dtype, shape, dense_strides(shape, dtype.itemsize))()
    if gpu is None:
        return host_array(*buffer, owner)
    from ..cuda import exchange as cuda

    return cuda.array_at(gpu, address, dtype, shape, strides, owner)


def lends(x: object) -> bool:
    """Whether `x` offers its memory by a protocol that `borrow` takes."""
    return hasattr(type(x), "__dlpack__") or hasattr(x, "__cuda_array_interface__")


def borrow(x: Any) -> tuple[Memory, bool]:
    """`x`'s memory, ready for the current stream, and whether it is read-only."""
    if not hasattr(type(x), "__dlpack__"):
        return _by_interface(x)
    kind, index = x.__dlpack_device__()
    if kind in (dlpack.CPU, dlpack.CUDA_HOST):
        capsule = dlpack.request(x)
        buffer = _read(x, capsule)
        return memory_at(buffer, None, capsule), buffer.readonly
    if kind not in (dlpack.CUDA, dlpack.CUDA_MANAGED):
        raise TypeError(
            f"gumathpy runs on CPUs and CUDA GPUs; this {type(x).__name__} is on a device of "
            f"DLPack's type {kind!r}"
        )
    from ..cuda import exchange as cuda

    with current_gpu(f"cuda:{index}"):
        capsule = dlpack.request(x, stream=cuda.handle_of(cuda.current_stream()))
        buffer = _read(x, capsule)
        return memory_at(buffer, index, cuda.Loan(capsule, index)), buffer.readonly


def _read(producer: Any, capsule: Any) -> Buffer:
    buffer = dlpack.read(capsule)
    immutable = type(producer).__module__.partition(".")[0] in _IMMUTABLE
    return buffer._replace(readonly=True) if immutable else buffer


def _by_interface(x: Any) -> tuple[Memory, bool]:
    from ..cuda import exchange as cuda

    interface = x.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise TypeError(f"gumathpy's arrays have no mask, and this {type(x).__name__} has one")
    stored = np.dtype(interface["typestr"])
    if stored.kind == "V":  # all that the interface can say of bfloat16
        stored = np.dtype(getattr(x, "dtype", stored))
    if not stored.isnative:
        raise TypeError(f"an array on a GPU must be in the machine's byte order; got {stored}")
    dtype, shape = as_dtype(stored), tuple(map(int, interface["shape"]))
    strides = tuple(map(int, interface.get("strides") or dense_strides(shape, dtype.itemsize)))
    address, readonly = int(interface["data"][0] or 0), bool(interface["data"][1])
    get_device("cuda")  # says what is missing, if there is no GPU to ask
    index = cuda.holder_of(address)
    with current_gpu(f"cuda:{index}"):
        if interface.get("stream") is not None:
            cuda.order(cuda.stream_at(interface["stream"]), cuda.current_stream())
        buffer = Buffer(address, dtype, shape, strides, readonly)
        return memory_at(buffer, index, cuda.Loan(x, index)), readonly
