"""Several launches that make one kernel, with temporary arrays between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..dtypes import INT64, UINT32, UINT64, DType
from ..plan.device import Device, Kernel
from ..plan.form import IMMEDIATE, Form
from ..plan.passes import Pipeline
from ..plan.shapes import Shape, dense_strides
from .launch import THREADS, WARP, Code, Launch
from .operands import Settings

Bind = Callable[[Launch, Sequence[Form]], Kernel]


class Launches(Pipeline):
    def __init__(self, device: Device, forms: Sequence[Form], bind: Bind) -> None:
        super().__init__(device, forms)
        self._bind = bind

    def dense(self, dtype: DType, *shape: int) -> int:
        """The number of a new temporary array."""
        strides = dense_strides(shape, dtype.itemsize)
        return self.temporary(Form(self.device.name, dtype, shape, strides))

    def counting(self, dtype: DType, shape: Shape, outer: int) -> int:
        """The number of an input whose elements count, in C order, along all but `outer` axes."""
        strides = (0,) * outer + dense_strides(shape[outer:], 1)
        self._allocators.append(int)  # the address 0
        self.forms.append(Form(IMMEDIATE, dtype, shape, strides, counts=True))
        return len(self.forms) - 1

    def constant(self, number: int) -> int:
        """The number of an int64 that kernels take by value."""
        self._allocators.append(lambda: number.to_bytes(8, "little"))
        self.forms.append(Form(IMMEDIATE, INT64, (), ()))
        return len(self.forms) - 1

    def launch(self, launch: Launch, numbers: Sequence[int]) -> None:
        self.add(lambda forms: self._bind(launch, forms), numbers)


def index_type(long_offsets: bool) -> DType:
    """`K::Index`."""
    return UINT64 if long_offsets else UINT32


def blocks_for(items: int, in_a_block: int = THREADS) -> int:
    return -(-items // in_a_block)


def prefix(lines: int, length: int, long_offsets: bool) -> Launch:
    """See `prefix.cuh`."""
    settings = Settings.of(long_offsets=long_offsets, threads=WARP)
    code = Code("prefix.cuh", (), settings, "Prefix", "call.run();")
    return Launch(code, "running sums", lines, WARP, [lines, length])
