"""A GPU as a `Device`. Its memory is CuPy's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NoReturn, TypeVar

from numpy.typing import NDArray

from ..dtypes import COMPLEX32, UINT8, DType
from ..errors import DeviceError
from ..expr import Program
from ..expr.reducer import LeftFold, Reducer, Staged
from ..plan.buffers import View
from ..plan.butterflies import Pass
from ..plan.device import Balance, Blas, Kernel, Memory, Operand, Resizable, Run, Scratch
from ..plan.form import ALIGNMENT, IMMEDIATE, Form
from ..plan.indexing import Indexer
from ..plan.layout import Axis, Layout
from ..plan.library import Library
from ..plan.operations import AlongAxes, Map
from ..plan.reduction import Pieces, ReductionLayout
from ..plan.shapes import Shape, Strides, dense_strides
from ..plan.slices import Slices
from ..plan.sweeps import Substitution, Sweep
from . import compiler, driver, patches, reduction
from .blas import Cublas
from .butterflies import butterflies, holds_lines
from .elementwise import elementwise
from .exchange import array_at, is_capturing
from .fold import fold
from .graphs import Graphs
from .handwritten import handwritten
from .indexer import GpuIndexer
from .launch import Hardware, Launch
from .library import CuPyLibrary
from .pairs import is_all_pairs
from .products import OrderedProducts
from .resizable import resizable
from .rowwise import LONGEST_ACROSS, longest_row, rowwise
from .runner import Runner, address
from .slices import SCRATCH_FORMS, slices
from .sweeps import substitution, sweep

Result = TypeVar("Result")

_SURELY_FITS = 1 << 24


def open_gpu(index: int | None) -> Gpu:
    """GPU number `index`, or the current one."""
    count = driver.device_count()
    if index is None:
        index = int(driver.cupy().cuda.runtime.getDevice())
    if index >= count:
        raise DeviceError(f"there is no cuda:{index}: this machine has {count} GPU(s)")
    return _gpu(index)


class Gpu:
    alignment = ALIGNMENT
    balance = Balance(byte=6, launch=50_000_000, most_pieces=8, patch_rows=patches.ROWS)
    coalesces = True
    works_in_blocks = False
    resizes_all = False
    indexes_itself = False

    def __init__(self, index: int) -> None:
        self.name = f"cuda:{index}"
        self._index = index
        self._cupy = driver.cupy()
        compiler.check_architecture(index)
        attributes = self._cupy.cuda.Device(index).attributes
        self.hardware = Hardware(
            driver.architecture(index),
            attributes["MultiProcessorCount"],
            attributes["MaxSharedMemoryPerBlockOptin"],
        )
        self._most_bytes = self._cupy.cuda.runtime.getDeviceProperties(index)["totalGlobalMem"]
        self._new_array = self._here(self._cupy.ndarray)
        self._runner = self._here(Runner)(self.hardware)

    @contextmanager
    def as_current(self) -> Iterator[Any]:
        """Makes this GPU the current one, and gives CuPy."""
        with self._cupy.cuda.Device(self._index):
            yield self._cupy

    def allocator(
        self, dtype: DType, shape: Shape, strides: Strides, pooled: bool = True
    ) -> Callable[[], Memory]:
        ndarray, allocate = self._cupy.ndarray, self._cupy.cuda.alloc
        size = math.prod(shape) * dtype.itemsize
        if size > self._most_bytes:
            return partial(self._refuse, size)
        if strides == dense_strides(shape, dtype.itemsize) and dtype is not COMPLEX32:
            return self._here(partial(ndarray, shape, dtype.numpy))
        return self._here(lambda: ndarray(shape, dtype.numpy, allocate(size), strides))

    def allocate(self, form: Form) -> Memory:
        if len(form.shape) == 1 and form.size < _SURELY_FITS and not form.dtype.is_narrow:
            return self._new_array(form.shape, form.dtype.numpy)
        return self.allocator(form.dtype, form.shape, form.strides)()

    def address(self, x: Operand) -> int:
        return address(x)

    def view(
        self, x: Operand, dtype: DType, shape: Shape, strides: Strides, offset: int = 0
    ) -> Memory:
        if type(x) is int:
            return array_at(self._index, x + offset, dtype, shape, strides, None)
        memory, offset = (
            (x._buffer.memory, x._offset + offset) if isinstance(x, View) else (x, offset)
        )
        start = memory.data if 0 in shape else memory.data + offset
        return self._cupy.ndarray(shape, dtype.numpy, start, strides)

    def upload(self, host: NDArray[Any], x: Operand) -> None:
        # From pageable memory, the driver takes the bytes before it returns and need not wait for
        # the stream. From pinned memory it would read them later, when they may have changed.
        runtime = self._cupy.cuda.runtime
        if runtime.pointerGetAttributes(host.ctypes.data).type != runtime.memoryTypeUnregistered:
            host = host.copy(order="K")
        self._here(self._copy)(host.ctypes.data, address(x), host.nbytes)

    def download(self, x: Operand, host: NDArray[Any]) -> None:
        self._here(self._copy)(address(x), host.ctypes.data, host.nbytes).synchronize()

    def _copy(self, source: int, target: int, size: int) -> Any:
        """Queue a copy to or from the host on the current stream, and give that stream."""
        cuda = self._cupy.cuda
        if is_capturing(stream := cuda.get_current_stream()):
            raise DeviceError(
                "a copy between the host and the GPU cannot be captured in a CUDA graph: "
                "move operands with to_device() first"
            )
        cuda.runtime.memcpyAsync(target, source, size, cuda.runtime.memcpyDefault, stream.ptr)
        return stream

    def elementwise(self, program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
        return self._bind(elementwise(program, forms, layout, self.hardware), forms)

    def resizable(
        self,
        op: Map | AlongAxes,
        forms: Sequence[Form],
        outer: Sequence[Axis],
        reduced: Sequence[Axis],
        example: Sequence[int],
    ) -> Resizable:
        worker = op.program if isinstance(op, Map) else op.worker
        launch, sizing, most = resizable(worker, forms, reduced or outer)
        immediate = [form.device == IMMEDIATE for form in forms]
        run = self._here(self._runner.bind_resizable)(launch, immediate, sizing)
        return Resizable(self._here(run), most)

    def slices(
        self, program: Program, forms: Sequence[Form], layout: Layout, scratch: Scratch
    ) -> Kernel:
        kernel = self._bind(slices(program, forms, layout, scratch), [*forms, *SCRATCH_FORMS])
        allocate = self.allocator(UINT8, (layout.size * scratch.bytes,), (1,))
        step = (layout.size * scratch.cell).to_bytes(8, "little")

        def launch(*operands: Any) -> None:
            kernel.launch(*operands, allocate() if scratch.cells else 0, step)

        return kernel._replace(launch=launch)

    def handwritten(self, kernel: Any, forms: Sequence[Form], layout: Slices) -> Kernel:
        return self._bind(handwritten(kernel, forms, layout), forms)

    def holds_lines(self, dtype: DType, length: int, count: int, dense: bool) -> bool:
        return holds_lines(dtype, length, dense, self.hardware)

    def butterflies(self, work: Pass, forms: Sequence[Form]) -> Kernel:
        return self._bind(butterflies(work, forms, self.hardware), forms)

    def sweep(self, work: Sweep, forms: Sequence[Form]) -> Kernel:
        return self._bind(sweep(work, forms, self.hardware), forms)

    def substitution(self, work: Substitution, forms: Sequence[Form]) -> Kernel:
        return self._bind(substitution(work, forms), forms)

    def blas(self) -> Blas:
        return Cublas(self.hardware.architecture, self._here)

    def ordered_blas(self) -> Blas:
        return OrderedProducts(self, self.hardware, lambda launch: self._bind(launch, ()))

    def indexer(self) -> Indexer:
        return GpuIndexer(self, self.hardware, self._bind)

    def library(self) -> Library:
        return CuPyLibrary(self.as_current)

    def reduction_span(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout
    ) -> int:
        return reduction.reduction_span(reducer, forms, layout)

    def reduce(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        return self._bind(reduction.reduction(reducer, forms, layout, pieces), forms)

    def scan_span(self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
        return reduction.scan_span(reducer, forms, layout, self.hardware)

    def scan(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        return self._bind(reduction.scan(reducer, forms, layout, pieces), forms)

    def holds(self, length: int, across: bool) -> bool:
        return length <= (LONGEST_ACROSS if across else longest_row(self.hardware))

    def rowwise(
        self,
        staged: Callable[[], Staged],
        along: Sequence[bool],
        forms: Sequence[Form],
        layout: ReductionLayout,
    ) -> Kernel | None:
        work = staged()
        inputs = len(forms) - len(work.steps[-1].outputs)
        if work.scans == (False,) and not any(along[inputs:]) and is_all_pairs(layout, inputs):
            return None
        launch = rowwise(work, along, forms, layout, self.hardware)
        return self._bind(launch, forms) if launch else None

    def in_blocks(
        self, for_trips: Callable[[int], Callable[..., object]], loop: Axis, trip_bytes: int
    ) -> Callable[..., object]:
        return for_trips(loop.extent)

    def repeating(
        self, run: Run, allocators: Sequence[Callable[[], Memory]]
    ) -> Callable[[Sequence[Any]], list[Memory]]:
        return self._here(Graphs(run, allocators, self._runner))

    def fold(
        self,
        left_fold: LeftFold,
        forms: Sequence[Form],
        layout: ReductionLayout,
        pieces: Pieces,
        *,
        scans: bool,
    ) -> Kernel:
        return self._bind(fold(left_fold, forms, layout, pieces, scans), forms)

    def _refuse(self, size: int) -> NoReturn:
        """Asked for petabytes, the allocator can take minutes to fail."""
        raise MemoryError(f"{size:,} bytes are more than {self.name} has, {self._most_bytes:,}")

    def _bind(self, launch: Launch, forms: Sequence[Form]) -> Kernel:
        immediate = [f.device == IMMEDIATE and not f.counts for f in forms] + [
            False
        ] * launch.tables
        run = self._here(self._here(self._runner.bind)(launch, immediate))
        return Kernel(run, launch.description, lambda: compiler.with_headers(launch.code.source()))

    def _here(self, function: Callable[..., Result]) -> Callable[..., Result]:
        """`function`, run with this GPU as the current one."""
        if driver.device_count() == 1:
            return function

        def switched(*arguments: Any) -> Result:
            with self._cupy.cuda.Device(self._index):
                return function(*arguments)

        return switched


_gpu = cache(Gpu)
