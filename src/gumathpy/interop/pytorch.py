"""PyTorch's tensors as our memory, and results as tensors. PyTorch is never imported here."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..backends import current_gpu
from ..dtypes import DType, as_dtype
from ..plan.device import Memory
from .borrowing import memory_at
from .dlpack import Buffer

Blocks = WeakValueDictionary[int, Any]
"""The tensors of bytes that PyTorch has allocated for us, by address."""


def tensor_class() -> Any:
    """What `isinstance` takes to recognise a tensor, also while PyTorch is not loaded."""
    return getattr(sys.modules.get("torch"), "Tensor", ())


def is_tensor(x: object) -> bool:
    return isinstance(x, tensor_class())


def is_grad_enabled() -> bool:
    return bool(sys.modules["torch"].is_grad_enabled())


def is_lazy(tensor: Any) -> bool:
    """Whether its values are the conjugates or the negatives of those in its memory."""
    return bool(tensor.is_conj() or tensor.is_neg())


def gpu_of(tensor: Any) -> int | None:
    """The number of a tensor's GPU, or None on the CPU."""
    if tensor.is_cpu:
        return None
    if not tensor.is_cuda or sys.modules["torch"].version.hip:
        raise TypeError(f"gumathpy runs on CPUs and CUDA GPUs; the tensor is on {tensor.device}")
    return int(tensor.get_device())


def view_of(tensor: Any) -> Memory:
    """A tensor's memory, for a caller that sees to the order of streams."""
    buffer, storage = _buffer(tensor)
    return memory_at(buffer, gpu_of(tensor), storage)


def borrow_tensor(tensor: Any) -> tuple[Memory, bool]:
    """As `borrowing.borrow`."""
    (buffer, storage), gpu = _buffer(tensor), gpu_of(tensor)
    if gpu is None:
        torch = sys.modules["torch"]
        torch.empty(0, dtype=torch.uint8, device="cpu").set_(storage).numpy()  # forbids `resize_`
        return memory_at(buffer, None, storage), buffer.readonly
    from ..cuda import exchange as cuda
    from .guarded import Guarded

    with current_gpu(f"cuda:{gpu}"):
        cuda.order(cuda.pytorchs_stream(gpu), cuda.current_stream())
        memory = memory_at(buffer, gpu, cuda.Loan(storage, gpu))
        return Guarded.of(memory, storage), buffer.readonly


def _buffer(tensor: Any) -> tuple[Buffer, object]:
    """Where a tensor's values are, and their owner. A lazy tensor's are a read-only copy."""
    if tensor.requires_grad:
        raise TypeError(
            "the tensor requires a gradient, which an Array would lose: pass the tensor "
            "itself to a ufunc or a jit function, or else its detach()"
        )
    if tensor.layout is not sys.modules["torch"].strided or tensor.is_nested:
        layout = "nested" if tensor.is_nested else tensor.layout
        raise TypeError(f"gumathpy takes dense tensors; this one is {layout}")
    gpu_of(tensor)
    dtype = _dtype(tensor.dtype)
    if lazy := is_lazy(tensor):
        tensor = tensor.resolve_conj().resolve_neg()
    try:
        address = tensor.data_ptr()
    except RuntimeError:
        address = 0
    if not address and tensor.numel():
        raise TypeError(f"this {type(tensor).__name__} has no memory of its own to compute on")
    strides = tuple(step * dtype.itemsize for step in tensor.stride())
    return Buffer(address, dtype, tuple(tensor.shape), strides, lazy), tensor.untyped_storage()


@cache
def _dtype(theirs: Any) -> DType:
    return as_dtype(str(theirs).removeprefix("torch."))


def note_write(tensor: Any) -> None:
    """Tell autograd, so that a backward pass that saved the old values fails and does not lie."""
    sys.modules["torch"].autograd.graph.increment_version(tensor)


@contextmanager
def on_gpu(gpu: int, *, beside_cupy: bool, for_pytorch: bool) -> Iterator[Blocks]:
    """Sets up a call on tensors of one GPU.

    If its results are `for_pytorch`, it is as one of PyTorch's own: on its current stream, with
    results and temporaries from its allocator, which knows of its streams and its graphs. Otherwise
    it is on CuPy's. The other library's stream is held up only if it has an operand in the call.
    """
    from ..cuda import exchange as cuda

    blocks: Blocks = WeakValueDictionary()
    torch = sys.modules["torch"]
    if not torch.cuda.is_initialized() and not torch.cuda.is_available():
        raise TypeError(
            f"the result would be a tensor on cuda:{gpu}, which this PyTorch cannot use: "
            "wrap the tensor with gumathpy.asarray"
        )

    def allocate(size: int) -> Any:
        block = torch.empty(max(size, 1), dtype=torch.uint8, device=f"cuda:{gpu}")
        blocks[block.data_ptr()] = block
        return cuda.pointer_to(gpu, block.data_ptr(), size, block)

    with ExitStack() as stack:
        cupy = stack.enter_context(current_gpu(f"cuda:{gpu}"))
        ours = cuda.current_stream()
        theirs = cuda.stream_at(torch.cuda.current_stream(gpu).cuda_stream)
        # A call on a stream other than the one being captured would be left out of the graph.
        captured = cuda.is_capturing(theirs)
        use_theirs = captured or (for_pytorch and not cuda.is_capturing(ours))
        stream, other = (theirs, ours) if use_theirs else (ours, theirs)
        if beside_cupy or not use_theirs:
            cuda.order(other, stream)
            stack.callback(cuda.order, stream, other)
        if cuda.handle_of(stream) != cuda.handle_of(ours):
            stack.enter_context(cuda.running_on(stream))
        if for_pytorch or captured:
            stack.enter_context(cupy.cuda.using_allocator(allocate))
        yield blocks


def as_tensor(result: Any, blocks: Blocks | None = None) -> Any:
    """A new result as a tensor: a NumPy array or scalar, or a CuPy array in one of `blocks`."""
    torch, dtype = sys.modules["torch"], as_dtype(result.dtype)
    theirs = getattr(torch, dtype.name)
    if blocks is None:
        array = np.asarray(result)
        if dtype.is_narrow:
            return torch.from_numpy(array.view(dtype.signed.numpy)).view(theirs)
        return torch.from_numpy(array)
    if result.size == 0:
        return torch.empty(result.shape, dtype=theirs, device=f"cuda:{result.data.device_id}")
    block = blocks[result.data.mem.ptr]
    offset = (result.data.ptr - result.data.mem.ptr) // dtype.itemsize
    steps = [stride // dtype.itemsize for stride in result.strides]
    return block.new_empty(0, dtype=theirs).set_(
        block.untyped_storage(), offset, result.shape, steps
    )
