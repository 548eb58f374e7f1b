"""A GPU's `Indexer`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..expr.reducer import Reducer
from ..plan.device import Device, Kernel, Memory
from ..plan.form import Form
from ..plan.indexing import Scatter, Sort
from ..plan.reduction import Pieces, ReductionLayout
from . import compress, scatter, segments, sorting
from .launch import Hardware
from .launches import Bind, Launches


class GpuIndexer:
    def __init__(self, device: Device, hardware: Hardware, bind: Bind) -> None:
        self._device, self._hardware, self._bind = device, hardware, bind

    def scatter(self, work: Scatter, forms: Sequence[Form]) -> Kernel:
        scatter.add_scatter(launches := self._start(forms), work, self._hardware)
        return launches.as_kernel()

    def sort(self, work: Sort, forms: Sequence[Form]) -> Kernel:
        sorting.add_sort(launches := self._start(forms), work, self._hardware)
        return launches.as_kernel()

    def segments(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        segments.add_segments(launches := self._start(forms), reducer, layout, pieces)
        return launches.as_kernel()

    def compress(self, forms: Sequence[Form]) -> Callable[..., list[Memory]]:
        return compress.compress(self._device, self._bind, forms)

    def _start(self, forms: Sequence[Form]) -> Launches:
        return Launches(self._device, forms, self._bind)
