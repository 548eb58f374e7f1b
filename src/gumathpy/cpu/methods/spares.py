"""The latest small buffers, which are used again once nothing else refers to them.

Making and freeing a buffer and its NumPy array takes as long as all the rest of a small call.
"""

from __future__ import annotations

from collections.abc import Callable

from ...plan.buffers import Buffer
from ..ir import Counter, Word
from ..objects import list_items, references_to, slot
from .frame import SPARES, Frame, spread

MOST_BYTES = 4096
_WAYS = 8
"""Places that may hold a buffer of a given form."""


def spare_or(frame: Frame, form: Word, make: Callable[[], Word]) -> Word:
    """An idle buffer of `form`; or else what `make` gives, which takes another's place."""
    builder, spares = frame.builder, frame.the("spares")
    first, found = spread(form, SPARES // _WAYS) * _WAYS, Counter(builder, 0)
    with builder.block() as found_if:
        vacant = Counter(builder, -1)
        with builder.counting(_WAYS) as way, builder.block() as continue_if:
            found.set(buffer := list_items(spares)[first + way])
            with builder.when(frame.is_the(buffer, "none")):
                vacant.set(way)
                continue_if("true")
            continue_if(references_to(buffer) > 1)
            vacant.set(builder.choose(vacant.get() < 0, way, vacant.get()))
            continue_if(slot(buffer, Buffer, "form")[0].differs(form))
            continue_if((buffer + Buffer.__weakrefoffset__)[0] > 0)
            continue_if(frame.is_not_the(slot(buffer, Buffer, "shared")[0], "none"))
            continue_if(references_to(slot(buffer, Buffer, "memory")[0]) > 1)
            frame.own(frame.again(buffer))
            found_if("true")
        found.set(buffer := make())
        way = builder.choose(vacant.get() < 0, spread(buffer, _WAYS), vacant.get())
        frame.python("PyList_SetItem", spares, first + way, frame.again(buffer))
    return found.get()
