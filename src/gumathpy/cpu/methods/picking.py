"""`x[key]` and `x[key] = y` for a short vector of indices or bools, as `ufuncs.few` does them."""

from __future__ import annotations

from ...plan.indexing import FEW
from ..ir import Word
from ..objects import length_of
from . import arrays
from .arrays import C_CONTIGUOUS, Place, flags_of
from .forms import form_like, of_form
from .frame import Frame
from .keys import Operands


def take(frame: Frame, operands: Operands, array: Place, key: Place) -> None:
    picked = frame.python("PyObject_GetItem", *_memories(frame, operands, array, key))
    frame.miss_if_raised(picked.equals(0))
    frame.miss_if((flags_of(frame.own(picked)) & C_CONTIGUOUS) < 1)
    ndim, shape, _ = axes = arrays.numpys_axes(picked)
    with frame.builder.counting(ndim) as axis:  # NumPy has other strides for these than we do
        frame.miss_if(shape[axis] < frame.builder.choose(ndim > 1, 2, 1))
    form = form_like(frame, array.form, axes, 0, frame.the("false"))
    frame.give_if("true", arrays.as_array(frame, arrays.holding(frame, picked, form)))


def assign(frame: Frame, operands: Operands, array: Place, key: Place, value: Place) -> None:
    frame.miss_if(operands.is_quiet.get() < 1)
    frame.miss_if(frame.is_not_the(of_form(array.form, "readonly"), "false"))
    frame.miss_if(of_form(array.form, "dtype").differs(of_form(value.form, "dtype")))
    memories = _memories(frame, operands, array, key, value)
    frame.miss_if((flags_of(memories[0]) & C_CONTIGUOUS) < 1)
    start, stop = arrays.span_of(frame, array)
    for low, high in (arrays.span_of(frame, x) for x in (key, value)):
        with frame.builder.when(low < stop):
            frame.miss_if(high > start)
    arrays.forget_reach(frame, array)
    frame.miss_if_raised((frame.python("PyObject_SetItem", *memories) & 1) > 0)
    frame.give_if("true", frame.the("none"))


def _memories(frame: Frame, operands: Operands, *places: Place) -> list[Word]:
    key = places[1].form
    frame.miss_if(length_of(of_form(key, "shape")).differs(1))
    frame.miss_if(frame.number(of_form(key, "size")) > FEW)
    kind = frame.attribute(of_form(key, "dtype"), "numpy")
    frame.miss_if((frame.python("PySet_Contains", frame.the("index_types"), kind) & 1) < 1)
    for place in places:
        operands.check(place)
        frame.miss_if(frame.number(of_form(place.form, "size")) < 1)
    return [arrays.as_ndarray(frame, place) for place in places]
