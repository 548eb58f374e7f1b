"""The usual kernels, with their words taken from a geometry at each launch."""

from __future__ import annotations

from collections.abc import Sequence

from ..expr import Program
from ..expr.reducer import Reducer
from ..plan.device import Resizable
from ..plan.form import Form
from ..plan.layout import Axis
from . import launcher, threads
from .elementwise import elementwise_code
from .launcher import Taken
from .reducing import SPAN
from .reduction import reduction_code
from .streams import Access
from .tasks import Loop
from .walk import walk_table

_ONE_SEGMENT = 1 << 40


def resizable(
    worker: Program | Reducer, forms: Sequence[Form], loops: Sequence[Axis], example: Sequence[int]
) -> Resizable:
    """See `Device.resizable`."""
    *outer, inner = (Axis(Taken(n), tuple(map(Taken, strides))) for n, strides in loops)
    inputs, zeros = len(forms) - 1, (0,) * len(forms)
    accesses = tuple(
        Access.of_kind(form, example[place], read=position < inputs)
        for position, (form, place) in enumerate(zip(forms, inner.strides))
    )
    if isinstance(worker, Program):
        code, most = elementwise_code(worker, accesses), launcher.element_time(worker)
        rows = [Axis(n, (*strides, 0)) for n, strides in outer] or [Axis(1, (*zeros, 0))]
        words = [inner.extent, _ONE_SEGMENT, *zeros, *inner.strides, *walk_table(rows)]
    else:
        code = reduction_code(worker, Loop(False, accesses, True, False, False))
        most, rows = launcher.element_time(worker.leaf), [Axis(1, (*zeros, 0, 0))]
        words = [inner.extent, SPAN, inner.extent, 2 + len(forms), *inner.strides, *zeros]
        words += [*walk_table([inner]), *walk_table(rows)]
    elements = min(int(threads.WORTH_SHARING_NANOSECONDS / most), SPAN)
    return launcher.bind_resizable(code, forms, words, rows[0].extent, elements)
