"""Basic indexing, in compiled code."""

from __future__ import annotations

from collections.abc import Callable

from ..ir import Counter, Word
from ..objects import items_of, length_of, type_of
from .arrays import Place, place_of, role_of
from .forms import Axes, axes_of, form_like, of_form
from .frame import Frame

_MOST_AXES, _LONGEST_STEP = 64, 1 << 20


def basic_view(
    frame: Frame, array: Place, key: Word, check: Callable[[Place], None]
) -> tuple[Place, Word]:
    """As `array.views.basic_view`; and its number of axes. A scalar in `key` is `check`ed."""
    builder, python, miss_if = frame.builder, frame.python, frame.miss_if
    items, count = Counter(builder, frame.words([key])), Counter(builder, 1)
    with builder.when(frame.is_the(type_of(key), "tuple_type")):
        items.set(items_of(key))
        count.set(length_of(key))
    miss_if(length_of(of_form(array.form, "shape")) + count.get() > _MOST_AXES)
    whole, bounds = axes_of(frame, array.form), builder.buffer(24)
    shape, strides = (builder.buffer(8 * _MOST_AXES) for _ in range(2))
    axis, offset, ndim, ellipses = (Counter(builder, 0) for _ in range(4))
    least = Counter(builder, 1)  # of the view's extents

    def next_axis() -> tuple[Word, Word]:
        miss_if((number := axis.get()).equals(whole.ndim))
        axis.advance(1)
        return whole.shape[number], whole.strides[number]

    def add_axis(extent: Word, stride: Word | int) -> None:
        least.set(least.get().at_most(extent))
        shape[ndim.get()], strides[ndim.get()] = extent, stride
        ndim.advance(1)

    with builder.counting(count.get()) as i, builder.block() as continue_if:
        item = items.get()[i]
        with builder.when(frame.is_the(type_of(item), "slice_type")):
            extent, stride = next_axis()
            frame.end_if((python("PySlice_Unpack", item, bounds, bounds + 8, bounds + 16) & 1) > 0)
            step = bounds[2]
            miss_if((step + _LONGEST_STEP) // (2 * _LONGEST_STEP) > 0)
            length = python("PySlice_AdjustIndices", extent, bounds, bounds + 8, step)
            add_axis(length, stride * builder.choose(length > 0, step, 1))
            offset.advance(bounds[0] * stride)
            continue_if("true")
        with builder.when(frame.is_the(item, "none")):
            add_axis(builder.word(1), 0)
            continue_if("true")
        with builder.when(frame.is_the(item, "ellipsis")):
            miss_if(ellipses.get() > 0)
            ellipses.set(1)
            stop = Counter(builder, whole.ndim)
            with builder.counting(count.get(), start=i + 1) as later:
                stop.advance(builder.choose(frame.is_the(items.get()[later], "none"), 0, -1))
            with builder.as_long_as(lambda: axis.get() < stop.get()):
                add_axis(*next_axis())
            continue_if("true")
        with builder.block() as is_integer_if:
            is_integer_if(frame.is_the(type_of(item), "int_type"))
            is_integer_if(frame.is_the(type_of(item), "intp_type"))
            check(scalar := place_of(frame, item))
            miss_if(length_of(of_form(scalar.form, "shape")) > 0)
            miss_if(frame.is_the(role_of(item), "true"))
        extent, stride = next_axis()
        index = python("PyNumber_AsSsize_t", item, 0)
        with builder.when(index.equals(-1)):
            frame.miss_if_raised(python("PyErr_Occurred") > 0)
        index = builder.choose(index < 0, index + extent, index)
        miss_if(index < 0)
        miss_if(index > extent - 1)
        offset.advance(index * stride)
    with builder.as_long_as(lambda: axis.get() < whole.ndim):
        add_axis(*next_axis())
    with builder.when(ndim.get().equals(0)):
        miss_if(ellipses.get() > 0)
    view, readonly = Axes(ndim.get(), shape, strides), of_form(array.form, "readonly")
    start = builder.choose(least.get() > 0, offset.get(), 0)
    form = form_like(frame, array.form, view, start, readonly)
    return Place(array.buffer, array.offset + start, form), view.ndim
