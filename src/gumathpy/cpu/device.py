"""The CPU as a `Device`. Its memory is NumPy's."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType, as_dtype
from ..expr import Program
from ..expr.reducer import LeftFold, Reducer, Staged
from ..forks import fork_lock
from ..plan.buffers import View
from ..plan.device import Balance, Blas, Kernel, Memory, Operand, Resizable, Run, Scratch
from ..plan.form import Form
from ..plan.indexing import Indexer
from ..plan.layout import Axis, Layout
from ..plan.reduction import Pieces, ReductionLayout, power_of_two_above
from ..plan.shapes import Shape, Strides
from ..plan.views import address, host_array, operand_address
from . import pool
from .blas import NumPyBlas
from .blocks import LONGEST_ROW, in_blocks
from .library import NumPyLibrary

if TYPE_CHECKING:
    from ..plan.butterflies import Pass
    from ..plan.library import Library
    from ..plan.operations import AlongAxes, Map
    from ..plan.slices import Slices
    from ..plan.sweeps import Substitution, Sweep


class Cpu:
    """Kernels are imported when first asked for: making and viewing arrays needs no compiler."""

    name = "cpu"
    alignment = 1
    balance = Balance(byte=5, launch=50_000, most_pieces=5, least_peeled=256, border=250)
    coalesces = False
    works_in_blocks = True
    resizes_all = True
    indexes_itself = True

    def allocator(
        self, dtype: DType, shape: Shape, strides: Strides, pooled: bool = True
    ) -> Callable[[], NDArray[Any]]:
        if pooled and math.prod(shape) * dtype.itemsize >= pool.LEAST_BYTES:
            return pool.allocator(dtype, shape, strides)
        if 0 not in shape and strides in ((), (dtype.itemsize,)):  # the quicker of the two
            return partial(np.empty, shape, dtype.numpy)
        return partial(np.ndarray, shape, dtype.numpy, None, 0, strides)  # type: ignore[arg-type]

    def allocate(self, form: Form) -> NDArray[Any]:
        if form.size * form.dtype.itemsize >= pool.LEAST_BYTES:
            return pool.allocator(form.dtype, form.shape, form.strides)()
        return np.ndarray(form.shape, form.dtype.numpy, None, 0, form.strides)

    def address(self, x: Operand) -> int:
        return operand_address(x)

    def view(
        self, x: Operand, dtype: DType, shape: Shape, strides: Strides, offset: int = 0
    ) -> NDArray[Any]:
        memory, start = (
            (x._buffer.memory, x._offset + offset) if isinstance(x, View) else (x, offset)
        )
        if type(memory) is int:
            return host_array(memory + start, dtype, shape, strides, False, None)
        if memory.flags.forc and memory.size and 0 not in shape:
            return np.ndarray(shape, dtype.numpy, memory, start, strides)
        readonly = not memory.flags.writeable
        return host_array(address(memory) + start, dtype, shape, strides, readonly, memory)

    def upload(self, host: NDArray[Any], x: Operand) -> None:
        self.view(x, as_dtype(host.dtype), host.shape, host.strides)[...] = host

    def download(self, x: Operand, host: NDArray[Any]) -> None:
        host[...] = self.view(x, as_dtype(host.dtype), host.shape, host.strides)

    def elementwise(self, program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
        with fork_lock:
            from .elementwise import elementwise
        return elementwise(program, forms, layout)

    def resizable(
        self,
        op: Map | AlongAxes,
        forms: Sequence[Form],
        outer: Sequence[Axis],
        reduced: Sequence[Axis],
        example: Sequence[int],
    ) -> Resizable:
        with fork_lock:
            from .resizable import resizable
        return resizable(op, forms, outer, reduced, example)

    def slices(
        self, program: Program, forms: Sequence[Form], layout: Layout, scratch: Scratch
    ) -> Kernel:
        with fork_lock:
            from .slices import slices
        return slices(program, forms, layout, scratch)

    def handwritten(self, kernel: Any, forms: Sequence[Form], layout: Slices) -> Kernel:
        # Not `fork_lock`: Numba's import takes logging's lock, which a waiting fork may hold.
        from .handwritten import handwritten

        return handwritten(kernel, forms, layout)

    def holds_lines(self, dtype: DType, length: int, count: int, dense: bool) -> bool:
        with fork_lock:
            from .butterflies import holds_lines
        return holds_lines(dtype, length, count)

    def butterflies(self, work: Pass, forms: Sequence[Form]) -> Kernel:
        with fork_lock:
            from .butterflies import butterflies
        return butterflies(work, forms)

    def sweep(self, work: Sweep, forms: Sequence[Form]) -> Kernel:
        with fork_lock:
            from .sweeps import sweep
        return sweep(work, forms)

    def substitution(self, work: Substitution, forms: Sequence[Form]) -> Kernel:
        with fork_lock:
            from .substitution import substitution
        return substitution(work, forms)

    def blas(self) -> Blas:
        return NumPyBlas(self)

    def ordered_blas(self) -> Blas:
        with fork_lock:
            from .products import OrderedProducts
        return OrderedProducts()

    def indexer(self) -> Indexer:
        with fork_lock:
            from .indexer import CpuIndexer
        return CpuIndexer(self)

    def library(self) -> Library:
        return NumPyLibrary()

    def reduction_span(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout
    ) -> int:
        with fork_lock:
            from .reduction import reduction_span
        return reduction_span(layout)

    def reduce(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        with fork_lock:
            from .reduction import reduction
        return reduction(reducer, forms, layout, pieces)

    def scan_span(self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
        return power_of_two_above(layout.length)  # a second reading costs what threads would gain

    def scan(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        with fork_lock:
            from .scan import scan
        return scan(reducer, forms, layout, pieces)

    def holds(self, length: int, across: bool) -> bool:
        return length <= (LONGEST_ROW // 256 if across else LONGEST_ROW)

    def rowwise(
        self,
        staged: Callable[[], Staged],
        along: Sequence[bool],
        forms: Sequence[Form],
        layout: ReductionLayout,
    ) -> None:
        return None  # rows are held in the cache: see `in_blocks`

    def in_blocks(
        self, for_trips: Callable[[int], Callable[..., object]], loop: Axis, trip_bytes: int
    ) -> Callable[..., object]:
        return in_blocks(self, for_trips, loop, trip_bytes)

    def repeating(
        self, run: Run, allocators: Sequence[Callable[[], Memory]]
    ) -> Callable[[Sequence[Any]], list[Memory]]:
        return run

    def fold(
        self,
        left_fold: LeftFold,
        forms: Sequence[Form],
        layout: ReductionLayout,
        pieces: Pieces,
        *,
        scans: bool,
    ) -> Kernel:
        with fork_lock:
            from .fold import fold
        return fold(left_fold, forms, layout, pieces, scans)


CPU = Cpu()
