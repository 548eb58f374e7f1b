"""GPU memory that is shared with another library, and the order of the two sides' streams.

A caching allocator reuses a block as soon as it is freed, trusting that all work on it is queued
on the stream that it came from. So both ends of a loan need an order: the borrower waits for the
lender at the start. By the end, either side may have used any stream, so all wait for all.

All but `Loan`'s end expect their GPU to be the current one.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..dtypes import DType
from ..plan.device import Memory
from ..plan.shapes import Shape, Strides, byte_span
from . import driver

Stream = Any

LEGACY, PER_THREAD = 1, 2
"""The handles of the default streams, in CUDA, DLPack and the CUDA array interface."""

_ORDERS_CONTEXTS = 12050
"""The first CUDA that can order all of a context's streams without making the host wait."""

_postponed: dict[int, list[object]] = {}
"""On each GPU, the owners whose loans ended during a capture, which an order would spoil."""


class _Handle(NamedTuple):
    pointer: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.pointer


def current_stream() -> Stream:
    return driver.cupy().cuda.get_current_stream()


def stream_at(handle: int) -> Stream:
    """Another library's stream, as CuPy's."""
    streams = driver.cupy().cuda.Stream
    if handle <= PER_THREAD:
        return streams.ptds if handle == PER_THREAD else streams.null
    return streams.from_external(_Handle(handle))


def handle_of(stream: Stream) -> int:
    return int(stream.ptr or LEGACY)


def is_capturing(stream: Stream) -> bool:
    # The legacy stream never is, and to ask it while another is can be an error.
    return handle_of(stream) != LEGACY and bool(stream.is_capturing())


def order(first: Stream, then: Stream) -> None:
    """Make later work on `then` wait for what is queued on `first`. The host does not wait.

    A stream that is being captured runs nothing now, and may not be tied to one outside its graph.
    """
    if handle_of(first) != handle_of(then) and not (is_capturing(first) or is_capturing(then)):
        then.wait_event(_mark(first))


def _mark(stream: Stream) -> Any:
    return stream.record(driver.cupy().cuda.Event(disable_timing=True))


@contextmanager
def running_on(stream: Stream) -> Iterator[None]:
    """Unlike `with stream`, this also restores a stream that was chosen by `use()`."""
    previous = current_stream()
    stream.use()
    try:
        yield
    finally:
        previous.use()


class Loan:
    """Keeps `owner`'s memory from being reused while work on it may be queued, on any stream."""

    def __init__(self, owner: object, index: int) -> None:
        self._owner, self._device = owner, driver.cupy().cuda.Device(index)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if is_finalizing():
            return
        with self._device as device:
            if any(map(is_capturing, filter(None, (current_stream(), pytorchs_stream(device.id))))):
                _postponed.setdefault(device.id, []).append(self._owner)
            else:
                ended = _postponed.pop(device.id, None)
                _order_all_streams()
                del ended


def pytorchs_stream(index: int) -> Stream | None:
    """PyTorch's current stream on a GPU, as CuPy's; None if PyTorch has not used CUDA."""
    theirs = getattr(sys.modules.get("torch"), "cuda", None)
    if theirs is None or not theirs.is_initialized():
        return None
    return stream_at(theirs.current_stream(index).cuda_stream)


def _order_all_streams() -> None:
    """Make later work on every stream wait for what is queued on any."""
    cuda = driver.cupy().cuda
    if driver.version() < _ORDERS_CONTEXTS:
        cuda.runtime.deviceSynchronize()
        return
    event = cuda.Event(disable_timing=True)  # this also gives a new thread the device's context
    for name in ("cuCtxRecordEvent", "cuCtxWaitEvent"):
        driver.call(name, cuda.driver.ctxGetCurrent(), event.ptr)


def pointer_to(index: int, address: int, size: int, owner: object) -> Any:
    """CuPy's pointer to `size` bytes on GPU `index`, which last as long as `owner`."""
    cuda = driver.cupy().cuda
    return cuda.MemoryPointer(cuda.UnownedMemory(address, size, owner, index), 0)


def array_at(
    index: int, address: int, dtype: DType, shape: Shape, strides: Strides, owner: object
) -> Memory:
    """A CuPy array, of at least one element, in `owner`'s memory."""
    steps = (stride for extent, stride in zip(shape, strides) if extent > 1)
    if any(number % dtype.itemsize for number in (address, *steps)):
        raise ValueError(
            f"an array of {dtype} on a GPU must be aligned to {dtype.itemsize} bytes: "
            "pass a copy of it"
        )
    start, stop = byte_span(shape, strides, dtype.itemsize)
    first = pointer_to(index, address + start, stop - start, owner) + -start
    return driver.cupy().ndarray(shape, dtype.numpy, first, strides)


def holder_of(address: int) -> int:
    """The number of the GPU that has `address`, or of the current one for an empty array's 0."""
    runtime = driver.cupy().cuda.runtime
    return int(runtime.pointerGetAttributes(address).device if address else runtime.getDevice())
