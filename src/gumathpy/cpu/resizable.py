"""The usual kernels, with their words taken from a geometry at each launch."""

from __future__ import annotations

from collections.abc import Sequence

from ..plan.device import Resizable
from ..plan.form import Form
from ..plan.layout import Axis
from ..plan.operations import AlongAxes, Map, Scan
from . import launcher, threads
from .elementwise import elementwise_code
from .launcher import Taken
from .reducing import SPAN
from .reduction import reduction_code
from .scan import scan_code
from .streams import Access
from .tasks import Loop
from .walk import walk_table

_ONE_SEGMENT = 1 << 40
_MOST_ACROSS = 1 << 14
"""Elements. For more, a planned reduction with neighbours in its lanes is worth the planning."""


def resizable(
    op: Map | AlongAxes,
    forms: Sequence[Form],
    outer: Sequence[Axis],
    reduced: Sequence[Axis],
    example: Sequence[int],
) -> Resizable:
    """See `Device.resizable`."""
    inputs, zeros = len(forms) - (len(op.outputs) if isinstance(op, Map) else 1), (0,) * len(forms)
    outer, (*_, inner) = (outer, reduced) if reduced else (outer[:-1], outer)
    accesses = tuple(
        Access.of_kind(form, example[place], read=position < inputs)
        for position, (form, place) in enumerate(zip(forms, inner.strides))
    )
    extent, strides = _taken(inner)
    words: list[int | Taken]
    if isinstance(op, Map):
        code, time = elementwise_code(op.program, accesses), launcher.element_time(op.program)
        outer, run = ((), [*outer, inner]) if _are_one_run(forms) else (outer, [inner])
        words = [_trips(run), _ONE_SEGMENT, *zeros, *strides, *_table(outer, len(forms), 1)]
    else:
        loop = Loop(False, accesses, len(reduced) == 1, False, False)
        code = (scan_code if isinstance(op, Scan) else reduction_code)(op.worker, loop)
        time = launcher.element_time(op.worker.leaf)
        words = [_trips(reduced), SPAN, extent, 1 + len(reduced) * (1 + len(forms))]
        words += [*strides, *zeros, *_table(reduced, len(forms), 0), *_table(outer, len(forms), 2)]
    most = _MOST_ACROSS if outer and reduced else SPAN
    most = min(int(threads.WORTH_SHARING_NANOSECONDS / time), most)
    return launcher.bind_resizable(code, forms, words, _trips(outer), most)


def _are_one_run(forms: Sequence[Form]) -> bool:
    """Whether a map's loops merge into one. If so they do for all forms of these structures."""
    arrays = [form for form in forms if form.shape]
    is_dense = any(all(form.is_contiguous(order) for form in arrays) for order in "CF")
    return is_dense and len({form.shape for form in arrays}) == 1


def _taken(loop: Axis) -> Axis:
    return Axis(Taken((loop.extent,)), tuple(Taken((place,)) for place in loop.strides))  # type: ignore[arg-type,misc]


def _trips(loops: Sequence[Axis]) -> Taken:
    return Taken(loop.extent for loop in loops)


def _table(loops: Sequence[Axis], operands: int, spare: int) -> list[int]:
    """A `walk_table` with `spare` more strides, which are 0."""
    axes = list(map(_taken, loops)) or [Axis(1, (0,) * operands)]
    return walk_table([Axis(extent, strides + (0,) * spare) for extent, strides in axes])
