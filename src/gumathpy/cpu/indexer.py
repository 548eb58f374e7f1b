"""The CPU's `Indexer`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..expr.reducer import Reducer
from ..plan.device import Device, Kernel, Memory
from ..plan.form import Form
from ..plan.indexing import Scatter, Sort
from ..plan.reduction import Pieces, ReductionLayout
from . import compress, scatter, segments, sorting


class CpuIndexer:
    def __init__(self, device: Device) -> None:
        self._device = device

    def scatter(self, work: Scatter, forms: Sequence[Form]) -> Kernel:
        return scatter.scatter(work.update, forms)

    def sort(self, work: Sort, forms: Sequence[Form]) -> Kernel:
        return sorting.sort(self._device, work, forms)

    def segments(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        return segments.segments(reducer, forms, layout, pieces)

    def compress(self, forms: Sequence[Form]) -> Callable[..., list[Memory]]:
        return compress.compress(forms)
